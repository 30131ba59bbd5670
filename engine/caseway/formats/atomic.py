"""Writing that leaves the old file whole if it fails."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from caseway.errors import CasewayError

DRAFT_PREFIX = ".caseway-"
draft_watchers: list[Callable[[Path], object]] = []
"""Each is told of every scratch folder, so that one left by a crash can be found again."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move what is written there into place."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=target.parent) as scratch:
            for watcher in tuple(draft_watchers):
                watcher(Path(scratch))
            draft = Path(scratch, path.name)
            yield draft
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        if isinstance(error, PermissionError):
            raise CasewayError(
                f"Cannot write {path}: {error.strerror or error}. "
                "Another program may have it open, or the folder may be read-only."
            ) from error
        raise CasewayError(f"Cannot write {path}: {error.strerror or error}.") from error
