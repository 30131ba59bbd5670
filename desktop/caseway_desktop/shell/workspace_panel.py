"""The workspace as a tree, and the recipe of the current item."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from caseway.workspace.workspace import Workspace
from caseway_desktop import theme
from caseway_desktop.widgets.controls import (
    ElidedLabel,
    button,
    clear,
    column,
    label,
    panel,
    row,
    scrolling,
    tooltip,
)
from caseway_desktop.widgets.picture import draw_text

_ID = Qt.ItemDataRole.UserRole
_CAPTION = Qt.ItemDataRole.UserRole + 1
Index = QModelIndex | QPersistentModelIndex


class _NameOverCaption(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box = QRectF(option.rect)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, theme.colour("accent_soft"))
        box.adjust(4, 4, -2, -4)
        half = box.height() / 2
        draw_text(painter, box.adjusted(0, 0, 0, -half), index.data())
        draw_text(painter, box.adjusted(0, half, 0, 0), index.data(_CAPTION), "muted")

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(80, 2 * option.fontMetrics.height() + 10)


class WorkspacePanel(QWidget):
    def __init__(
        self, workspace: Workspace, on_open: Callable[[], None], on_export: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._nodes: dict[int, QTreeWidgetItem] = {}
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        self.tree.setRootIsDecorated(False)
        self.tree.setProperty("role", "panel")
        self.tree.setAccessibleName("Workspace")
        self.tree.setItemsExpandable(False)
        self.tree.setItemDelegate(_NameOverCaption(self.tree))
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.currentItemChanged.connect(self._chosen)
        # Renaming rebuilds the tree, which must wait until its editor has closed.
        self.tree.itemChanged.connect(self._renamed, Qt.ConnectionType.QueuedConnection)
        self._recipe = column(spacing=1)
        recipe_area = scrolling(panel(column(self._recipe, None)))
        self.export_button = button("Export…", on_export, tip="Save the current item as a file")
        self.setLayout(
            column(
                label("Workspace", "section"),
                (self.tree, 5),
                label("Recipe", "section"),
                (recipe_area, 2),
                row(button("Open…", on_open), self.export_button),
                margin=10,
            )
        )
        self.setMinimumWidth(190)
        workspace.items_changed.connect(self._rebuild)
        workspace.current_changed.connect(self._show_current)

    def rename_current(self) -> None:
        if node := self.tree.currentItem():
            self.tree.editItem(node)

    def _rebuild(self) -> None:
        self.tree.blockSignals(True)
        self.tree.clear()
        self._nodes = {}
        for item in self._workspace.items.values():
            node = QTreeWidgetItem(self._nodes[item.parent] if item.parent else self.tree)
            caption = item.artifact.caption()
            node.setText(0, item.name)
            node.setData(0, _ID, item.id)
            node.setData(0, _CAPTION, caption)
            node.setToolTip(0, tooltip(f"{item.name}\n{item.artifact.kind}: {caption}"))
            node.setFlags(node.flags() | Qt.ItemFlag.ItemIsEditable)
            self._nodes[item.id] = node
        self.tree.expandAll()
        self.tree.blockSignals(False)
        self._show_current()

    def _show_current(self) -> None:
        clear(self._recipe)
        if item := self._workspace.current:
            self.tree.setCurrentItem(self._nodes[item.id])
            self.tree.scrollToItem(self._nodes[item.id])
            for name, value in item.recipe.described():
                self._recipe.addWidget(ElidedLabel(f"{name}: {value}", "muted"))
            for warning in item.warnings:
                self._recipe.addWidget(ElidedLabel(warning, "warning"))

    def _chosen(self, node: QTreeWidgetItem | None) -> None:
        if node:
            self._workspace.set_current(node.data(0, _ID))

    def _renamed(self) -> None:
        if item := self._workspace.current:
            self._workspace.rename(item.id, self._nodes[item.id].text(0).strip() or item.name)
