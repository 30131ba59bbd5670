"""Petri nets from pm4py's miners, which are given variants and counts instead of events.

Activities reach pm4py as numbers where it allows. It iterates over sets of them, and the order of
a set of strings, and with it the net, would change from one run to the next.
"""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from caseway import progress
from caseway.errors import CasewayError
from caseway.model.event_log import EventLog
from caseway.model.petri_net import PetriNet
from caseway.model.process_tree import net_of_tree

MOST_ACTIVITIES = {"inductive": 1000, "heuristics": 1000, "alpha": 100, "ilp": 60}


def discover_net(log: EventLog, method: str, noise: float, dependency: float) -> PetriNet:
    if not log.n_cases:
        raise CasewayError("The log has no cases, so there is no process to discover.")
    if len(log.activities) > MOST_ACTIVITIES[method]:
        raise CasewayError(
            f"The {method} miner takes at most {MOST_ACTIVITIES[method]:,} activities, and the "
            f"log has {len(log.activities):,}. Filter or merge activities first."
        )
    progress.report(0.05, "Loading the miner")
    from caseway.discovery import pm4py_adapter

    codes, offsets = (log.variants.activity + 1).tolist(), log.variants.offsets.tolist()
    sequences = (tuple(codes[a:b]) for a, b in pairwise(offsets))
    variants = Counter(dict(sorted(zip(sequences, log.variants.counts.tolist(), strict=True))))
    names = dict(enumerate(log.activities, 1))
    progress.report(0.2, "Mining")
    if method == "inductive":
        net = net_of_tree(pm4py_adapter.inductive_tree(variants, names, noise))
    elif method == "heuristics":
        net = pm4py_adapter.heuristics_net(variants, names, dependency)
    elif method == "alpha":
        net = pm4py_adapter.alpha_net(variants, names)
    else:
        net = pm4py_adapter.ilp_net(variants, names, noise)
    return replace(net, name=f"Discovered by the {'ILP' if method == 'ilp' else method} miner")
