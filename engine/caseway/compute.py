"""Where a batched kernel runs: NumPy on the CPU, or torch on a GPU."""

import copy
import gc
import importlib.metadata
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, TypeVar

from caseway import progress, wording
from caseway.errors import CasewayError

Device = Literal["auto", "cpu", "cuda", "mps"]
Tables = TypeVar("Tables")
Result = TypeVar("Result")
Array = Any
"""A NumPy array or a torch tensor, used only through the array API."""

_OUT_OF_MEMORY = ("out of memory", "_ALLOC_FAILED")
"""Only torch's CUDA allocator has a class for this. MPS, cuBLAS and cuDNN say it in words."""
_gpu_is_full = ContextVar("gpu_is_full", default=False)


def available_gpu() -> str | None:
    """'cuda', 'mps' or None. Imports torch unless its build is known to lack both."""
    if sys.platform != "darwin" and importlib.metadata.version("torch").endswith("+cpu"):
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


def describe_device() -> str:
    """The best device found, in words. This can take as long as importing torch."""
    gpu = available_gpu()
    if gpu == "cuda":
        import torch

        return f"{torch.cuda.get_device_name()} (CUDA {torch.version.cuda})"
    if gpu == "mps":
        return "Apple GPU (Metal)"
    return f"CPU, {wording.counted(os.cpu_count() or 1, 'core')} (no usable GPU)"


def choose_device(requested: Device, *, large: bool) -> str:
    """Settle the device and record it for the job. `large` says that a GPU would gain."""
    device: str = requested
    if _gpu_is_full.get():
        device = "cpu"
    elif requested == "auto":
        device = (available_gpu() if large else None) or "cpu"
    elif requested != "cpu" and available_gpu() != requested:
        raise CasewayError(
            f"This computer has no {requested.upper()} device that PyTorch can use. "
            "Set the device to auto or cpu."
        )
    progress.resolve(device=device)
    return device


def is_out_of_gpu_memory(error: BaseException) -> bool:
    on_gpu = progress.current().resolved.get("device", "cpu") != "cpu"
    said = any(words in str(error) for words in _OUT_OF_MEMORY)
    return on_gpu and said and isinstance(error, RuntimeError)


def falling_back_to_cpu(work: Callable[[], Result]) -> Result:
    """Do the work, and do it again on the CPU if the GPU runs out of memory."""
    with progress.monitored(progress.current()) as monitor:
        try:
            return work()
        except RuntimeError as error:
            if not is_out_of_gpu_memory(error):
                raise
        # Outside the handler, the failed run's tensors are garbage.
        _release_gpu(str(monitor.resolved["device"]))
        progress.warn("The GPU ran out of memory, so the job was run again on the CPU.")
        token = _gpu_is_full.set(True)
        try:
            return work()
        finally:
            _gpu_is_full.reset(token)


def _release_gpu(device: str) -> None:
    import torch

    gc.collect()
    getattr(torch, device).empty_cache()


@dataclass(frozen=True)
class Backend:
    """An array-API namespace with its device. Kernels avoid float64, which MPS lacks."""

    xp: ModuleType
    device: str

    @classmethod
    def on(cls, device: str) -> "Backend":
        """NumPy for the CPU, which spares small jobs the import of torch; torch otherwise."""
        if device != "cpu":
            return cls.torch(device)
        import numpy

        return cls(numpy, "cpu")

    @classmethod
    def torch(cls, device: str) -> "Backend":
        import array_api_compat.torch

        return cls(array_api_compat.torch, device)

    def put(self, values: Any) -> Array:
        """A NumPy array, on the device."""
        return self.xp.asarray(values, device=self.device)

    def placed(self, tables: Tables, *names: str) -> Tables:
        """A copy of a dataclass with the named arrays on the device."""
        moved = copy.copy(tables)
        vars(moved).update({name: self.put(getattr(tables, name)) for name in names})
        return moved

    def fetch(self, values: Array) -> Any:
        """An array from the device, in NumPy."""
        return values.cpu().numpy() if hasattr(values, "cpu") else values
