import numpy as np
import pytest

from caseway.embedding.traces import encoder


@pytest.mark.gpu
@pytest.mark.parametrize("method", ["skip-gram", "cbow", "doc2vec", "deepwalk"])
def test_a_gpu_trains_the_same_vectors(method, gpu):
    traces = ["abcde", "acbde", "axye", "axyxye"] * 5
    on_cpu, on_gpu = (
        encoder(method, device=device, steps=10).fit_transform(traces) for device in ("cpu", gpu)
    )
    np.testing.assert_allclose(on_gpu @ on_gpu.T, on_cpu @ on_cpu.T, rtol=0.05, atol=0.05)
