"""The public logs and awkward files beside the checkout give their listed results."""

import json
import re
from datetime import datetime

import pytest
from tests.conftest import SHARED_DATA
from tests.small_logs import content_of, traces_of

import caseway

pytestmark = pytest.mark.filterwarnings("ignore::caseway.CasewayWarning")

COUNTS = {
    "production.xes.gz": (225, 4953, 26),
    "purchasing.xes.gz": (608, 9119, 21),
    "consulta.xes.gz": (954, 6870, 18),
    "consulta.csv.gz": (954, 6870, 18),
    "bpic12w.csv.gz": (8616, 59302, 6),
    "bpic17w.csv.gz": (30276, 240854, 8),
    "sepsis.xes.gz": (1050, 15214, 16),
    "road-fines.xes.gz": (150370, 561470, 11),
    "bpic19-variants.xes.gz": (11973, 338247, 42),
}
REFUSALS = {
    "web_page.xes": "HTML",
    "truncated.xes": r"line 20.*ends early",
    "bad_date.xes": r"line 20.*2024-02-31.*c2",
    "ambiguous_dates.csv": "day/month order",
    "duplicate_header.csv": "timestamp appears twice.*role",
    "blank_case.csv": "line 3, column case",
    "report_style.xlsx": "sheet Events, row 7",
}


def listed(name):
    path = SHARED_DATA / name
    entries = json.loads(path.read_text()) if path.exists() else {"absent.xes": {}}
    return [
        (file, facts) for file, facts in entries.items() if re.search(r"\.(xes|csv|xlsx)", file)
    ]


def moment(text):
    return text and datetime.fromisoformat(text)


def assert_facts(log, facts):
    summary = log.summary()
    for key in facts.keys() & {"cases", "events", "activities", "raw_events"}:
        assert summary[key] == facts[key]
    assert [moment(summary[key]) for key in ("first", "last")] == [
        moment(facts[key]) for key in ("first", "last")
    ]
    if "variants" in facts:
        assert set(map(tuple, traces_of(log))) == set(map(tuple, facts["variants"]))
    for name, values in facts.get("values", {}).items():
        assert log.attributes[name].drop_null().to_pylist() == values
    assert facts.get("warn", "") in " ".join(log.read_warnings)


@pytest.mark.parametrize("name", COUNTS)
def test_published_logs_have_their_counts(shared, name):
    log = caseway.read(shared / "logs" / name)
    assert (log.n_cases, log.n_events, len(log.activities)) == COUNTS[name]
    if name.startswith("road-fines"):
        assert not (log.local_end % (86_400 * 10**6)).any()


@pytest.mark.parametrize(("name", "facts"), listed("inputs/expected.json"))
def test_awkward_files(shared, name, facts):
    path = shared / "inputs" / name
    if "refuse" in facts:
        with pytest.raises(caseway.CasewayError, match=f"{name}.*{REFUSALS[name]}"):
            caseway.read(path)
    else:
        assert_facts(caseway.read(path), facts)
    if "if_user_skips" in facts:
        assert_facts(caseway.read(path, skip_bad_rows=True), facts["if_user_skips"])
    if "if_day_first" in facts:
        assert_facts(caseway.read(path, day_first=True), facts["if_day_first"])


@pytest.mark.parametrize(("name", "facts"), listed("xes/counts.json"))
def test_xes_from_many_writers(shared, tmp_path, name, facts):
    log = caseway.read(shared / "xes" / name)
    counts = log.accounting
    assert (counts.traces, counts.read) == (facts["traces"], facts["raw_events"])
    assert (moment(counts.first), moment(counts.last)) == (
        moment(facts["first"]),
        moment(facts["last"]),
    )
    for suffix in ("xes", "csv", "parquet"):
        caseway.write(log, tmp_path / f"copy.{suffix}")
        assert content_of(caseway.read(tmp_path / f"copy.{suffix}")) == content_of(log)
