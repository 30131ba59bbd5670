"""Places in words. Most have no name that means anything, so their neighbours name them."""

import numpy as np

from caseway.model.petri_net import PetriNet


def place_phrase(net: PetriNet, place: int) -> str:
    """'before “Pay”', 'after “Pay”', 'at the end', or 'in place p7'."""
    if net.finals[:, place].any():
        return "at the end"
    before, after = _labels(net, net.consumes, place), _labels(net, net.produces, place)
    if before and (not after or len(before) <= len(after)):
        return f"before {_either(before)}"
    return (
        f"after {_either(after)}"
        if after
        else f"in place {net.place_names[place] or net.places[place]}"
    )


def _labels(net: PetriNet, arcs: np.ndarray, place: int) -> list[str]:
    return sorted({label for t in arcs[arcs[:, 1] == place, 0] if (label := net.labels[t])})


def _either(labels: list[str]) -> str:
    return " or ".join([*(f"“{label}”" for label in labels[:2]), *["others"] * (len(labels) > 2)])
