"""Finding the names of people and cases inside other text, as people really write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

import pyarrow as pa
import pyarrow.compute as pc

Words = tuple[str, ...]

_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+")
_MAILBOX = re.compile(r"(?<![\w.+'-])\w[\w.+'-]*(?=@[\w-]+\.\w)")
_PLAIN_NUMBER = r"^-?[\d.,]+$"
_SHORTEST_VARIANT = 5
"""Letters or digits. A shorter respelling of a name is too often something else."""


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words(text: str) -> Words:
    return tuple(
        _WORD.findall(text.lower()) if text.isascii() else map(_folded, _WORD.findall(text))
    )


def _parts(name: str) -> list[Words]:
    """Given names and then the surname, or nothing if it is not written like a person's name."""
    name = " ".join(reversed(name.partition("@")[0].split(",")))
    parts = [words for part in re.split(r"[\s._]+", name) if (words := _words(part))]
    return parts if len(parts) > 1 and "".join(sum(parts, ())).isalpha() else []


def _person_spellings(name: str) -> Iterator[Words]:
    yield _words(name)
    if parts := _parts(name):
        for given in (sum(parts[:-1], ()), parts[0], (parts[0][0][0],)):
            yield from (given + parts[-1], parts[-1] + given)


def _case_spellings(name: str) -> Iterator[Words]:
    yield (words := _words(name))
    if len(words) > 1 and words[-1].isdigit() and "".join(words[:-1]).isalpha():
        yield words[-1:]


class Mentions:
    """Finds names as whole words, whatever the capitals, accents and punctuation.

    `people` and `cases` are in the order of their pseudonyms' numbers. `stranger` gives a
    pseudonym for an unknown e-mail address, unless people are to stay.
    """

    def __init__(
        self,
        people: list[str],
        cases: list[str],
        activities: Iterable[str],
        stranger: Callable[[str], str] | None,
    ) -> None:
        self._people, self._cases, self._stranger = people, cases, stranger
        self._harmless = set(activities)

    def _named(self, noun: str, names: list[str]) -> Iterator[tuple[str, str]]:
        return ((n, f"{noun} {at}") for at, n in enumerate(names, 1) if n not in self._harmless)

    @cached_property
    def _known(self) -> dict[Words, str]:
        exact: dict[Words, str] = {}
        variants: dict[Words, str] = {}
        for noun, names, spellings in (
            ("Person", self._people, _person_spellings),
            ("Case", self._cases, _case_spellings),
        ):
            for name, pseudonym in self._named(noun, names):
                own, *others = spellings(name)
                # 'A' or '17' in a text is far more often something else.
                letters = "".join(own)
                is_code = letters.isdigit() or (noun == "Case" and letters.isalpha())
                if len(letters) < 3 + is_code:
                    continue
                exact[own] = pseudonym
                if len(own) > 1 and not letters.isdigit():
                    others += [("".join(words),) for words in (own, *others)]
                for words in others:
                    if sum(map(len, words)) >= min(_SHORTEST_VARIANT, len(letters)):
                        _claim(variants, words, pseudonym)
        return variants | exact

    @cached_property
    def _with_parts(self) -> dict[Words, str]:
        """Also a given name or a surname alone, unless the process itself uses that word."""
        usual = {word for activity in self._harmless for word in _words(activity)}
        alone: dict[Words, str] = {}
        for name, pseudonym in self._named("Person", self._people):
            for part in _parts(name):
                if sum(map(len, part)) >= 3 and not usual.issuperset(part):
                    _claim(alone, part, pseudonym)
        return alone | self._known

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted({*map(len, self._with_parts)}, reverse=True)

    def hidden_in(self, values: pa.Array) -> pa.Array:
        """For a column's distinct values."""
        texts = values.to_pylist()
        lone = [len(_WORD.findall(text)) == 1 for text in texts]
        hidden = [self.hidden(text, in_parts=True) for text in texts]
        # One 'France' among countries is a country, even if somebody has that name.
        if sum(new != old for new, old in zip(hidden, texts, strict=True)) < len(texts) / 2:
            hidden = [
                self.hidden(old) if is_lone and new != old else new
                for new, old, is_lone in zip(hidden, texts, lone, strict=True)
            ]
        # Numbers in a column of numbers are amounts, whichever id they happen to equal.
        is_number = pc.match_substring_regex(values, _PLAIN_NUMBER)
        are_amounts = (pc.sum(is_number).as_py() or 0) > len(values) / 2
        result = pa.array(hidden, pa.string())
        return pc.if_else(is_number, values, result) if are_amounts else result

    def hidden(self, text: str, in_parts: bool = False) -> str:
        """With `in_parts`, a given name or surname alone counts too, if it has a capital."""
        pieces, copied = [], 0
        for mailbox in _MAILBOX.finditer(text) if self._stranger and "@" in text else ():
            pieces += [self._names_hidden(text[copied : mailbox.start()], in_parts)]
            pieces += [self._owner(mailbox[0])]
            copied = mailbox.end()
        return "".join([*pieces, self._names_hidden(text[copied:], in_parts)])

    def _owner(self, mailbox: str) -> str:
        assert self._stranger
        return self._known.get(_words(mailbox)) or self._stranger(mailbox.lower())

    def _names_hidden(self, text: str, in_parts: bool) -> str:
        found, words = list(_WORD.finditer(text)), _words(text)
        pieces, copied, index = [], 0, 0
        while index < len(words):
            known = self._with_parts if in_parts and found[index][0][0].isupper() else self._known
            runs = (words[index : index + length] for length in self._lengths)
            if name := next((run for run in runs if run in known), None):
                pieces += [text[copied : found[index].start()], known[name]]
                copied = found[index + len(name) - 1].end()
            index += len(name or " ")
        return "".join([*pieces, text[copied:]])


def _claim(known: dict[Words, str], words: Words, pseudonym: str) -> None:
    """A spelling that fits several gets no number."""
    if known.setdefault(words, pseudonym) != pseudonym:
        known[words] = pseudonym.partition(" ")[0]
