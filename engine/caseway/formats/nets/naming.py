"""What nets are called when they come from files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from caseway.model.petri_net import NetCollection, PetriNet


def stem_of(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with a number after any that repeats an earlier one, in any case."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate.casefold() in taken:
            copy += 1
            candidate = f"{name} ({copy})"
        taken[candidate.casefold()] = candidate
    return tuple(taken.values())


def one_or_several(path: Path, nets: Sequence[PetriNet]) -> PetriNet | NetCollection:
    if len(nets) == 1:
        return nets[0]
    stem = stem_of(path)
    names = (stem if net.name == stem else f"{stem} ({net.name})" for net in nets)
    return NetCollection(distinct(names), tuple(nets))
