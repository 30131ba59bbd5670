"""Axes with round ticks, for numbers, durations and dates."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from caseway import wording
from caseway.model.times import DAY, HOUR, MINUTE, SECOND, WEEK, to_datetime

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Axis:
    ticks: Callable[[float, float, int], Ticks]
    """Given the range and the most ticks that fit, their values and labels."""
    describe: Callable[[float], str]


def _round_values(low: float, high: float, most: int, least_step: float = 0) -> list[float]:
    rough = max((high - low) / max(most, 1), least_step, 1e-12)
    magnitude = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= rough)
    return _multiples(low, high, step)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [
        n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def _labelled(name: Callable[[float], str], least_step: float = 0) -> Axis:
    def ticks(low: float, high: float, most: int) -> Ticks:
        return [(value, name(value)) for value in _round_values(low, high, most, least_step)]

    return Axis(ticks, name)


def _duration_ticks(low: float, high: float, most: int) -> Ticks:
    units = ((365.25 * DAY, "years", 3), (DAY, "days", 3), (HOUR, "h", 3), (MINUTE, "min", 3))
    size, name = next(((s, n) for s, n, many in units if high >= many * s), (SECOND, "s"))
    values = _round_values(low / size, high / size, most)
    return [
        (v * size, f"{v:,g} {name.rstrip('s') if v == 1 and len(name) > 3 else name}")
        for v in values
    ]


def _date_ticks(low: float, high: float, most: int) -> Ticks:
    rough = (high - low) / max(most, 1)
    clock = [*(n * MINUTE for n in (1, 5, 15, 30)), *(n * HOUR for n in (1, 3, 6, 12))]
    for step in (*clock, DAY, 2 * DAY, WEEK, 2 * WEEK):
        if step >= rough:
            values = _multiples(low, high, step)
            return [(v, _date(v, "%H:%M" if v % DAY else "%d %b")) for v in values]
    first, last = (
        np.datetime64(int(time), "us").astype("M8[M]").astype(int) for time in (low, high)
    )
    months = next((n for n in (1, 2, 3, 6, 12) if n * 30 * DAY >= rough), 0)
    if months:
        counts = _multiples(first, last, months)
    else:
        counts = [
            12 * (y - 1970) for y in _round_values(first / 12 + 1970, last / 12 + 1970, most, 1)
        ]
    starts = np.array(counts, int).astype("M8[M]").astype("M8[us]").astype(np.int64).tolist()
    pattern = "%b %Y" if 0 < months < 12 else "%Y"
    return [(start, _date(start, pattern)) for start in starts if low <= start <= high]


def _date(time: float, pattern: str) -> str:
    inside = min(max(int(time), _FIRST_DAY), _LAST_DAY)
    text = to_datetime(inside).strftime(pattern)
    return text.removeprefix("0") if pattern.startswith("%d") else text


def _week_ticks(low: float, high: float, most: int) -> Ticks:
    step = next((hours for hours in (1, 3, 6) if hours * most >= high - low), 24)
    hours = [round(hour) for hour in _multiples(low, min(high, 7 * 24 - 1), step)]
    return [(h, f"{h % 24:02}:00" if h % 24 else _WEEKDAYS[h // 24]) for h in hours]


def _clock_ticks(low: float, high: float, most: int) -> Ticks:
    return [(time, _date(time, "%H:%M")) for time, _ in _date_ticks(low, high, max(most, 2))]


_FIRST_DAY, _LAST_DAY = (
    int(np.datetime64(d, "us").astype(int)) for d in ("0001-01-01", "9999-12-31")
)
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

NUMBER = _labelled(wording.number)
COUNT = _labelled(wording.number, least_step=1)
SHARE = _labelled(lambda share: f"{100 * share:.3g}%")
DURATION = Axis(_duration_ticks, lambda time: wording.duration(time / SECOND))
"""Microseconds."""
DATE = Axis(_date_ticks, lambda time: _date(time, "%d %b %Y %H:%M" if time % DAY else "%d %b %Y"))
"""Microseconds since 1970, shown as they are: pass local times."""
TIME_OF_DAY = Axis(_clock_ticks, lambda time: _date(time, "%H:%M"))
HOUR_OF_WEEK = Axis(_week_ticks, lambda h: f"{_WEEKDAYS[int(h) // 24 % 7]} {int(h) % 24:02}:00")
