"""Looking at files and converting them."""

from typing import Any

from caseway.actions import action
from caseway.model.artifact import Artifact


@action("Describe a file", group="Files", in_window=False)
def info(file: Artifact) -> dict[str, Any]:
    """Count what a log, net or model holds, and list the reader's warnings."""
    return {**file.summary(), "warnings": list(file.read_warnings)}


@action("Convert a file", group="Files", in_window=False, needs_output=True)
def convert(file: Artifact) -> Artifact:
    """Write the same content in the format of the output's extension."""
    return file
