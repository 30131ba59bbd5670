"""A log skeleton (Verbeek): simple rules about counts and order that nearly all cases obey."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from caseway import progress
from caseway.errors import CasewayError
from caseway.exploration.overview import unfinished_cases
from caseway.model import columns, segments
from caseway.model.conformance import DEVIATES, FITS, UNFINISHED, Deviation, SkeletonCheck
from caseway.model.event_log import EventLog
from caseway.wording import counted

MOST_ACTIVITIES = 500
MOST_CELLS = 50_000_000
_NAMES_LISTED = 4
_SETTLED_LATER = ("always after", "equivalence", "at least", "end")
"""The kinds of rule that a running case may yet come to obey."""


class _Profile:
    """Where and how often each variant has each of some activities."""

    def __init__(self, log: EventLog, names: list[str]) -> None:
        variants, self.size = log.variants, len(names)
        self.cases = variants.counts
        self.code = columns.translate(variants.activity, log.activities, names)
        self.owner, position = (
            segments.owners(variants.offsets),
            segments.positions(variants.offsets),
        )
        self.count, self.first, self.last = np.zeros((3, len(variants), len(names)), np.int32)
        np.add.at(self.count, (self.owner, self.code), 1)
        np.maximum.at(self.last, (self.owner, self.code), position + 1)
        self.first[:] = np.iinfo(np.int32).max
        np.minimum.at(self.first, (self.owner, self.code), position)
        self.opening, self.closing = (
            self.code[e] for e in (variants.offsets[:-1], variants.offsets[1:] - 1)
        )
        self.steps = np.flatnonzero(self.owner[1:] == self.owner[:-1])

    def pair_breaches(self, a: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The variants with an activity, and which of them break each rule that it could have."""
        rows = np.flatnonzero(self.count[:, a])
        count, first, last = self.count[rows], self.first[rows], self.last[rows]
        return rows, {
            "always before": first >= first[:, [a]],
            "always after": last <= last[:, [a]],
            "never together": count > 0,
            "equivalence": count != count[:, [a]],
        }

    def followers(self, a: int) -> tuple[np.ndarray, np.ndarray]:
        """The activity after each occurrence, and its variant."""
        steps = self.steps[self.code[self.steps] == a]
        return self.code[steps + 1], self.owner[steps]


@dataclass(frozen=True, eq=False)
class _Rule:
    kind: str
    text: str
    applies: np.ndarray | slice
    breakers: np.ndarray
    """Variants of the checked log."""


def check_skeleton(log: EventLog, reference: EventLog, noise: float) -> SkeletonCheck:
    """Check a log by the rules that at most a share `noise` of the cases they concern break."""
    if not log.n_cases or not reference.n_cases:
        raise CasewayError("A log skeleton needs cases, and the log has none.")
    names = sorted({*log.activities, *reference.activities})
    most_variants = max(len(log.variants), len(reference.variants))
    if len(names) > MOST_ACTIVITIES or most_variants * len(names) > MOST_CELLS:
        raise CasewayError(
            f"A log skeleton takes at most {MOST_ACTIVITIES} activities, and {MOST_CELLS:,} for "
            f"activities × variants. This has {len(names):,} × {most_variants:,}."
        )
    checked = _Profile(log, names)
    learnt = checked if reference is log else _Profile(reference, names)
    rules = list(_rules(learnt, checked, [f"“{name}”" for name in names], noise))
    applying, broken, for_good = np.zeros((3, len(log.variants)), np.int64)
    for rule in rules:
        applying[rule.applies] += 1
        broken[rule.breakers] += 1
        for_good[rule.breakers] += rule.kind not in _SETTLED_LATER
    variant = np.concatenate([rule.breakers for rule in rules])
    number = np.repeat(np.arange(len(rules)), [len(rule.breakers) for rule in rules])
    of_case = log.variants.of_case
    running = (for_good == 0)[of_case] & unfinished_cases(log)
    return SkeletonCheck(
        log.case_ids,
        of_case,
        np.where(broken[of_case] > 0, np.where(running, UNFINISHED, DEVIATES), FITS),
        1 - broken / applying,
        tuple(Deviation(rule.kind, rule.text) for rule in rules),
        np.column_stack([variant, number, np.ones_like(number)])[
            np.argsort(variant, kind="stable")
        ],
    )


