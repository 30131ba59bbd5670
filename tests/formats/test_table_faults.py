"""Bad rows, broken files and limits."""

import gzip

import pytest
from tests.formats.small_tables import CLEAN, values_of, zipped
from tests.small_logs import traces_of

from caseway import CasewayError
from caseway.formats import refusals, streams


def test_an_unreadable_end_or_a_rounded_case_id_is_a_bad_row(read):
    with pytest.raises(refusals.BadRows, match="column End Time: 'soon'"):
        read("case,activity,Start Time,End Time\nc,a,2024-03-01,soon\n")
    with pytest.raises(refusals.BadRows, match=r"line 4.*rounded by a spreadsheet"):
        read(CLEAN.replace("\n7,", "\n1.23457E+11,"))


BROKEN = (
    'case,activity,timestamp,note\nc,a,2024-03-01,"two\nlines"\n\n'
    "c,b,2024-02-30,\nc,c\n,d,2024-03-02,\nc,e,,\nc,f,2024-03-03,\n"
)


def test_bad_rows_stop_the_import_or_are_listed(read):
    with pytest.raises(refusals.BadRows, match=r"log.csv, line 5, column timestamp: '2024-02-30'"):
        read(BROKEN)
    log = read(BROKEN, skip_bad_rows=True)
    assert traces_of(log) == [["a", "f"]]
    assert [row.place for row in log.accounting.bad_rows] == [f"line {n}" for n in (5, 6, 7, 8)]
    assert str(log.accounting) == "6 rows read = 2 kept + 0 paired or folded + 4 rejected"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (CLEAN.replace("1234.5", '"1234.5'), "log.csv", "line 2: a quotation mark"),
        (CLEAN + 'c,a,r,2024-03-01,"12', "log.csv", "line 5: a quotation mark"),
        (CLEAN[:-12], "log.csv", "line 4: it has 4 cells"),
        (gzip.compress(CLEAN.encode())[:-20], "log.csv.gz", "truncated"),
        (zipped(**{"log.csv": CLEAN})[:-30], "log.zip", "truncated"),
        (zipped(**{"a.pdf": "x"}), "log.zip", "holds no log"),
        ("", "log.csv", "empty"),
        ("<!DOCTYPE html><html>", "log.csv", "HTML"),
        (bytes(range(256)) * 4, "log.csv", "binary"),
        (CLEAN, "log.xlsx", "workbook"),
        (CLEAN, "log.parquet", "Parquet"),
        (",".join(["case", "activity", *map(str, range(2000))]), "log.csv", "limit is 2,000"),
    ],
    ids=range(12),
)
def test_broken_files_are_refused_with_the_cause(read, content, name, cause):
    with pytest.raises(CasewayError, match=f"{name}.*{cause}"):
        read(content, name, skip_bad_rows="cells" not in cause)


def test_limits_on_unpacking_and_rows(read, monkeypatch):
    monkeypatch.setattr(streams, "_RATIO_APPLIES_FROM", 2**20)
    with pytest.raises(CasewayError, match="more than 600 times"):
        read(zipped(**{"log.csv": "0" * 2**22}), "log.zip")
    with pytest.raises(CasewayError, match="more than 600 times"):
        read(gzip.compress(b"0" * 2**24), "log.csv.gz")
    monkeypatch.setattr(refusals, "MAX_ROWS", 2)
    with pytest.raises(CasewayError, match="more than 2 rows"):
        read(CLEAN)


def test_whole_rows_in_one_cell_are_named_as_the_cause(read):
    with pytest.raises(CasewayError, match="whole row in one cell"):
        read("".join(f'"{line}"\n' for line in CLEAN.splitlines()))


@pytest.mark.parametrize("note", [r'"say \"hi\" now"', r'"say \"hi, there\""'])
def test_quotation_marks_escaped_with_a_backslash_are_named_as_the_cause(read, note):
    content = "case,activity,note\nc,a,{}\nc,b,x\n"
    with pytest.raises(CasewayError, match=r"line 2: .* backslash"):
        read(content.format(note))
    assert values_of(read(content.format(r'"C:\temp\"')), "note") == ["C:\\temp\\", "x"]
