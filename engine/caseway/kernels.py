"""Compiled loops. Importing this imports numba, so do it inside functions."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np

from caseway import progress
from caseway.errors import Cancelled

_MODULES = ("caseway.conformance.checks", "caseway.generation.adaptive.generator")
"""Each has a `warm_up()` that runs its kernels on a tiny input."""


class Interrupted(Exception):
    """What a kernel raises on seeing the cancel flag, since numba cannot raise Cancelled."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing: its caller passes every array.

    Without numba's runtime there are no reference counts, which would dominate small calls.
    """
    return numba.njit(cache=True, nogil=True, _nrt=False)(function)


def cancel_flag() -> np.ndarray:
    """One byte for a kernel to poll. It turns 1 when the user cancels the running job."""
    return np.frombuffer(progress.current().cancel_flag, np.uint8)


@contextmanager
def cancellable() -> Iterator[None]:
    """Put this around calls of kernels that raise Interrupted."""
    try:
        yield
    except Interrupted:
        raise Cancelled from None


def warm_up() -> None:
    """Fill numba's cache on disk, so that a first use only has to load it."""
    with progress.monitored(progress.QuietMonitor()):
        for module in _MODULES:
            importlib.import_module(module).warm_up()


if __name__ == "__main__":
    warm_up()
