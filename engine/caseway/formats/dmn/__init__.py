"""Decision models: DMN 1.1 to 1.5 in, DMN 1.3 out."""

from caseway.formats.declaration import Format

_READER = f"{__name__}.reading:read"

FORMATS = (
    Format(
        name="DMN",
        suffixes=(".dmn", ".dmn.gz"),
        kind="DecisionModel",
        reader=_READER,
        writer=f"{__name__}.writing:write",
    ),
    Format(
        name="DMN (.xml)",
        suffixes=(".xml",),
        kind="DecisionModel",
        reader=_READER,
        claims=f"{__name__}.reading:claims",
    ),
)
