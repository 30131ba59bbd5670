"""The actions that fit the current item, and the form of the chosen one."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QStackedLayout, QWidget

from caseway.actions import Action, all_actions
from caseway.actions.steps import is_step
from caseway.workspace.workspace import Item
from caseway_desktop.session import Session
from caseway_desktop.shell.action_form import ActionForm
from caseway_desktop.widgets.controls import column, panel, tooltip

_NAME = Qt.ItemDataRole.UserRole
_FIRST_GROUPS = ("Generate", "Score", "Decisions", "Discover", "Conformance", "Explore")


class ActionPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form: ActionForm | None = None
        self.search = QLineEdit(placeholderText="Search actions (Ctrl+K)", clearButtonEnabled=True)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._open_first)
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setProperty("role", "panel")
        self.list.setAccessibleName("Actions")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self._open_entry)
        self.list.itemActivated.connect(self._open_entry)
        self._pages = QStackedLayout()
        self._pages.addWidget(panel(column(self.search, self.list)))
        self.setLayout(column(self._pages, margin=10))
        self.setMinimumWidth(230)
        session.workspace.current_changed.connect(self.show_list)
        session.action_requested.connect(self.show_form)
        session.form_requested.connect(self.show_form)
        self._fill()

    def start_search(self) -> None:
        self.show_list()
        self.search.setFocus()

    def show_list(self) -> None:
        self._close_form()
        self.search.clear()
        self._fill()

    def show_form(self, action: Action, values: Mapping[str, Any] | None = None) -> None:
        if is_step(action):
            return  # The filter panel answers.
        self._close_form()
        self.form = ActionForm(self._session, action, self.show_list, values or {})
        self._pages.setCurrentIndex(self._pages.addWidget(self.form))
        self.form.run_button.setFocus()

    def _close_form(self) -> None:
        if self.form:
            self._pages.removeWidget(self.form)
            self.form.deleteLater()
            self.form = None

    def _subject(self) -> Item | None:
        """The current item or, for a result that no action takes, what it was made from."""
        workspace = self._session.workspace
        taken = [
            k for a in all_actions().values() if a.in_window for i in a.inputs for k in i.kinds
        ]
        return workspace.current and workspace.nearest(workspace.current, taken)

    def _offered(self) -> list[Action]:
        """Those that fit the current item or, during a search, all that match."""
        current, words = self._subject(), self.search.text().lower().split()

        def fits(action: Action) -> bool:
            return any(current and current.is_a(wanted.kinds) for wanted in action.inputs)

        def is_offered(action: Action) -> bool:
            if words:
                text = f"{action.title} {action.group} {action.help}".lower()
                return all(word in text for word in words)
            return (fits(action) or not action.inputs) and not is_step(action)

        def place(action: Action) -> tuple[bool, bool, int, str, str]:
            in_title = all(word in action.title.lower() for word in words)
            rank = [*_FIRST_GROUPS, action.group].index(action.group)
            return not in_title, not fits(action), rank, action.group, action.title

        return sorted(
            (a for a in all_actions().values() if a.in_window and is_offered(a)), key=place
        )

    def _fill(self) -> None:
        self.list.clear()
        groups: dict[str, list[Action]] = {}
        for action in self._offered():
            groups.setdefault(action.group if action.inputs else "Create", []).append(action)
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        for group, actions in (groups or {"No action matches": []}).items():
            heading = QListWidgetItem(group, self.list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(bold)
            for action in actions:
                entry = QListWidgetItem(action.title, self.list)
                entry.setData(_NAME, action.name)
                entry.setToolTip(tooltip(action.help))

    def _open_first(self) -> None:
        if self.list.count() > 1:
            self._open_entry(self.list.item(1))

    def _open_entry(self, entry: QListWidgetItem) -> None:
        if name := entry.data(_NAME):
            self._session.action_requested.emit(all_actions()[name])
