import numpy as np
import pytest

import caseway
from caseway import compute, progress

LOG = caseway.sample_log(cases=60)
SAID = [
    "CUDA out of memory. Tried to allocate 2.00 GiB.",
    "CUDA error: out of memory",
    "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
    "MPS backend out of memory (MPS allocated: 8.00 GB)",
]


@pytest.fixture
def failing_gpu(monkeypatch):
    """A GPU on which the first array fails with the given error."""

    def install(error):
        def fail(_device):
            raise error

        monkeypatch.setattr(compute, "available_gpu", lambda: "cuda")
        monkeypatch.setattr(compute.Backend, "torch", fail)

    return install


def generated(device):
    with progress.monitored(progress.QuietMonitor()) as monitor:
        return caseway.generate(LOG, method="transition-system", device=device), monitor


def assert_rerun_on_the_cpu(log, monitor):
    assert monitor.resolved["device"] == "cpu"
    assert "The GPU ran out of memory, so the job was run again on the CPU." in monitor.warnings
    np.testing.assert_array_equal(log.end, generated("cpu")[0].end)


@pytest.mark.parametrize("message", SAID)
def test_a_full_gpu_reruns_the_job_on_the_cpu(failing_gpu, message):
    failing_gpu(RuntimeError(message))
    assert_rerun_on_the_cpu(*generated("cuda"))
    assert compute.choose_device("cuda", large=True) == "cuda"


def test_other_faults_of_a_gpu_are_not_hidden(failing_gpu):
    failing_gpu(RuntimeError("CUDA error: device-side assert triggered"))
    with pytest.raises(RuntimeError, match="assert"):
        generated("cuda")


@pytest.mark.gpu
def test_a_real_gpu_with_no_memory_to_spare(gpu):
    import torch

    memory = getattr(torch, gpu)
    memory.empty_cache()
    memory.set_per_process_memory_fraction(1e-9)
    try:
        assert_rerun_on_the_cpu(*generated(gpu))
    finally:
        memory.set_per_process_memory_fraction(1.0)
