"""Replacing a source, and exporting for sharing, from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog

from caseway.formats.refusals import without_flags
from caseway.wording import counted
from caseway.workspace.workspace import Item, Workspace
from caseway_desktop.jobs.runner import Job
from caseway_desktop.session import Message, Session
from caseway_desktop.shell.importing import Importer, Options
from caseway_desktop.shell.projects import PROJECT_KINDS
from caseway_desktop.widgets.file_dialogs import ask_save_path

if TYPE_CHECKING:
    from caseway_desktop.shell.window import MainWindow


def source_of(workspace: Workspace) -> Item | None:
    """The nearest file that the current item came from."""
    lineage = workspace.lineage(workspace.current) if workspace.current else ()
    return next((item for item in lineage if item.recipe.is_source), None)


def replace_source(window: "MainWindow") -> None:
    source = source_of(window.session.workspace)
    assert source
    old = source.recipe.parameters.get("path")
    caption, start = f"Replace the source of “{source.name}”", str(old.parent) if old else ""
    if old and old.is_dir():
        chosen = QFileDialog.getExistingDirectory(window, caption, start)
    else:
        chosen = QFileDialog.getOpenFileName(window, caption, start)[0]
    if chosen:
        options = {
            name: value for name, value in source.recipe.parameters.items() if name != "path"
        }
        _Replacer(window, source).read(Path(chosen), options)


class _Replacer(Importer):
    """Asks what an import would ask, if the new file does not fit the old settings."""

    def __init__(self, window: "MainWindow", source: Item) -> None:
        super().__init__(window, window.session)
        self._source = source

    def read(self, path: Path, options: Options) -> None:
        _replay(self._session, self._source, path, options, partial(self._failed, path, options))


def _replay(
    session: Session, source: Item, path: Path, options: Options, on_error: Callable[[Job], object]
) -> None:
    workspace = session.workspace
    items = tuple(workspace.items.values())

    def work() -> Any:
        # Imported in the job's thread, to keep the analyses out of start-up.
        from caseway.workspace.replay import replayed

        return session.jobs.engine.call(replayed, items, {source.id: path}, options)

    def done(replay: Any) -> None:
        now = {item.id: item.artifact for item in workspace.items.values()}
        if now != {item.id: item.artifact for item in (*items, source)}:
            text = "The workspace changed while its source was being replaced."
            session.announced.emit(Message(f"{text} Replace it again.", "warning"))
            return
        flags = [*replay.apply(workspace), *replay.outcomes[source.id].warnings]
        made = counted(len(replay.outcomes) - 1, "result")
        text = f"Read {path.name} and made {made} again. The old version is kept."
        lines = "\n".join([text, *map(without_flags, flags)])
        session.announced.emit(Message(lines, "warning" if flags else "info"))

    session.jobs.start(
        work, then=done, on_error=on_error, title=f"Replace the source of {source.name}"
    )


def export_for_sharing(window: "MainWindow") -> None:
    # The project's own name is often the client's.
    if path := ask_save_path(window, "Shared project", PROJECT_KINDS, "Export for sharing"):
        if window.projects.is_free(path):
            from caseway.workspace.sharing import write_shared

            writer = partial(write_shared, window.projects.snapshot())
            window.session.write(path, writer)
        else:
            text = f"{path.name} is open, so it was not replaced. Choose another name."
            window.session.announced.emit(Message(text, "error"))
