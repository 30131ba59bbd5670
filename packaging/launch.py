"""Where both frozen programs, and their child processes, start."""

import multiprocessing
import os
import sys
from pathlib import Path

KERNEL_SETTINGS = {
    "NUMBA_CACHE_LOCATOR_CLASSES": "kernel_cache.Locator",
    "NUMBA_CPU_NAME": "generic",
}

if __name__ == "__main__":
    os.environ.update(KERNEL_SETTINGS)
    # A Windows program without a console has no streams, and libraries write to them regardless.
    sys.stdout = sys.stdout or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = sys.stderr or sys.stdout
    multiprocessing.freeze_support()
    if Path(sys.executable).stem.lower() == "caseway":
        from caseway.cli import main
    else:
        from caseway_desktop.app import main
    sys.exit(main())
