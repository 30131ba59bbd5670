"""Inputs of any size that no method was tuned to: a random process, with a client's columns."""

import numpy as np
import pyarrow as pa

import caseway
from caseway.model.event_log import EventLog
from caseway.model.times import DAY, SECOND

_YEARS = 3
_PEOPLE = 300


def large_log(events, seed=12):
    """About ten events a case and 24 activities, on paths that keep growing in number."""
    rng = np.random.default_rng(seed)
    net = caseway.random_net(activities=24, seed=seed)
    length = caseway.play_out(net, cases=2000, seed=seed).n_events / 2000
    played = caseway.play_out(net, cases=round(events / length), seed=seed)
    case, size = played.case, played.n_events
    # However many cases there are, they arrive within the same years.
    weeks = rng.integers(52 * _YEARS, size=played.n_cases)
    shift = (np.sort(weeks) - (played.case_start - played.case_start[0]) // (7 * DAY)) * 7 * DAY
    team = played.activity % 10 * (_PEOPLE // 10)

    def words(prefix, distinct, count):
        drawn = np.minimum(rng.zipf(1.3, count), distinct) - 1
        names = pa.array([f"{prefix} {n}" for n in range(distinct)])
        return pa.DictionaryArray.from_arrays(drawn.astype(np.int32), names)

    return EventLog.build(
        case=case,
        case_ids=played.case_ids,
        activity=played.activity,
        activities=played.activities,
        start=(played.start + shift[case]) // SECOND * SECOND,
        end=(played.end + shift[case]) // SECOND * SECOND,
        resource=team + rng.integers(_PEOPLE // 10, size=size),
        resources=[f"Clerk {n:03}" for n in range(_PEOPLE)],
        attributes={
            "cost": pa.array(rng.lognormal(3, 1, size).round(2)),
            "system": words("System", 5, size),
            "automatic": pa.array(rng.random(size) < 0.3),
        },
        case_attributes={
            "region": words("Region", 8, played.n_cases),
            "vendor": words("Vendor", 2000, played.n_cases),
            "amount": pa.array(rng.lognormal(7, 1.2, played.n_cases).round(2)),
        },
    )
