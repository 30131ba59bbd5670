"""A colour and a short name for each activity."""

import re
from collections.abc import Sequence

import numpy as np

from caseway.model.event_log import EventLog
from caseway_desktop.theme import Colour

_HUES = 8
_TINTS = (1.0, 0.4, 0.7)


class Badges:
    def __init__(self, log: EventLog, ranked: Sequence[str] = ()) -> None:
        """Activities that are `ranked` already keep their colour, so a filter changes none."""
        counts = np.bincount(log.activity, minlength=len(log.activities))
        self.by_frequency: list[int] = np.argsort(-counts, kind="stable").tolist()
        self.names = log.activities
        self.ranked = list(dict.fromkeys([*ranked, *(self.names[c] for c in self.by_frequency)]))
        rank = {name: place for place, name in enumerate(self.ranked)}
        short = _short_names(self.ranked)
        self.short = [short[rank[name]] for name in self.names]
        self.colours: list[Colour] = [colour_of_rank(rank[name]) for name in self.names]


def colour_of_rank(rank: int) -> tuple[int, float]:
    return rank % _HUES, _TINTS[rank // _HUES % len(_TINTS)]


def _short_names(names: Sequence[str]) -> list[str]:
    """Initials, made distinct by a further letter or else by a number."""
    taken: dict[str, int] = {}
    result = []
    for name in names:
        words = re.findall(r"[^\W_]+", name) or ["?"]
        if len(words) > 3:
            words = [word for word in words if len(word) > 3 or not word.islower()] or words
        initials = "".join(word[0].upper() for word in words[:3]) if words[1:] else words[0][:3]
        longer = [words[0][:2].title() + initials[1:], initials + words[-1][1:2]]
        options = [initials, *longer] if words[1:] else [initials, words[0][:4]]
        short = next((option for option in options if option not in taken), initials)
        taken[short] = taken.get(short, 0) + 1
        result.append(short if taken[short] == 1 else f"{short}·{taken[short]}")
    return result
