import json
import os
import subprocess
import sys

import pytest
from tests.small_logs import log_of_rows

import caseway
from caseway.cli import main


@pytest.fixture
def source(tmp_path):
    rows = [
        (f"c{case}", activity, 9 * case + step, 9 * case + step + 0.5, f"user {case % 3}")
        for case in range(30)
        for step, activity in enumerate(["abc", "acb", "ab"][case % 3])
    ]
    caseway.write(log_of_rows(rows), tmp_path / "log.xes")
    return tmp_path / "log.xes"


def run(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_info_convert_generate_compare(capsys, source, tmp_path):
    facts = run(capsys, "info", source)
    assert (facts["cases"], facts["events"], facts["variants"], facts["warnings"]) == (
        30,
        80,
        3,
        [],
    )
    assert facts["first"] == "2024-01-01T00:00:00+00:00"
    assert caseway.info(source) == facts

    copy, made = tmp_path / "copy.csv.gz", tmp_path / "made.csv"
    run(capsys, "convert", source, "-o", copy)
    assert run(capsys, "compare", source, copy)["cfld"] == 0
    run(capsys, "generate", copy, "--cases", 12, "--first-arrival", facts["first"], "-o", made)
    assert made.read_text("utf-8-sig").startswith("case_id,activity,resource,start_time,end_time")
    scores = run(capsys, "compare", source, made, "--whole", "--cut", "-o", tmp_path / "scores.csv")
    assert scores["cases_scored"] == {"real": 30, "synthetic": 12}
    assert scores["ctd"] == caseway.compare(source, made, whole=True, cut=True)["ctd"]
    assert "trace_entropy" in (tmp_path / "scores.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--cases", "0"], "--cases"),
        (["--cases", "many"], "whole number"),
        (["--method", "magic"], "transition-system"),
        (["--first-arrival", "soon"], "soon"),
        (["--colour", "red"], "--colour"),
        (["-o", "made.docx"], ".xes"),
        (["-o", "no/such/folder.csv"], "folder.csv"),
    ],
)
def test_a_refusal_is_one_line_and_no_file(capsys, source, monkeypatch, arguments, named):
    monkeypatch.chdir(source.parent)
    assert main(["generate", str(source), "-o", "made.csv", "--json", *arguments]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert named in printed.err
    assert list(source.parent.iterdir()) == [source]


def test_a_missing_gpu_is_refused_by_name(capsys, source, monkeypatch):
    monkeypatch.setattr("caseway.compute.available_gpu", lambda: None)
    assert main(["generate", str(source), "--device", "cuda"]) == 2
    assert "no CUDA device" in capsys.readouterr().err


def test_the_result_does_not_depend_on_the_hash_seed(source, tmp_path):
    for seed in "12":
        command = [
            sys.executable,
            "-m",
            "caseway",
            "generate",
            source,
            "-o",
            tmp_path / f"{seed}.csv",
        ]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "2.csv").read_bytes()


def test_the_wrong_kind_of_input_is_told_what_is_needed(tmp_path):
    with pytest.raises(caseway.CasewayError, match=r"no log and no net.*\.pnml"):
        caseway.embed_nets(tmp_path)
    with pytest.raises(caseway.CasewayError, match=r"needs an event log as LOG.*flatten"):
        caseway.discover(caseway.generate_shipping_log(orders=5))
