"""Rows and columns: CSV, workbooks and Parquet, and the times and numbers written in them."""

from caseway.formats.declaration import Format

DELIMITED = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

FORMATS = tuple(
    Format(
        name=name,
        suffixes=(suffix,),
        kind="TabularArtifact",
        writer="caseway.formats.tables.writing:write_artifact",
    )
    for name, suffix in (("CSV", ".csv"), ("Excel workbook", ".xlsx"), ("Parquet", ".parquet"))
)
