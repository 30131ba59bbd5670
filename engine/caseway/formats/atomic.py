"""Writing that leaves the old file whole if it fails."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from caseway.errors import CasewayError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move what is written there into place."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".caseway-", dir=target.parent) as scratch:
            draft = Path(scratch, path.name)
            yield draft
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise CasewayError(f"Cannot write {path}: {error.strerror or error}.") from error
