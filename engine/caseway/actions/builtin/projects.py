"""Commands on whole projects.

The workspace lies above the actions, so it is reached by name, and only when one of them runs.
"""

import pkgutil
from pathlib import Path
from typing import Annotated, Any

from caseway.actions import Param, action
from caseway.model.artifact import Artifact


def _call(name: str, *arguments: Any) -> Any:
    return pkgutil.resolve_name(f"caseway.workspace.{name}")(*arguments)


def _as_project(source: Any, options: Any) -> Artifact:
    return _call("project:as_project", source, options)


_ON_PROJECTS: dict[str, Any] = {
    "group": "Projects",
    "in_window": False,
    "needs_output": True,
    "opener": _as_project,
}


@action("Write a report", **_ON_PROJECTS)
def report(
    file: Artifact,
    *,
    title: Annotated[str | None, Param("The report's title.")] = None,
) -> Artifact:
    """Report on a log, or on a project's pinned views, as one .html or .pdf file."""
    return _call("project:titled", file, title)


@action("Replace a source and recompute", **_ON_PROJECTS)
def replay(
    project: Artifact,
    *,
    source: Annotated[
        Path | None, Param("The corrected export.", unset="The same files, read again")
    ] = None,
    replace: Annotated[
        str | None, Param("The item or file name that it replaces.", unset="The only source")
    ] = None,
) -> Artifact:
    """Recompute all that came from a source, keep the old version, and flag what no longer fits."""
    return _call("replay:replay_project", project, source, replace)


@action("Export for sharing", **_ON_PROJECTS)
def share(
    project: Artifact,
    *,
    also: Annotated[tuple[str, ...], Param("Another attribute that names people.")] = (),
) -> Artifact:
    """Write a pseudonymised project, without its sources or the mapping."""
    return _call("sharing:shared", project, also)
