"""Dates that systems write when they have none."""

import numpy as np

from caseway.model.event_log import EventLog
from caseway.model.outliers import busy_days
from caseway.model.times import DAY, to_local

# The zero or the greatest date of Unix, .NET, SQL Server, Windows, Excel, SAP and Oracle.
_DATES = (
    *("1970-01-01", "1969-12-31", "0001-01-01", "1753-01-01", "1601-01-01", "1899-12-30"),
    *("1899-12-31", "1900-01-01", "1904-01-01", "2099-12-31", "2999-12-31", "4712-12-31"),
    *("9999-01-01", "9999-12-31"),
)
_DAYS = np.array(_DATES, "M8[D]").astype(np.int64)
_NEAR = 30


def is_placeholder_date(times: np.ndarray) -> np.ndarray:
    """Which times, in UTC, fall on such a date in some zone."""
    return np.isin(times // DAY, _DAYS) | np.isin(times // DAY + 1, _DAYS)


def placeholder_dates(log: EventLog) -> dict[str, np.ndarray]:
    """For each such date in local time, a mask of the events that have it.

    A date with ordinary events within a month of it is taken for real, as in a simulated log
    that starts in 1970.
    """
    sides = [(log.end, log.end_offset), *[(log.start, log.start_offset)] * log.has_durations]
    in_utc = busy_days(*(times for times, _ in sides))[0]
    if not np.isin([in_utc - 1, in_utc, in_utc + 1], _DAYS).any():
        return {}
    local = [to_local(*side) for side in sides]
    days = busy_days(*local)[0]
    suspect = np.isin(days, _DAYS)
    return {
        str(np.datetime64(day, "D")): np.any([times // DAY == day for times in local], axis=0)
        for day in days[suspect].tolist()
        if not (np.abs(days[~suspect] - day) <= _NEAR).any()
    }
