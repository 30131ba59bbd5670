"""Where a frozen Caseway keeps its compiled kernels: with the user, whatever the install folder.

numba's own rule for frozen programs depends on the working directory and on the executable, so the
window and the command line would keep replacing each other's kernels.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import UserWideCacheLocator
from numba.misc.appdirs import AppDirs


class Locator(UserWideCacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._folder = Path(AppDirs("caseway-kernels", False).user_cache_dir, function.__module__)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return Path(sys._MEIPASS, "build-id").read_text(encoding="ascii")
