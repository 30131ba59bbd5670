"""Shows one page at a time. It loads nothing from outside the manual's folder."""

import html
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QImage, QPainter, QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from caseway_desktop import theme
from caseway_desktop.manual import pages, rendering

_HOME = QUrl("manual:/")
_FULL_SIZE = "full-size"
_MARGIN = 24
_REDRAW_MILLISECONDS = 60


class PageBrowser(QTextBrowser):
    declined = Signal(str)
    """A link led out of the manual, to this address, and was not followed."""

    def __init__(self) -> None:
        super().__init__()
        self._words: list[str] = []
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MILLISECONDS)
        self._redraw.timeout.connect(self._draw_again)
        self.setAccessibleName("Page of the manual")
        self.setFrameShape(QFrame.Shape.NoFrame)
        # A bar that came and went would change the width that pictures are fitted to.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet("QTextBrowser { font-size: 10.5pt; }")
        self.setOpenLinks(False)
        self.document().setDocumentMargin(_MARGIN)
        self.document().setDefaultStyleSheet(rendering.style_sheet())
        self.anchorClicked.connect(self._follow)
        self.textChanged.connect(self._mark_words)

    @property
    def address(self) -> str:
        """As pages link to it: `formats.md#times`."""
        return self.source().toString().removeprefix(_HOME.toString())

    def go_to(self, address: str) -> None:
        self.setSource(_HOME.resolved(QUrl(address)), QTextDocument.ResourceType.HtmlResource)

    def mark(self, words: list[str]) -> None:
        """Highlight these words, on this page and those that follow."""
        self._words = words
        self._mark_words()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        url = _HOME.resolved(QUrl(name))
        if not _is_in_manual(url):
            # Given nothing at all, Qt would go on to look for the file itself.
            return ""
        path = url.path().removeprefix("/")
        if kind == QTextDocument.ResourceType.ImageResource.value:
            return self._picture(path, fitted=url.query() != _FULL_SIZE)
        if path in pages.pages():
            return rendering.page_html(path)
        return f'<img src="/{html.escape(path)}?{_FULL_SIZE}">'

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._redraw.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width() and "\ufffc" in self.toPlainText():
            self._redraw.start()

    def _follow(self, link: QUrl) -> None:
        if _is_in_manual(url := self.source().resolved(link)):
            self.go_to(url.toString())
        else:
            self.declined.emit(link.toString())

    def _picture(self, path: str, fitted: bool) -> QImage:
        picture, ratio = QImage(str(pages.folder() / path)), self.devicePixelRatioF()
        room = self.viewport().width() - 2 * _MARGIN - 2
        width = min(picture.width(), room) if fitted else picture.width()
        shown = picture.convertToFormat(QImage.Format.Format_RGB32).scaledToWidth(
            round(width * ratio), Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(shown) as painter:
            painter.setPen(theme.colour("border"))
            painter.drawRect(shown.rect().adjusted(0, 0, -1, -1))
        shown.setDevicePixelRatio(ratio)
        return shown

    def _draw_again(self) -> None:
        """With the colours and the width as they are now, at the same place in the page."""
        bar = self.verticalScrollBar()
        share = bar.value() / max(bar.maximum(), 1)
        # Only clearing makes the document forget the pictures that it has loaded.
        self.document().clear()
        self.document().setDefaultStyleSheet(rendering.style_sheet())
        self.setHtml(self.loadResource(0, self.source()))
        self.document().size()
        bar.setValue(round(share * bar.maximum()))

    def _mark_words(self) -> None:
        marks = []
        for word in self._words:
            cursor = QTextCursor(self.document())
            while not (cursor := self.document().find(word, cursor)).isNull():
                mark: Any = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(theme.colour((1, 0.4)))
                marks.append(mark)
        self.setExtraSelections(marks)


def _is_in_manual(url: QUrl) -> bool:
    path = (pages.folder() / url.path().removeprefix("/")).resolve()
    is_inside = path.is_relative_to(pages.folder().resolve()) and path.is_file()
    return url.scheme() == _HOME.scheme() and is_inside
