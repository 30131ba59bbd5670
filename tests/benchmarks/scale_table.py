"""The lines that `scale` printed, from standard input, as the tables of docs/benchmarks.md."""

import json
import sys
from collections import defaultdict

from tests.benchmarks.scale_jobs import SIZES

_UNITS = {"logs": "events", "objects": "events", "nets": "nets"}


def _seconds(value):
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.095 else f"{value:.2f}"


def _timing(facts):
    if not facts:
        return ""
    if "stopped" in facts:
        return "sample" if "--sample" in facts["stopped"] else "**failed**"
    return " / ".join(_seconds(facts[key]) for key in ("first", "again") if key in facts)


def _table(family, measured):
    sizes, routes = SIZES[family], {"python": "Python", "command": "Command", "window": "Window"}
    heads = [f"{name}, {size:,}" for size in sizes for name in routes.values()]
    yield "| " + " | ".join([f"Seconds, by {_UNITS[family]}", *heads, "Peak GB"]) + " |"
    yield "|---" * (len(heads) + 2) + "|"
    for job, cells in measured.items():
        timings = [_timing(cells.get((size, route))) for size in sizes for route in routes]
        # The window's peak includes whatever else is open in it, so the command's comes first.
        peaks = (cells.get((size, "command")) or cells.get((size, "window")) for size in sizes)
        memory = ", ".join(f"{each['megabytes'] / 1024:.1f}" if each else "–" for each in peaks)
        yield "| " + " | ".join([job, *timings, memory]) + " |"


if __name__ == "__main__":
    families = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for row in map(json.loads, sys.stdin):
        families[row["family"]][row["job"]][row["size"], row["route"]].update(row)
    for family, measured in families.items():
        print(*_table(family, measured), "", sep="\n")
