"""A Petri net in standard notation, for any view that draws one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from caseway.model.petri_net import PetriNet
from caseway.wording import counted
from caseway_desktop.widgets.graph.diagram import Diagram, Edge, Node

MOST_NODES = 3000
"""Beyond this a layout takes minutes and shows nothing."""
_DOTS = ("", "●", "●●")

Looks = Mapping[str, Any]
"""Fields of a Node or an Edge to set, such as {'fill': 'error_soft'}."""


def net_diagram(
    net: PetriNet,
    nodes: Mapping[str, Looks] | None = None,
    arcs: Mapping[tuple[str, str], Looks] | None = None,
    *,
    direction: Literal["LR", "TB"] = "LR",
    place_names: bool = False,
) -> Diagram:
    """Keys are the net's ids. `nodes` and `arcs` change the looks of some, by id."""
    if len(net.places) + len(net.transitions) > MOST_NODES:
        text = f"This net is too large to draw: the limit is {MOST_NODES:,} places and transitions."
        return Diagram([Node("", text, shape="note")], [], text_width=320)
    places = [_place(net, index, place_names) for index in range(len(net.places))]
    steps = [_transition(net, index, direction) for index in range(len(net.transitions))]
    # Graphviz turns back the arcs that close a cycle, walking from the first node that it gets.
    places.sort(key=lambda place: not place.detail)
    edges = [
        Edge(source, target, str(weight) if weight > 1 else "")
        for source, target, weight in net.arcs()
    ]
    return Diagram(
        [replace(node, **(nodes or {}).get(str(node.key), {})) for node in places + steps],
        [replace(e, **(arcs or {}).get((str(e.source), str(e.target)), {})) for e in edges],
        direction,
        gaps=(30, 26) if place_names else (16, 20),
        text_width=90,
    )


def _place(net: PetriNet, index: int, named: bool) -> Node:
    tokens, ends_with = int(net.initial[index]), int(net.finals[:, index].max(initial=0))
    facts = [f"Place {net.place_names[index]}".strip()]
    facts += [f"{counted(tokens, 'token')} at the start"] if tokens else []
    facts += [f"{counted(ends_with, 'token')} at the end"] if ends_with else []
    return Node(
        net.places[index],
        net.place_names[index] if named else "",
        _DOTS[tokens] if tokens < len(_DOTS) else str(tokens),
        "circle",
        outline="text" if ends_with else "muted",
        outline_width=3.5 if ends_with else 1.2,
        tooltip="\n".join(facts),
    )


def _transition(net: PetriNet, index: int, direction: str) -> Node:
    key, label, name = net.transitions[index], net.labels[index], net.transition_names[index]
    if label is not None:
        return Node(key, label, shape="box", fill="accent_soft", outline="accent")
    tooltip = f"Silent step ({name})" if name else "Silent step"
    size = (12, 28) if direction == "LR" else (28, 12)
    return Node(key, shape="bar", fill="text", outline="text", tooltip=tooltip, size=size)
