"""From the tags of XES files to the attribute values of their traces and events, still as text."""

import math
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams, xml
from caseway.formats.background import Background
from caseway.formats.logs.xes_tags import Document, Shape, Tags
from caseway.formats.refusals import check_row_count
from caseway.formats.tables import buffers
from caseway.formats.tables.raw import MAX_COLUMNS

MAX_DEPTH = 200
NESTING = "/"
SIMPLE_TYPES = ("string", "date", "int", "float", "boolean", "id")
_GROUP_TYPES = ("list", "container")
_OTHER, _VALUE, _GROUP, _TRACE, _EVENT = range(5)
_KINDS = {
    **dict.fromkeys(SIMPLE_TYPES, _VALUE),
    **dict.fromkeys(_GROUP_TYPES, _GROUP),
    "trace": _TRACE,
    "event": _EVENT,
}


@dataclass(frozen=True)
class Run:
    """Values of one key and type from one block: `values[codes]` belong to `owners`."""

    type: str
    held_by: np.ndarray | range
    """The owners. Usually each has the key once, and a range takes no memory."""
    codes: np.ndarray
    values: pa.Array
    is_nested: bool = False

    @property
    def owners(self) -> np.ndarray:
        given = self.held_by
        return np.arange(given.start, given.stop) if isinstance(given, range) else given


