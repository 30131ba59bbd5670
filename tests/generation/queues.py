"""A queue small enough to trust, written apart from the simulator that it checks."""

import math

import numpy as np
from tests.small_logs import log_of_rows


def erlang_wait(arrival_rate, service_time, servers):
    """The mean wait of an M/M/c queue."""
    load = arrival_rate * service_time
    all_busy = load**servers / math.factorial(servers) / (1 - load / servers)
    some_free = sum(load**n / math.factorial(n) for n in range(servers))
    return all_busy / (all_busy + some_free) * service_time / (servers - load)


def bottleneck(cases, workers, seed, service=1.7, office=False):
    """A case an hour is received, queues to be checked, and is closed after an outside delay.

    Returns the log and the mean hours spent waiting for a checker.
    """
    random = np.random.default_rng(seed)
    free, rows, waited = np.zeros(workers), [], 0.0
    for case, arrival in enumerate(np.cumsum(random.exponential(1, cases))):
        idle = np.flatnonzero(free <= arrival)
        worker = random.choice(idle) if len(idle) else free.argmin()
        start = max(arrival, free[worker])
        while office and not 9 <= start % 24 < 17:
            start = math.floor(start) + 1
        free[worker] = end = start + random.exponential(service)
        closed = end + random.uniform(1, 3)
        waited += start - arrival
        rows += [
            (str(case), "Receive", arrival, arrival, "Portal"),
            (str(case), "Check", start, end, f"Checker {worker}"),
            (str(case), "Close", closed, closed, "Portal"),
        ]
    return log_of_rows(rows), waited / cases
