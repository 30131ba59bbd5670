"""The only module that imports pm4py. That takes seconds, so import this inside functions."""

import os
from collections import Counter
from collections.abc import Mapping
from typing import Any
from unittest.mock import patch

# pm4py reads these when it is imported.
os.environ.setdefault("PM4PY_SHOW_PROGRESS_BAR", "False")
os.environ.setdefault("PM4PY_SHOW_INTERNAL_WARNINGS", "False")

import pm4py
from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to

from caseway.model.petri_net import PetriNet
from caseway.model.process_tree import Block, Operator, ProcessTree

Variants = Counter[tuple[Any, ...]]
"""How many cases have each sequence of activities, which are numbered from 1."""
_HIGHS = {"method": "highs"}
_OPERATORS: dict[str, Operator] = {"->": "sequence", "X": "choice", "+": "parallel", "*": "loop"}


def to_pm4py(net: PetriNet) -> tuple[Any, Any, Any]:
    """pm4py's net, initial marking and final marking. It knows only one final marking."""
    places = {place: pm4py.PetriNet.Place(place) for place in net.places}
    transitions = {
        transition: pm4py.PetriNet.Transition(transition, label)
        for transition, label in zip(net.transitions, net.labels, strict=True)
    }
    theirs = pm4py.PetriNet(net.name, set(places.values()), set(transitions.values()))
    nodes = places | transitions
    for source, target, weight in net.arcs():
        add_arc_from_to(nodes[source], nodes[target], theirs, weight)
    markings = (net.tokens(net.initial), net.tokens(net.finals[0]) if len(net.finals) else {})
    initial, final = (pm4py.Marking({places[p]: n for p, n in m.items()}) for m in markings)
    return theirs, initial, final


def from_pm4py(theirs: Any, initial: Any, final: Any, name: str = "") -> PetriNet:
    """Our net. pm4py's order and names vary from run to run, so nodes are numbered by structure."""
    colour = _structural_colours(theirs, initial, final)
    places, transitions = (
        sorted(nodes, key=colour.__getitem__) for nodes in (theirs.places, theirs.transitions)
    )
    ids = {place: f"p{number}" for number, place in enumerate(places, 1)}
    ids |= {transition: f"t{number}" for number, transition in enumerate(transitions, 1)}
    return PetriNet.build(
        places=[ids[place] for place in places],
        transitions={ids[transition]: transition.label for transition in transitions},
        arcs=[(ids[arc.source], ids[arc.target], arc.weight) for arc in theirs.arcs],
        initial={ids[place]: tokens for place, tokens in initial.items()},
        finals=[{ids[place]: tokens for place, tokens in (final or {}).items()}],
        name=name,
    )


def _structural_colours(theirs: Any, initial: Any, final: Any) -> dict[Any, int]:
    """A distinct number for each node, by colour refinement; symmetric nodes are split in turn."""
    keys: dict[Any, Any] = {p: (0, -initial[p], (final or {}).get(p, 0)) for p in theirs.places}
    keys |= {t: (1, t.label is None, t.label or "") for t in theirs.transitions}
    classes = 0
    while True:
        rank = {key: position for position, key in enumerate(sorted(set(keys.values())))}
        colour = {node: rank[key] for node, key in keys.items()}
        if len(rank) == len(colour):
            return colour
        singled = None
        if len(rank) == classes:
            ordered = sorted(colour, key=colour.__getitem__)
            singled = next(node for at, node in enumerate(ordered) if colour[node] < at)
        classes = len(rank)
        keys = {
            node: (
                own,
                node is singled,
                tuple(sorted((colour[arc.source], arc.weight) for arc in node.in_arcs)),
                tuple(sorted((colour[arc.target], arc.weight) for arc in node.out_arcs)),
            )
            for node, own in colour.items()
        }