@dataclass
class Level:
    """The traces or the events of a log."""

    count: int = 0
    runs: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))
    defaults: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The type and value of each global attribute."""


class Scan:
    """What one or more files hold."""

    def __init__(self) -> None:
        self.traces, self.events = Level(), Level()
        self._trace_of_event: list[np.ndarray] = []
        self.classifiers: dict[str, str] = {}
        self.log_attributes: dict[str, str] = {}
        self.documents: list[tuple[Document, int]] = []
        """Each file, and how many events came before it."""
        self._positions: list[tuple[int, np.ndarray]] = []
        """For each block where it starts, and where its events start within it."""
        self._depth = 0
        self._in_trace = False
        self._scope: Level | None = None

    def read(self, document: Document, enough: float = math.inf) -> None:
        """Take in a file, or with `enough` only its first events."""
        source = document.source
        xml.refuse_web_page(source.name, streams.head(source))
        self.documents.append((document, self.events.count))
        self._depth, self._in_trace = 0, False
        rest, done = b"", 0
        with closing(Background(2 if enough == math.inf else 0)) as collector:
            for block, share in document.blocks():
                block = rest + block
                used = self._take(document, block, done, collector)
                rest, done = block[used:], done + used
                document.check_length(len(rest))
                check_row_count(source.name, self.events.count)
                progress.report(share, f"Reading {source.name}")
                if self.events.count >= enough:
                    return
            self._take(document, rest + b"<", done, collector, is_last=True)
            collector.wait()
        check_row_count(source.name, self.events.count)

    def take_owning_traces(self) -> np.ndarray:
        """For each event its trace, or -1. It is handed over, and so can be had only once."""
        parts, self._trace_of_event = self._trace_of_event, []
        return np.concatenate([np.empty(0, np.int32), *parts])

    def locate(self, rows: np.ndarray) -> list[tuple[str, str]]:
        """The file and line of some events."""
        positions = np.concatenate([part + np.int64(at) for at, part in self._positions])[rows]
        firsts = [first for _, first in self.documents]
        part = np.searchsorted(firsts, rows, "right") - 1
        lines = np.empty(len(rows), np.int64)
        for number in np.unique(part):
            lines[part == number] = self.documents[number][0].lines_at(positions[part == number])
        names = [document.source.name for document, _ in self.documents]
        return [(names[number], f"line {line}") for number, line in zip(part, lines, strict=True)]

    def _take(
        self,
        document: Document,
        block: bytes,
        done: int,
        collector: Background,
        is_last: bool = False,
    ) -> int:
        """Take in a block up to its last trace or event, and say how many bytes that was."""
        tags = document.tags(block)
        if not len(tags.piece):
            return 0
        part = _Part(document, tags, self._depth)
        if part.depth.max() > MAX_DEPTH:
            line = document.lines_at(done + tags.position[[part.depth.argmax()]].astype(np.int64))
            raise CasewayError(
                f"{document.source.name}, line {line[0]}: elements are nested deeper than the "
                f"limit of {MAX_DEPTH}."
            )
        if part.depth[0] == 0 and part.step[0] >= 0 and part.shape_at(0).name != "log":
            raise CasewayError(
                f"{document.source.name} is XML but not XES: its root element is "
                f"<{part.shape_at(0).name}>, not <log>."
            )
        end = len(tags.piece) if is_last else part.last_boundary()
        if end:
            depth_after = int(part.depth[end - 1] + (part.step[end - 1] > 0))
            collector.do(self._take_tags, part.until(end), done)
            self._depth = depth_after
            if not is_last:
                document.check(block, tags, part.depth > 0)
        return int(tags.position[end]) if end else 0

    def _take_tags(self, part: "_Part", done: int) -> None:
        kind, depth, step = part.kind, part.depth, part.step
        # Each tag lies under the latest child of the log, and perhaps under an event.
        tops = np.flatnonzero((depth <= 1) & (step >= 0))
        top_is_trace = kind[tops] == _TRACE
        traces = tops[top_is_trace]
        numbers = np.where(top_is_trace, self.traces.count + np.cumsum(top_is_trace) - 1, -1)
        current = self.traces.count - 1 if self._in_trace else -1
        trace = np.repeat(
            np.append(current, numbers).astype(np.int32), np.diff(tops, prepend=0, append=len(kind))
        )
        marks = np.flatnonzero((kind == _EVENT) & (depth <= 2))
        events = marks[step[marks] >= 0]
        inside = np.where(step[marks] > 0, self.events.count + np.cumsum(step[marks] >= 0) - 1, -1)
        event = np.repeat(
            np.append(-1, inside).astype(np.int32), np.diff(marks, prepend=0, append=len(kind))
        )
        is_attribute = ((kind == _VALUE) | (kind == _GROUP)) & (step >= 0)
        in_event = event >= 0
        part.collect(self.events, np.flatnonzero(is_attribute & in_event), event, 3)
        part.collect(self.traces, np.flatnonzero(is_attribute & ~in_event & (trace >= 0)), trace, 2)
        for tag in np.flatnonzero((trace < 0) & ~in_event & (depth <= 2) & (step >= 0)):
            self._take_header(part, int(tag))
        for level, opened in ((self.traces, traces), (self.events, events)):
            level.count += len(opened)
            if len(level.runs) > MAX_COLUMNS:
                raise CasewayError(
                    f"{part.document.source.name} has more than {MAX_COLUMNS:,} different "
                    "attribute keys, which is the limit."
                )
        self._positions.append((done, buffers.pooled(part.tags.position[events])))
        self._trace_of_event.append(buffers.pooled(trace[events]))
        self._in_trace = bool(trace[-1] >= 0)

    def _take_header(self, part: "_Part", tag: int) -> None:
        shape, document = part.shape_at(tag), part.document
        if part.depth[tag] == 1:
            self._scope = None
        if shape.name == "global":
            self._scope = (
                self.traces if document.text_of(shape, "scope") == "trace" else self.events
            )
        elif shape.name == "classifier" and document.text_of(shape, "scope") != "trace":
            self.classifiers[document.text_of(shape, "name")] = document.text_of(shape, "keys")
        elif part.kind[tag] == _VALUE and (self._scope or part.depth[tag] == 1):
            key = document.text_of(shape, "key")
            value = part.values(part.piece[[tag]])[0].as_py()
            if self._scope:
                self._scope.defaults[key] = (shape.name, value)
            else:
                self.log_attributes[key] = value


class _Part:
    """A block's tags with their kind and their depth, which is 0 for the log's own two tags."""

    def __init__(self, document: Document, tags: Tags, depth: int) -> None:
        self.document, self.tags, self.piece = document, tags, tags.piece
        kinds = np.array([_KINDS.get(shape.name, _OTHER) for shape in tags.shapes], np.int8)
        steps = np.array([shape.step for shape in tags.shapes], np.int8)
        self.kind = kinds[tags.shape_of_piece].take(tags.piece)
        self.step = steps[tags.shape_of_piece].take(tags.piece)
        self.depth = np.cumsum(self.step, dtype=np.int32) + (depth - (self.step > 0))
        self._labels: dict[tuple[str, str], int] = {}
        labels = [self._label(document.text_of(shape, "key"), shape.name) for shape in tags.shapes]
        self._label_of_piece = np.array(labels, np.int32)[tags.shape_of_piece]

    def until(self, end: int) -> "_Part":
        for name in ("piece", "kind", "step", "depth"):
            setattr(self, name, getattr(self, name)[:end])
        return self

    def last_boundary(self) -> int:
        starts = np.flatnonzero((self.kind >= _TRACE) & (self.step >= 0) & (self.depth <= 2))
        return int(starts[-1]) if len(starts) else 0

    def shape_at(self, tag: int) -> Shape:
        return self.tags.shapes[self.tags.shape_of_piece[self.piece[tag]]]

    def values(self, pieces: np.ndarray) -> pa.Array:
        return self.document.decoded(self.tags.value_of_piece.take(pieces))

    def collect(self, level: Level, tags: np.ndarray, owner: np.ndarray, direct: int) -> None:
        """Add the attributes among the tags to a level. Its own lie at the depth `direct`."""
        piece = self.piece.take(tags)
        label = self._label_of_piece.take(piece)
        if self.depth.take(tags).max(initial=0) > direct:
            label = self._with_paths(tags, label, direct)
        owners = owner.take(tags)
        code_of_piece = np.empty(len(self._label_of_piece), np.int32)
        groups = buffers.groups(label, len(self._labels))
        for (key, type), members in zip(list(self._labels), groups, strict=True):
            if not len(members) or type not in SIMPLE_TYPES:
                continue
            pieces = piece.take(members)
            used = np.flatnonzero(np.bincount(pieces))
            code_of_piece[used] = np.arange(len(used))
            codes = buffers.pooled(code_of_piece.take(pieces).astype(np.min_scalar_type(len(used))))
            is_nested = bool(self.depth[tags[members[0]]] > direct)
            level.runs[key].append(
                Run(type, _compact(owners.take(members)), codes, self.values(used), is_nested)
            )

    def _label(self, key: str, type: str) -> int:
        return self._labels.setdefault((key, type), len(self._labels))

    def _with_paths(self, tags: np.ndarray, label: np.ndarray, direct: int) -> np.ndarray:
        """Labels in which a nested attribute's key follows those of the attributes around it."""
        depth = self.depth[tags]
        for current in np.unique(depth[depth > direct]):
            outer, inner = np.flatnonzero(depth < current), np.flatnonzero(depth == current)
            if not len(outer):
                continue
            parent = outer[np.searchsorted(outer, inner) - 1]
            known = list(self._labels)
            pairs, pair = np.unique(
                label[parent].astype(np.int64) * len(known) + label[inner], return_inverse=True
            )
            joined = [
                self._label(known[above][0] + NESTING + known[own][0], known[own][1])
                for above, own in zip(*np.divmod(pairs, len(known)), strict=True)
            ]
            label[inner] = np.array(joined)[pair]
        return label


def _compact(owners: np.ndarray) -> np.ndarray | range:
    return (
        range(owners[0], owners[-1] + 1) if (np.diff(owners) == 1).all() else buffers.pooled(owners)
    )
