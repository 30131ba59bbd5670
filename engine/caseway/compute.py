"""Where a batched kernel runs: NumPy on the CPU, or torch on a GPU."""

import copy
import importlib.metadata
import os
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, TypeVar

from caseway import progress, wording
from caseway.errors import CasewayError

Device = Literal["auto", "cpu", "cuda", "mps"]
Tables = TypeVar("Tables")
Array = Any
"""A NumPy array or a torch tensor, used only through the array API."""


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
    if requested == "auto":
        device = (available_gpu() if large else None) or "cpu"
    elif requested != "cpu" and available_gpu() != requested:
        raise CasewayError(
            f"This computer has no {requested.upper()} device that PyTorch can use. "
            "Set the device to auto or cpu."
        )
    progress.resolve(device=device)
    return device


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
