"""What became of the file's rows, and what in the log looks wrong."""

from functools import partial

import numpy as np
import pyarrow as pa
from PySide6.QtWidgets import QGridLayout

from caseway.exploration.event_table import event_table
from caseway.exploration.quality import CHECKS, Quality, check_quality, events_around
from caseway.model.accounting import Accounting
from caseway.model.event_log import EventLog
from caseway.wording import counted, percent
from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets.controls import ElidedLabel, Tile, button, column, label, row
from caseway_desktop.widgets.table import Table

_PER_ROW = 5
_SKIPPED = "skipped"


class QualityView(View):
    title = "Data quality"
    accepts = ("EventLog",)
    order = 55

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.log: EventLog = self.artifact
        self.quality: Quality | None = None
        self._events = pa.table({})
        self.tiles = {
            name: Tile(
                title,
                f"{meaning} Fewer is better. Click to select the cases.",
                partial(self._open, name),
            )
            for name, (title, meaning) in CHECKS.items()
        }
        grid = QGridLayout()
        for index, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(index, _PER_ROW))
        counts = self.log.accounting
        self.accounting = ElidedLabel(_in_words(counts), "muted")
        self.skipped = button("List the rejected rows", partial(self._list, _SKIPPED), "small")
        self.heading = ElidedLabel(role="section")
        self.meaning = label(role="muted", wrap=True)
        self.table = Table(self.session, f"{self.item.name} data quality")
        self.table.picked.connect(self._select_rows)
        self.setLayout(
            column(
                row((self.accounting, 1), self.skipped),
                column(label("Cases affected", "section"), grid, spacing=4),
                column(self.heading, self.meaning, spacing=2),
                (self.table, 1),
                margin=14,
                spacing=10,
            )
        )
        self.skipped.setVisible(bool(counts and counts.rejected))
        self.compute(_examine, self.log, then=self._show)

    def _show(self, examined: tuple[Quality, pa.Table]) -> None:
        self.quality, self._events = examined
        found = []
        for name, finding in self.quality.findings.items():
            count = int(finding.cases.sum())
            self.tiles[name].set_figure(f"{count:,}")
            found += [name] * bool(count)
        first = _SKIPPED if not self.skipped.isHidden() else next(iter(found), "")
        self._list(self.settings.get("listed", first))

    def _open(self, name: str) -> None:
        if self.quality:
            self._list(name)
            finding = self.quality.findings[name]
            self.select(finding.cases if finding.cases.any() else None, finding.title)

    def _list(self, name: str | None) -> None:
        """None shows only the counts."""
        if not self.quality:
            return
        self.settings["listed"] = name
        if name is None:
            return
        if not name:
            self.heading.setText("Nothing found")
            self.meaning.setText("None of the checks above found anything in this log.")
            self.table.set_table(self._events.slice(0, 0))
        elif name == _SKIPPED:
            self._list_skipped()
        else:
            finding = self.quality.findings[name]
            cases = int(finding.cases.sum())
            share = percent(cases / max(self.log.n_cases, 1))
            self.heading.setText(f"{finding.title}: {counted(cases, 'case')} ({share})")
            self.meaning.setText(finding.meaning)
            self.table.set_table(_gap_table(self.quality) if name == "gaps" else self._events)
            if name != "gaps":
                self.table.show_only(finding.events)

    def _list_skipped(self) -> None:
        counts = self.log.accounting
        assert counts
        listed = counts.bad_rows
        only = f" The first {len(listed):,} are listed." if len(listed) < counts.rejected else ""
        self.heading.setText(f"Rejected: {counted(counts.rejected, 'row')}")
        self.meaning.setText(f"These rows could not be read, and are not in the log.{only}")
        fields = ("file", "place", "column", "cause")
        self.table.set_table(
            pa.table({name.title(): [getattr(bad, name) for bad in listed] for name in fields})
        )

    def _select_rows(self, rows: np.ndarray) -> None:
        assert self.quality
        name = self.settings["listed"]
        if name == "gaps":
            gaps = [self.quality.gaps[index] for index in sorted(rows)]
            text = f"Around the gap from {gaps[0].dates()[0]}" if len(gaps) == 1 else "Around gaps"
            self.select_later(text, lambda: self.log.cases_with(events_around(self.log, gaps)))
        elif name != _SKIPPED:
            self.select(self.log.cases_with(rows), self.quality.findings[name].title)


def _examine(log: EventLog) -> tuple[Quality, pa.Table]:
    return check_quality(log), event_table(log)


def _in_words(counts: Accounting | None) -> str:
    return (
        f"{counts}." if counts else "This log was made in Caseway, so it has no rows from a file."
    )


def _gap_table(quality: Quality) -> pa.Table:
    days = np.array([gap.dates() for gap in quality.gaps], "M8[D]").reshape(-1, 2)
    length = (days[:, 1] - days[:, 0]).astype(np.int64) + 1
    return pa.table({"First empty day": days[:, 0], "Last empty day": days[:, 1], "Days": length})
