"""The lines that `scale` printed, from standard input, as the tables of docs/benchmarks.md."""

import json
import sys
from collections import defaultdict

from tests.benchmarks.scale import PATIENCE_SECONDS, ROUTES
from tests.benchmarks.scale_jobs import SIZES


def _seconds(value):
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.095 else f"{value:.2f}"


def _timing(facts):
    if stopped := facts.get("stopped"):
        if "patience" in stopped:
            return f"over {PATIENCE_SECONDS}"
        return "sample" if "--sample" in stopped else "**failed**"
    return "/".join(_seconds(facts[key]) for key in ("first", "again") if key in facts) or "–"


def _peak(cells, size):
    """Not the window's, which includes whatever else is open in it."""
    facts = cells[size, "command"] or cells[size, "python"]
    return f"{facts['megabytes'] / 1024:.1f}" if facts and "stopped" not in facts else "–"


def _table(family, measured):
    sizes = SIZES[family]
    heads = [f"{size:,} {route[0].upper()}" for size in sizes for route in ROUTES]
    yield "| " + " | ".join(["Job", *heads, "GB"]) + " |"
    yield "|---" * (len(heads) + 2) + "|"
    for job, cells in measured.items():
        timings = [_timing(cells[size, route]) for size in sizes for route in ROUTES]
        memory = " ".join(_peak(cells, size) for size in sizes)
        yield "| " + " | ".join([job, *timings, memory]) + " |"


if __name__ == "__main__":
    families = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for row in map(json.loads, sys.stdin):
        families[row["family"]][row["job"]][row["size"], row["route"]].update(row)
    for family, measured in families.items():
        print(*_table(family, measured), "", sep="\n")
