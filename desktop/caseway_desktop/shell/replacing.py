"""Reading a source anew, and making again all that came from it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from caseway.formats.refusals import without_flags
from caseway.wording import counted
from caseway.workspace.workspace import Item
from caseway_desktop.item_notes import notes_of
from caseway_desktop.jobs.runner import Job
from caseway_desktop.session import Message, Session
from caseway_desktop.shell.workspace_panel import remove_item

if TYPE_CHECKING:
    from caseway.workspace.replay import Replay


def replay_from(
    session: Session,
    source: Item,
    path: Path,
    options: Mapping[str, Any],
    on_error: Callable[[Job], object],
) -> None:
    workspace = session.workspace
    items = tuple(workspace.items.values())

    def work() -> "Replay":
        # Imported in the job's thread, to keep the analyses out of start-up.
        from caseway.workspace.replay import replayed

        return session.jobs.engine.call(replayed, items, {source.id: path}, options)

    def done(replay: "Replay") -> None:
        now = {item.id: item.artifact for item in workspace.items.values()}
        if now == {item.id: item.artifact for item in (*items, source)}:
            session.announced.emit(_applied(session, source, replay))
        else:
            text = "The workspace changed while its source was being replaced. Replace it again."
            session.announced.emit(Message(text, "warning"))

    session.jobs.start(
        work, then=done, on_error=on_error, title=f"Replace the source of {source.name}"
    )


def _applied(session: Session, source: Item, replay: "Replay") -> Message:
    flags, new = replay.apply(session.workspace), replay.outcomes[source.id]
    files = (new.recipe.parameters["path"], *new.recipe.parameters["append"])
    text = (
        f"Read {' and '.join(path.name for path in files)} and made "
        f"{counted(len(replay.outcomes) - 1, 'result')} again. "
        f"Now: {new.artifact.caption()}. Before: {source.artifact.caption()}."
    )
    notes = notes_of(replace(source, recipe=new.recipe, warnings=new.warnings))
    # Without a new version, the old one is all that there is of a result.
    remove = ("Remove the old version", partial(remove_item, session, source.id))
    lines = "\n".join([text, *map(without_flags, flags), *notes])
    return Message(
        lines, "warning" if flags or notes else "info", [] if replay.failures else [remove]
    )
