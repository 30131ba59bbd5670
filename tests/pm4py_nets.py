"""Our nets as pm4py's, which is the reference."""

import pm4py
from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to


def to_pm4py(net):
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
