"""The manual's text: its pages, their sections, and searching them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

CONTENTS = "README.md"

_HEADING_OR_CODE = re.compile(r"^```.*?^```|^(#+) ([^\n]+)", re.MULTILINE | re.DOTALL)
_LINK = re.compile(r"!?\[([^]]*)]\(([^)]*)\)")
_EXCERPT = 90


@dataclass(frozen=True)
class Section:
    page: str
    anchor: str
    level: int
    title: str
    markdown: str

    @property
    def address(self) -> str:
        return self.page if self.level == 1 else f"{self.page}#{self.anchor}"

    @property
    def links(self) -> list[tuple[str, str]]:
        """The text and the address of each."""
        return _LINK.findall(self.markdown)

    def excerpt(self, word: str) -> str:
        """A few words from around the first place where a word occurs."""
        text = _plain(self.markdown.partition("\n")[2])
        place = max(text.lower().find(word), 0)
        start = text.rfind(" ", 0, max(place - _EXCERPT // 3, 0)) + 1
        end = text.find(" ", start + _EXCERPT)
        return "…" * bool(start) + (text[start:] if end < 0 else f"{text[start:end]}…")


@cache
def folder() -> Path:
    """A wheel holds a copy of docs/. A checkout has the folder itself."""
    package = Path(str(resources.files("caseway_resources")))
    return package / "manual" if (package / "manual").is_dir() else package.parents[1] / "docs"


@cache
def pages() -> dict[str, tuple[Section, ...]]:
    """The sections of each page, by the name of its file."""
    return {path.name: tuple(sections_of(path)) for path in sorted(folder().glob("*.md"))}


def sections_of(path: Path) -> Iterator[Section]:
    """Anchors are made as GitHub makes them, so that a link works in both places."""
    text, seen = path.read_text("utf-8"), Counter[str]()
    headings = [found for found in _HEADING_OR_CODE.finditer(text) if found[1]]
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    for heading, end in zip(headings, ends, strict=True):
        title = _plain(heading[2])
        slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
        yield Section(path.name, anchor, len(heading[1]), title, text[heading.start() : end])


def search(words: list[str]) -> list[Section]:
    """The sections that have every word, first those with the words in their title."""
    found = []
    for page, sections in pages().items():
        for section in sections if page != CONTENTS else ():
            text = " ".join(section.markdown.lower().split())
            if all(word in text for word in words):
                in_title = sum(word in section.title.lower() for word in words)
                found.append(((-in_title, -sum(map(text.count, words))), section))
    return [section for _, section in sorted(found, key=lambda entry: entry[0])]


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"```\w*|[`*]|\|(-+\|)*", "", _LINK.sub(r"\1", markdown)).split())
