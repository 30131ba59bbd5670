"""Compiles the kernels while pip builds Caseway, so that a first use does not wait for that.

numba keys its cache on the source, its own version and the processor. Where one of them differs
from the build's, it ignores these files and compiles again.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        engine = Path(self.root, "engine")
        self._scratch = tempfile.TemporaryDirectory()
        if version != "editable":
            # In a copy, which holds no kernels of an earlier version.
            without_caches = shutil.ignore_patterns("__pycache__")
            engine = shutil.copytree(
                engine, Path(self._scratch.name, "engine"), ignore=without_caches
            )
        subprocess.run([sys.executable, "-m", "caseway.kernels"], cwd=engine, check=True)
        if version != "editable":
            for path in engine.rglob("*.nb[ic]"):
                build_data["force_include"][str(path)] = path.relative_to(engine).as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
