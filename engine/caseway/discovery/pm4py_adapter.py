"""The only module that imports pm4py. That takes seconds, so import this inside functions."""

import os
from typing import Any

# pm4py reads these when it is imported.
os.environ.setdefault("PM4PY_SHOW_PROGRESS_BAR", "False")
os.environ.setdefault("PM4PY_SHOW_INTERNAL_WARNINGS", "False")

import pm4py
from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to

from caseway.model.petri_net import PetriNet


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
