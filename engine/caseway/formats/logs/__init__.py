"""Event logs: XES, and tables with a row per event."""

from caseway.formats.declaration import FOLDER, Format
from caseway.formats.tables import DELIMITED, WORKBOOKS

_READER = "caseway.formats.logs.reading:read_log"
_TABLE_WRITER = "caseway.formats.logs.table_writing:write_log_table"


def _format(name: str, suffixes: tuple[str, ...], writer: str = "") -> Format:
    return Format(name=name, suffixes=suffixes, kind="EventLog", reader=_READER, writer=writer)


FORMATS = (
    _format("XES", (".xes", ".xes.gz"), "caseway.formats.logs.xes_writing:write_xes"),
    _format("CSV", (".csv", ".csv.gz"), _TABLE_WRITER),
    _format("TSV", (".tsv", ".tsv.gz"), _TABLE_WRITER),
    _format("Parquet", (".parquet",), _TABLE_WRITER),
    _format("Excel workbook", (".xlsx",), _TABLE_WRITER),
    _format("Other tables", (*WORKBOOKS[1:], *DELIMITED[2:], ".txt.gz", ".parquet.gz")),
    _format("Logs in a zip file or folder", (".zip", FOLDER)),
)
