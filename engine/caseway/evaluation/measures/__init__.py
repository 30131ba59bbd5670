"""The distances between two logs, a module each. Every one is None where it does not apply."""

from collections.abc import Callable
from functools import partial

from caseway.evaluation.measures.aed import aed
from caseway.evaluation.measures.car import car
from caseway.evaluation.measures.ced import ced
from caseway.evaluation.measures.cfld import cfld
from caseway.evaluation.measures.ctd import ctd
from caseway.evaluation.measures.cwd import cwd
from caseway.evaluation.measures.dad import dad
from caseway.evaluation.measures.hwd import hwd
from caseway.evaluation.measures.ngram import ngram
from caseway.evaluation.measures.rbced import rbced
from caseway.evaluation.measures.red import red
from caseway.model.event_log import EventLog

DISTANCES: dict[str, Callable[[EventLog, EventLog], float | None]] = {
    "cfld": cfld,
    "ngram2": partial(ngram, n=2),
    "ngram3": partial(ngram, n=3),
    "aed": aed,
    "red": red,
    "ced": ced,
    "ctd": ctd,
    "car": car,
    "cwd": cwd,
    "rbced": rbced,
    "hwd": hwd,
    "dad": dad,
}
