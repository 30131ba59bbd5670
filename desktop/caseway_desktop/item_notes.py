"""What the window says of how an item came about."""

from caseway.formats.refusals import without_flags
from caseway.model.accounting import Accounting
from caseway.wording import counted
from caseway.workspace.workspace import Item


def notes_of(item: Item) -> list[str]:
    """Its warnings, without the name of its own file before each."""
    path = item.recipe.parameters.get("path") if item.recipe.is_source else None
    prefix = f"{path.name}: " if path else ""

    def shortened(note: str) -> str:
        rest = note.removeprefix(prefix)
        return note if rest == note else rest[:1].upper() + rest[1:]

    return [shortened(without_flags(warning)) for warning in item.warnings]


def rows_in_words(rows: Accounting) -> str:
    fates = (
        (rows.paired + rows.folded, "joined to another row of the same activity"),
        (rows.rejected, "rejected"),
    )
    others = "".join(f", {count:,} {fate}" for count, fate in fates if count)
    kept = f"{rows.kept:,} kept{others}" if others else "all kept"
    return f"{counted(rows.read, 'row')} read: {kept}."
