"""The one folder, readable only by this user, for autosaves, locks and the error log."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile, QStandardPaths

from caseway.formats.atomic import DRAFT_PREFIX

KEPT_DAYS = 30
_AUTOSAVE = "autosave.caseway"
_DRAFTS = "drafts.txt"
_ORIGIN = "origin.txt"


def private_folder() -> Path:
    # On Windows this is the local application data, which does not roam to a server.
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    folder = Path(os.environ.get("CASEWAY_PRIVATE_FOLDER") or Path(data, "Caseway", "private"))
    # Saving must work even where this fails. The first autosave then says so.
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def lock_on(path: Path) -> QLockFile | None:
    """A claim on a path until it is unlocked or its process ends. None if another holds it."""
    key = hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:24]
    lock = QLockFile(str(private_folder() / f"{key}.lock"))
    lock.setStaleLockTime(0)
    is_taken = not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError
    return None if is_taken else lock


class Desk:
    """One window's part of the private folder. It outlives the window only after a crash."""

    def __init__(self, folder: Path, lock: QLockFile | None) -> None:
        self.folder, self._lock = folder, lock
        self.autosave = folder / _AUTOSAVE

    @classmethod
    def new(cls) -> "Desk":
        folder = Path(tempfile.mkdtemp(prefix="window-", dir=private_folder()))
        return cls(folder, lock_on(folder))

    @property
    def origin(self) -> Path | None:
        """The project file to which the autosaved work belongs."""
        named = self._lines(_ORIGIN)
        return named[0] if named else None

    def note_origin(self, path: Path | None) -> None:
        (self.folder / _ORIGIN).write_bytes(os.fsencode(path or ""))

    def note_draft(self, scratch: Path) -> None:
        # A full disk here must not stop a save to another one.
        with contextlib.suppress(OSError), (self.folder / _DRAFTS).open("ab") as file:
            file.write(os.fsencode(scratch) + b"\n")

    def remove_drafts(self) -> None:
        for scratch in self._lines(_DRAFTS):
            if scratch.name.startswith(DRAFT_PREFIX):
                shutil.rmtree(scratch, ignore_errors=True)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()

    def release(self) -> None:
        if self._lock:
            self._lock.unlock()

    def _lines(self, name: str) -> list[Path]:
        file = self.folder / name
        lines = file.read_bytes().splitlines() if file.exists() else []
        return [Path(os.fsdecode(line)) for line in lines]


@contextlib.contextmanager
def holding_temporary_files() -> Iterator[None]:
    """Send here the temporary files of this process and its children, such as an unpacked log."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            desk = Desk.new()
            stack.callback(desk.clear)
            tempfile.tempdir = os.environ["TMPDIR"] = str(desk.folder)
        yield


def sweep() -> list[Desk]:
    """Delete what crashed windows left, except recent autosaves, which come back newest first."""
    found = []
    for folder in private_folder().glob("window-*"):
        if lock := lock_on(folder):
            desk = Desk(folder, lock)
            desk.remove_drafts()
            saved = desk.autosave.stat().st_mtime if desk.autosave.exists() else 0
            if time.time() - saved < KEPT_DAYS * 86400:
                found.append((saved, desk))
            else:
                desk.clear()
    return [desk for _, desk in sorted(found, key=lambda pair: -pair[0])]