def inductive_tree(variants: Variants, names: Mapping[int, str], noise: float) -> ProcessTree:
    from pm4py.algo.discovery.inductive import algorithm

    def ours(tree: Any) -> ProcessTree:
        if tree.operator is None:
            return names.get(tree.label)
        operator, parts = _OPERATORS[tree.operator.value], list[ProcessTree]()
        for part in map(ours, tree.children):
            merges = isinstance(part, Block) and part.operator == operator != "loop"
            parts += part.parts if merges and isinstance(part, Block) else [part]
        return Block(operator, tuple(dict.fromkeys(parts) if operator == "choice" else parts))

    settings = {"noise_threshold": noise, "multiprocessing": False}
    miner = (algorithm.IMFUVCL if noise else algorithm.IMUVCL)(settings)
    return ours(miner.apply(algorithm.IMDataStructureUVCL(variants), settings))


def heuristics_net(variants: Variants, names: Mapping[int, str], dependency: float) -> PetriNet:
    from pm4py.algo.discovery.heuristics.variants import classic

    variants, spelled = _spelled(variants, names)
    starts, ends = _endpoints(variants)
    events = {activity: count for (activity,), count in _windows(variants, 0).items()}
    graph = classic.apply_heu_dfg(
        _windows(variants, 0, 1),
        activities=list(events),
        activities_occurrences=events,
        start_activities=starts,
        end_activities=ends,
        dfg_window_2=_windows(variants, 0, 2),
        freq_triples=_windows(variants, 0, 1, 2),
        parameters={classic.Parameters.DEPENDENCY_THRESH: dependency},
    )
    return _named(classic.hn_conv_alg.apply(graph), spelled)


def alpha_net(variants: Variants, names: Mapping[int, str]) -> PetriNet:
    from pm4py.algo.discovery.alpha.variants import classic

    return _named(classic.apply_dfg_sa_ea(_windows(variants, 0, 1), *_endpoints(variants)), names)


def ilp_net(variants: Variants, names: Mapping[int, str], noise: float) -> PetriNet:
    from pm4py.algo.discovery.ilp.variants import classic
    from pm4py.objects.log.obj import Event, EventLog, Trace
    from pm4py.util.lp.variants import scipy_solver
    from scipy.optimize import linprog

    variants, spelled = _spelled(variants, names)
    log = EventLog()
    for sequence, cases in variants.items():
        trace = Trace([Event({"concept:name": activity}) for activity in sequence])
        for _ in range(cases):
            log.append(trace)
    # The miner offers no choice of solver, and its own ignores that arcs are whole numbers.
    with patch.object(scipy_solver, "linprog", lambda c, **how: linprog(c, **how | _HIGHS)):
        return _named(classic.apply(log, {classic.Parameters.ALPHA: 1 - noise}), spelled)


def _spelled(variants: Variants, names: Mapping[int, str]) -> tuple[Variants, dict[str, str]]:
    """For the miners that need text. Digits cannot clash with the names that they make up."""
    digits = {number: f"{number:04}" for number in names}
    spelled = {tuple(map(digits.get, sequence)): cases for sequence, cases in variants.items()}
    return Counter(spelled), {digits[number]: name for number, name in names.items()}


def _windows(variants: Variants, *shifts: int) -> Variants:
    """How often activities occur at these distances from the first of them."""
    found: Variants = Counter()
    for sequence, cases in variants.items():
        for window in zip(*(sequence[shift:] for shift in shifts), strict=False):
            found[window] += cases
    return found


def _endpoints(variants: Variants) -> tuple[Counter[int], Counter[int]]:
    starts, ends = Counter[int](), Counter[int]()
    for sequence, cases in variants.items():
        starts[sequence[0]] += cases
        ends[sequence[-1]] += cases
    return starts, ends


def _named(mined: tuple[Any, Any, Any], names: Mapping[Any, str]) -> PetriNet:
    for transition in mined[0].transitions:
        transition.label = names.get(transition.label)
    return from_pm4py(*mined)
