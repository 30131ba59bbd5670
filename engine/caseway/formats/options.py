"""What the user can tell a reader. Each field is a flag and a keyword wherever a file is read."""

from dataclasses import dataclass
from typing import Annotated

from caseway.parameters import Param


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    case: Annotated[str | None, Param("The column that identifies the case.")] = None
    activity: Annotated[str | None, Param("The column that names the activity.")] = None
    start: Annotated[str | None, Param("The column with each activity's start time.")] = None
    end: Annotated[str | None, Param("The column with the end time, or the only time.")] = None
    resource: Annotated[str | None, Param("The column that says who did the work.")] = None
    ignore: Annotated[tuple[str, ...], Param("A column to leave out.")] = ()
    day_first: Annotated[bool, Param("Read 02/03/2024 as 2 March.")] = False
    month_first: Annotated[bool, Param("Read 02/03/2024 as 3 February.")] = False
    timezone: Annotated[str, Param("The zone of times without an offset, as Europe/Rome.")] = "UTC"
    skip_bad_rows: Annotated[bool, Param("Skip rows that cannot be read, and list them.")] = False
