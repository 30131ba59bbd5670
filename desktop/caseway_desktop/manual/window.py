"""The manual's own window: contents or search results on the left, and the page on the right."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSplitter, QTreeWidget, QTreeWidgetItem, QWidget

from caseway_desktop.manual import pages
from caseway_desktop.manual.browser import PageBrowser
from caseway_desktop.widgets.controls import ElidedLabel, button, column, panel, row, tooltip

_ADDRESS = Qt.ItemDataRole.UserRole
_SIZE = (1060, 700)
_LIST_WIDTH = 250
_MOST_RESULTS = 40
_SHORTEST_WORD = 2


class ManualWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Caseway manual")
        # It has no parent, so that it can lie behind the main window, yet it ends with that one.
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.browser = browser = PageBrowser()
        self.back = button("‹ Back", browser.backward, "small")
        self.forward = button("Forward ›", browser.forward, "small")
        self.note = ElidedLabel(role="muted")
        self.search = QLineEdit(placeholderText="Search (Ctrl+F)", clearButtonEnabled=True)
        self.list = QTreeWidget()
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setIndentation(14)
        self.list.setProperty("role", "panel")
        self.list.setAccessibleName("Contents")

        halves = QSplitter(handleWidth=1, childrenCollapsible=False)
        halves.addWidget(panel(column(self.search, self.list, margin=10)))
        bar = row(self.back, self.forward, (self.note, 1), margin=10)
        halves.addWidget(panel(column(bar, browser, spacing=0)))
        halves.setStretchFactor(1, 1)
        halves.setSizes([_LIST_WIDTH, _SIZE[0] - _LIST_WIDTH])
        self.setLayout(column(halves))
        self.resize(*_SIZE)
        self._connect()
        self._fill()

    def _connect(self) -> None:
        self.browser.historyChanged.connect(self._follow_page)
        self.browser.historyChanged.connect(self._follow_history)
        self.browser.declined.connect(self._explain_link)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._open_first)
        self.list.itemClicked.connect(self._open_entry)
        self.list.itemActivated.connect(self._open_entry)
        keys = QKeySequence.StandardKey
        QShortcut(keys.Find, self, self._start_search)
        QShortcut(keys.Back, self, self.browser.backward)
        QShortcut(keys.Forward, self, self.browser.forward)
        QShortcut(keys.Cancel, self, self.close)

    @property
    def _words(self) -> list[str]:
        return [word for word in self.search.text().lower().split() if len(word) >= _SHORTEST_WORD]

    def _fill(self) -> None:
        self.list.clear()
        self.browser.mark(self._words)
        if self._words:
            self._list_results(self._words)
        else:
            self._list_contents()
            self._follow_page()

    def _list_contents(self) -> None:
        _entry(self.list, "Contents", pages.CONTENTS)
        for group in pages.pages()[pages.CONTENTS][1:]:
            _heading(self.list, group.title)
            for title, page in group.links:
                entry = _entry(self.list, title, page)
                for section in pages.pages()[page]:
                    if section.level == 2:
                        _entry(entry, section.title, section.address)

    def _list_results(self, words: list[str]) -> None:
        headings: dict[str, QTreeWidgetItem] = {}
        for section in pages.search(words)[:_MOST_RESULTS]:
            if section.page not in headings:
                headings[section.page] = _heading(self.list, pages.pages()[section.page][0].title)
            entry = _entry(headings[section.page], section.title, section.address)
            entry.setToolTip(0, tooltip(section.excerpt(words[0])))
        if not headings:
            _heading(self.list, "No page has these words")
        self.list.expandAll()

    def _follow_page(self) -> None:
        self.note.setText("")
        if self._words:
            return
        page = self.browser.address.partition("#")[0]
        everywhere = Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive
        for entry in self.list.findItems("", everywhere):
            entry.setExpanded(entry.data(0, _ADDRESS) == page)
            if entry.data(0, _ADDRESS) in (page, self.browser.address):
                self.list.setCurrentItem(entry)

    def _follow_history(self) -> None:
        self.back.setEnabled(self.browser.isBackwardAvailable())
        self.forward.setEnabled(self.browser.isForwardAvailable())

    def _explain_link(self, address: str) -> None:
        self.note.setText(f"Not opened, as it is outside the manual: {address}")

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _open_first(self) -> None:
        if (heading := self.list.topLevelItem(0)) and (first := heading.child(0)):
            self.list.setCurrentItem(first)
            self._open_entry(first)

    def _open_entry(self, entry: QTreeWidgetItem) -> None:
        if address := entry.data(0, _ADDRESS):
            self.browser.go_to(address)


def _entry(parent: QTreeWidget | QTreeWidgetItem, text: str, address: str) -> QTreeWidgetItem:
    entry = QTreeWidgetItem(parent, [text])
    entry.setData(0, _ADDRESS, address)
    return entry


def _heading(tree: QTreeWidget, text: str) -> QTreeWidgetItem:
    heading, bold = QTreeWidgetItem(tree, [text]), tree.font()
    bold.setBold(True)
    heading.setFont(0, bold)
    heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
    return heading


@cache
def the_window() -> ManualWindow:
    return ManualWindow()
