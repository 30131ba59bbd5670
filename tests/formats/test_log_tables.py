"""Event logs from tables, as people save them."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from tests.small_logs import content_of, log_of_traces, traces_of

import caseway
from caseway import CasewayError, cli
from caseway.formats import refusals, streams
from caseway.formats.tables.values import odd_one_out
from caseway.model.times import HOUR

CLEAN = """case,activity,resource,timestamp,cost
007,Prüfung,Zoë,2024-03-01 09:00:00,1234.5
007,Pay,NA,2024-03-14 10:00:00,-7.25
7,Prüfung,Zoë,2024-03-15 09:00:00,20.0
"""
HEADER, *ROWS = CLEAN.splitlines()


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def values_of(log, name):
    return log.attributes[name].to_pylist()


def test_identifiers_stay_text(read):
    log = read(CLEAN)
    assert log.case_ids.to_pylist() == ["007", "7"]
    assert log.resources == ("NA", "Zoë")
    assert values_of(log, "cost") == [1234.5, -7.25, 20.0]
    assert not log.read_warnings


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234")
RESAVINGS = {
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": EUROPEAN.encode("cp1252"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "bars": CLEAN.replace(",", "|"),
    "declared separator": "sep=;\n" + EUROPEAN,
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "capitals": CLEAN.replace(
        "case,activity,resource,timestamp", "Case ID,ACTIVITY,User,TimeStamp"
    ),
    "title": "Orders, March\nExported,2024-04-01\n\n" + CLEAN,
    "padded title": "Orders,,,,\n,,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "separators at the end": CLEAN.replace("\n", ",\n"),
    "separators at the end of rows": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "thousands": CLEAN.replace("1234.5", '"1,234.50"'),
    "minus at the end": CLEAN.replace("-7.25", "7.25-"),
    "date and time apart": CLEAN.replace(" ", ",").replace("timestamp", "Date,Time"),
    "gzipped under a plain name": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", RESAVINGS)
def test_resavings_give_the_same_log(read, name):
    assert content_of(read(RESAVINGS[name])) == content_of(read(CLEAN))


def test_an_accent_far_into_a_legacy_file(read):
    text = "case,activity,timestamp\n" + "c,Open,2024-03-01\n" * 20_000 + "c,Prüfung,2024-03-02\n"
    log = read(text.encode("cp1252"))
    assert log.activities == ("Open", "Prüfung")
    assert "--encoding" in log.read_warnings[0]
    assert read(CLEAN.encode("cp850"), encoding="cp850").resources[1] == "Zoë"


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", ["1", "n/a", "-20"], [1, None, -20]),
        ("x", ["1", "2.5", "#DIV/0!"], [1.0, 2.5, None]),
        ("x", ["TRUE", "false", ""], [True, False, None]),
        ("x", ["01234", "99999", "1"], ["01234", "99999", "1"]),
        ("x", ["1234567890123456789", "1", "2"], ["1234567890123456789", "1", "2"]),
        ("x", ["12E3", "1", "2"], ["12E3", "1", "2"]),
        ("x", ["1.2.10", "1.3.11", "2.1.10"], ["1.2.10", "1.3.11", "2.1.10"]),
        ("x", ["NA", "None", "EU"], ["NA", "None", "EU"]),
        ("Customer ID", ["1", "2", "3"], ["1", "2", "3"]),
    ],
)
def test_types_come_from_the_whole_column(read, name, cells, expected):
    rows = "".join(f"c,a,2024-03-01,{cell}\n" for cell in cells)
    assert values_of(read(f"case,activity,timestamp,{name}\n{rows}"), name) == expected


def test_nearly_numbers_stay_text_with_a_warning_or_take_the_chosen_type(read):
    text = CLEAN.replace("20.0", "about 20")
    assert "'about 20' is not a plain number" in read(text).read_warnings[0]
    with pytest.raises(CasewayError, match="line 4, column cost: 'about 20' is not a number"):
        read(text, column_type="cost=number")
    assert values_of(read(CLEAN, column_type="COST=text"), "cost")[2] == "20.0"


def test_an_ambiguous_mark_is_settled_by_other_columns_or_asked_for(read):
    text = "case;activity;timestamp;weight;price\nc;a;2024-03-01;1.234;5\n"
    with pytest.raises(CasewayError, match=r"column weight.*'1\.234'.*--decimal"):
        read(text)
    assert values_of(read(text, decimal="point"), "weight") == [1.234]
    assert values_of(read(text.replace(";5", ";5,5")), "weight") == [1234]


def test_one_time_column_settles_the_order_of_another(read):
    log = read("case,activity,start,end\nc,a,02/03/2024,02/14/2024\n")
    assert log.summary()["first"].startswith("2024-02-03")


def test_a_missing_start_or_end_is_an_instant(read):
    log = read(
        "case,activity,start,end\n"
        "c,a,,2024-03-01 09:00\nc,b,2024-03-01 10:00,2024-03-01 12:00\nc,c,2024-03-01 13:00,\n"
    )
    assert (log.end - log.start).tolist() == [0, 2 * HOUR, 0]
    assert "1 row with a start and no end" in log.read_warnings[0]


def test_an_end_before_its_start_is_kept_aside_and_reported(read):
    log = read(
        "case,activity,start,end\n"
        "c,a,2024-03-01 10:00,2024-03-01 09:00+01:00\nd,a,2024-03-01 10:00,2024-03-01 11:00\n"
    )
    assert (log.end - log.start).tolist() == [0, HOUR]
    assert values_of(log, "end as written") == ["2024-03-01T09:00:00.000+01:00", None]
    assert "negative duration" in log.read_warnings[0]
    assert caseway.check_quality(log)["negative_durations"] == {"cases": 1, "events": 1}


def test_lifecycle_rows_are_paired(read):
    log = read(
        "case,activity,event type,timestamp\n"
        "c,a,complete,2024-03-01 11:00\nc,a,START,2024-03-01 09:00\n"
    )
    assert (log.end - log.start).tolist() == [2 * HOUR]
    assert str(log.accounting) == "2 rows read = 1 kept + 1 paired or folded + 0 rejected"


def test_unusual_names_are_asked_for(read):
    text = CLEAN.replace(HEADER, "Ticket,What,Who,When,cost")
    with pytest.raises(CasewayError, match=r"--case.*Ticket, What"):
        read(text)
    with pytest.raises(CasewayError, match="no column 'Tiket'"):
        read(text, case="Tiket")
    log = read(text, case="ticket", activity="What", resource="Who", ignore="cost")
    assert content_of(log) == {**content_of(read(CLEAN)), "attributes": {}}


def test_a_table_without_a_header_loses_no_row(read):
    log = read("\n".join(ROWS), case="Column 1", activity="Column 2")
    assert log.n_events == 3


@pytest.mark.parametrize("header", ["timestamp,timestamp", "timestamp,Start Date", "made,paid"])
def test_rival_time_columns_are_asked_about(read, header):
    with pytest.raises(refusals.NeedsChoice, match="--start"):
        read(f"case,activity,{header}\nc,a,2024-03-01,2024-03-02\n")


def test_an_unreadable_end_or_a_rounded_case_id_is_a_bad_row(read):
    with pytest.raises(refusals.BadRows, match="column End Time: 'soon'"):
        read("case,activity,Start Time,End Time\nc,a,2024-03-01,soon\n")
    with pytest.raises(refusals.BadRows, match=r"line 4.*rounded by a spreadsheet"):
        read(CLEAN.replace("\n7,", "\n1.23457E+11,"))


def test_case_attributes_must_be_constant(read):
    log = read("case,activity,time,case:a,case:b\nc,x,2024-03-01,,1\nc,y,2024-03-02,5,2\n")
    assert log.case_attributes["a"].to_pylist() == [5]
    assert values_of(log, "case:b") == [1, 2]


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


def test_several_files_are_one_log(read, tmp_path, capsys):
    parts = {
        "a.csv": f"{HEADER}\n{ROWS[0]}\n{ROWS[1]}\n",
        "b.tsv": "COST\tcase\tactivity\tresource\ttimestamp\n"
        "20\t7\tPrüfung\tZoë\t2024-03-15 09:00\n",
    }
    folder = tmp_path / "parts"
    folder.mkdir()
    for name, text in parts.items():
        (folder / name).write_text(text, "utf-8")
    paths = sorted(folder.iterdir())
    expected = content_of(read(CLEAN))
    assert content_of(caseway.read(paths)) == expected
    assert content_of(caseway.read(folder)) == expected
    assert content_of(read(zipped(**parts, **{"__MACOSX/._a.csv": "x"}), "all.zip")) == expected
    assert cli.main(["info", *map(str, paths), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["raw_events"] == 3

    paths[1].write_text(parts["b.tsv"].replace("03-15", "03-32"), "utf-8")
    with pytest.raises(CasewayError, match=r"b.tsv, line 2"):
        caseway.read(paths)
    paths[1].write_text(parts["b.tsv"].replace("COST", "price"), "utf-8")
    with pytest.raises(CasewayError, match="columns cost, price"):
        caseway.read(paths)


SHEET = [
    HEADER.split(","),
    ["007", "Prüfung", "Zoë", datetime(2024, 3, 1, 9), 1234.5],
    [None, "Pay", "NA", "14.03.2024 10:00", "-7.25"],
    [7, "Prüfung", "Zoë", 45366.375, 20],
]


def test_a_workbook_with_notes_titles_and_merged_cells(read):
    content = workbook(Notes=[["Read me"]], Events=[["Orders"], [], *SHEET], merge="A4:A5")
    log = read(content, "log.xlsx")
    assert content_of(log) == content_of(read(CLEAN))
    assert any("swapped" in warning for warning in log.read_warnings)


def test_equal_sheets_are_asked_about(read):
    content = workbook(March=SHEET[:2], April=[SHEET[0], SHEET[3]])
    with pytest.raises(CasewayError, match=r"March, April.*--sheet"):
        read(content, "log.xlsx")
    assert read(content, "log.xlsx", sheet="april").case_ids.to_pylist() == ["7"]
    assert read(content, "log.xlsx", sheet=["March", "April"]).n_events == 2


def test_an_opendocument_sheet(read):
    office = "urn:oasis:names:tc:opendocument:xmlns"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in CLEAN.splitlines()
    )
    spaces = " ".join(f'xmlns:{name}="{office}:{name}:1.0"' for name in ("office", "table", "text"))
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Events">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    assert content_of(read(zipped(**members), "log.ods")) == content_of(read(CLEAN))


def test_parquet_keeps_its_types_and_zone(read):
    frame = pd.DataFrame(
        {
            "case:concept:name": [1.0, 2.0],
            "concept:name": pd.Categorical(["a", "b"]),
            "time:timestamp": pd.to_datetime(["2024-01-01", "2024-07-01"]).tz_localize("CET"),
            "code": ["1", "2"],
            "parts": [[1, 2], None],
        },
        index=[5, 3],
    )
    log = read(frame.to_parquet(), "log.parquet")
    assert log.case_ids.to_pylist() == ["1", "2"]
    assert log.summary()["last"] == "2024-07-01T00:00:00+02:00"
    assert {name: values_of(log, name) for name in log.attributes} == {
        "code": ["1", "2"],
        "parts": ["[1, 2]", None],
    }


def test_milestone_columns_become_events(read):
    text = "order,region,made,paid\n1,North,02/03/2024,13/03/2024\n2,South,01/03/2024,\n3,East,,\n"
    options = {"case": "order", "milestone": ["paid", "made"]}
    with pytest.raises(CasewayError, match=r"line 4.*no milestone"):
        read(text, **options)
    log = read(text, **options, skip_bad_rows=True)
    assert traces_of(log) == [["made", "paid"], ["made"]]
    assert log.case_attributes["region"].to_pylist() == ["North", "South"]
    assert (log.accounting.read, log.accounting.kept, log.accounting.rejected) == (4, 3, 1)


def test_a_case_table_is_joined_by_text(read, tmp_path):
    table = tmp_path / "cases.csv"
    table.write_text("Order;Region;Value\n7;South;2,5\n8;East;1\n007;North;10\n")
    log = read(CLEAN, case_table=table, case_table_key="order")
    assert log.case_attributes["Region"].to_pylist() == ["North", "South"]
    assert log.case_attributes["Value"].to_pylist() == [10, 2.5]
    assert "1 case not in the log" in log.read_warnings[0]
    table.write_text("Order;Region\n7;South\n7;North\n")
    with pytest.raises(CasewayError, match=r"cases.csv, line 3.*listed again"):
        read(CLEAN, case_table=table)


def test_names_that_look_the_same_are_one_unless_caseway_wrote_them(read, tmp_path):
    spellings = ["Prüf\xa0ung", "Pru\u0308f ung", "Prüf ung", "\u200bPrüf ung", "Prüf ung\xa0"]
    log = read("case,activity\n" + "".join(f"1{name[4:]},{name}\n" for name in spellings))
    assert log.activities == ("Prüf ung",)
    assert any("look the same" in warning for warning in log.read_warnings)
    apart = log_of_traces(spellings[:3])
    caseway.write(apart, tmp_path / "apart.csv")
    assert content_of(caseway.read(tmp_path / "apart.csv")) == content_of(apart)


@pytest.mark.parametrize("due", [45352, 20240301, 1709251200])
def test_numbers_named_as_dates_are_times(read, tmp_path, due):
    rows = [["case", "activity", "Due date", "Paid to date", "Update"], [1, "a", due, due, due]]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    for log in (read(text), read(workbook(log=rows), "log.xlsx")):
        assert values_of(log, "Due date")[0].isoformat() == "2024-03-01T00:00:00+00:00"
        assert values_of(log, "Paid to date") == values_of(log, "Update") == [due]
    numbers = log_of_traces("a", attributes={"Due date": [due]})
    for name in ("numbers.csv", "numbers.xlsx", "numbers.parquet"):
        caseway.write(numbers, tmp_path / name)
        assert content_of(caseway.read(tmp_path / name)) == content_of(numbers)


@pytest.mark.parametrize(
    ("made", "never"),
    [("13.03.2024", "00.00.0000"), ("20240313", "00000000"), ("2024-03-13", "0000-00-00 00:00:00")],
)
def test_a_date_of_zeros_is_a_missing_one(read, made, never):
    log = read(f"case,Made,Paid\n1,{made},{made}\n2,{made},{never}\n", milestone=["Made", "Paid"])
    assert traces_of(log) == [["Made", "Paid"], ["Made"]]


def test_ids_guarded_against_spreadsheets_lose_the_guard(read):
    assert read('case,activity\n="007",a\n"=""7""",a\n\x1a').case_ids.to_pylist() == ["007", "7"]


def test_whole_rows_in_one_cell_are_named_as_the_cause(read):
    with pytest.raises(CasewayError, match="whole row in one cell"):
        read("".join(f'"{line}"\n' for line in CLEAN.splitlines()))


def test_a_compact_time_of_day_joins_its_date(read):
    log = read("Case;Activity;Date;Time\n1;a;20240304;091500\n1;b;20240305;093000\n")
    assert log.span[0].isoformat() == "2024-03-04T09:15:00+00:00"


@pytest.mark.parametrize(
    ("cells", "is_odd"),
    [(["271FSE", "157LCX", "012CRA", "764KIO"], False), (["27kg", "15kg", "12 g", "7kg"], True)],
)
def test_codes_are_not_taken_for_amounts_with_units(cells, is_odd):
    assert bool(odd_one_out(pa.array(cells), "LPT")) == is_odd