def _rules(learnt: _Profile, checked: _Profile, names: list[str], noise: float) -> Iterator[_Rule]:
    def usual(
        kind: str,
        text: str,
        seen: tuple[np.ndarray, np.ndarray],
        own: tuple[np.ndarray, np.ndarray],
    ) -> _Rule:
        """A rule that allows the most frequent activities, until only the noise is left."""
        cases = np.bincount(seen[0], learnt.cases[seen[1]], len(names))
        order = np.argsort(-cases, kind="stable")
        allowed = order[np.cumsum(cases[order][::-1])[::-1] > noise * cases.sum()]
        listed = [names[code] for code in allowed[:_NAMES_LISTED]] or ["nothing"]
        listed += [counted(len(allowed) - _NAMES_LISTED, "other")] * (len(allowed) > _NAMES_LISTED)
        breakers = np.unique(own[1][~np.isin(own[0], allowed)])
        return _Rule(kind, f"{text} {' or '.join(listed)}", own[1], breakers)

    theirs, ours = np.arange(len(learnt.cases)), np.arange(len(checked.cases))
    yield usual("start", "A case starts with", (learnt.opening, theirs), (checked.opening, ours))
    yield usual("end", "A case ends with", (learnt.closing, theirs), (checked.closing, ours))
    holding = learnt.cases @ (learnt.count > 0)
    for a, name in enumerate(names):
        progress.report(a / len(names), "Finding rules")
        yield from _count_rules(learnt, checked, a, name, noise)
        if holding[a]:
            text = f"{name} is directly followed by"
            yield usual("directly follows", text, learnt.followers(a), checked.followers(a))
            yield from _pair_rules(learnt, checked, a, names, noise, holding)


def _count_rules(
    learnt: _Profile, checked: _Profile, a: int, name: str, noise: float
) -> Iterator[_Rule]:
    def times(count: int) -> str:
        return {1: "once", 2: "twice"}.get(count, f"{count:,} times")

    cases = np.bincount(learnt.count[:, a], learnt.cases)
    # The top is judged among the cases that have it, or every rare activity would be forbidden.
    least = int(np.argmax(np.cumsum(cases) > noise * cases.sum()))
    most = int(np.count_nonzero(np.cumsum(cases[:0:-1]) > noise * cases[1:].sum()))
    own, everyone = checked.count[:, a], slice(None)
    if least:
        text = f"{name} happens at least {times(least)}"
        yield _Rule("at least", text, everyone, np.flatnonzero(own < least))
    text = f"{name} happens at most {times(most)}" if most else f"{name} never happens"
    yield _Rule("at most", text, np.flatnonzero(own), np.flatnonzero(own > most))


def _pair_rules(
    learnt: _Profile, checked: _Profile, a: int, names: list[str], noise: float, holding: np.ndarray
) -> Iterator[_Rule]:
    rows, breaches = learnt.pair_breaches(a)
    own_rows, own = (rows, breaches) if checked is learnt else checked.pair_breaches(a)
    failing = {kind: learnt.cases[rows] @ broken for kind, broken in breaches.items()}
    both, others = failing["never together"], np.arange(len(names))
    later = (others > a) & (holding > 0)
    for b in np.flatnonzero((failing["always before"] <= noise * holding[a]) & (others != a)):
        text = f"{names[a]} needs an earlier {names[b]}"
        yield _Rule("always before", text, own_rows, own_rows[own["always before"][:, b]])
    for b in np.flatnonzero((failing["always after"] <= noise * holding[a]) & (others != a)):
        text = f"{names[a]} leads to a later {names[b]}"
        yield _Rule("always after", text, own_rows, own_rows[own["always after"][:, b]])
    apart = both <= noise * np.minimum(holding[a], holding)
    alike = failing["equivalence"] + holding - both <= noise * (holding[a] + holding - both)
    for b in np.flatnonzero(later & (apart | alike)):
        either = np.flatnonzero(checked.count[:, a] + checked.count[:, b])
        if apart[b]:
            text = f"{names[a]} and {names[b]} never share a case"
            yield _Rule("never together", text, either, own_rows[own["never together"][:, b]])
        else:
            unequal = either[checked.count[either, a] != checked.count[either, b]]
            yield _Rule(
                "equivalence", f"{names[a]} and {names[b]} happen equally often", either, unequal
            )
