"""Typing in inputs to see which rule fires."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from caseway.decisions.execution import Program, Variable
from caseway.decisions.feel.literals import words
from caseway.errors import CasewayError
from caseway.model.decision_model import Node, Table
from caseway_desktop.widgets.controls import (
    SCREEN_ONLY,
    STRETCH,
    ElidedLabel,
    clear,
    column,
    label,
    panel,
    scrolling,
)

_PROMPT = "Fill in the inputs to try this decision."


class TrialPanel(QWidget):
    fired = Signal(tuple)
    """The numbers of the rules that the typed inputs meet."""

    def __init__(self, program: Program) -> None:
        super().__init__()
        self.setProperty(SCREEN_ONLY, True)
        self._program = program
        self._node: Node | None = None
        self._typed: dict[str, str] = {}
        self.editors: dict[Variable, QLineEdit] = {}
        self.result = label("", "heading", wrap=True)
        self._form = column(spacing=2)
        self.setFixedWidth(170)
        self.setLayout(
            column(self.result, (scrolling(panel(column(self._form, STRETCH))), 1), spacing=4)
        )

    def show_decision(self, node: Node) -> None:
        clear(self._form)
        self._node, self.editors = node, {}
        self.setVisible(not node.obstacle)
        for variable in [] if node.obstacle else self._program.variables(node):
            options = ("true", "false") if variable.type == "boolean" else variable.choices
            field: QComboBox | QLineEdit = QLineEdit()
            editor = field
            if options:
                field = QComboBox(editable=True)
                field.setSizeAdjustPolicy(
                    QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
                )
                field.addItems(["", *options])
                editor = field.lineEdit() or editor
            assert isinstance(editor, QLineEdit)
            field.setAccessibleName(variable.label)
            editor.setText(self._typed.get(variable.path, ""))
            editor.textChanged.connect(self._run)
            self.editors[variable] = editor
            self._form.addWidget(ElidedLabel(variable.label, "muted"))
            self._form.addWidget(field)
        if not node.obstacle:
            self._run()

    def _run(self, *_: object) -> None:
        assert self._node
        texts = {variable: editor.text() for variable, editor in self.editors.items()}
        self._typed |= {variable.path: text for variable, text in texts.items()}
        text = _PROMPT
        rules: tuple[int, ...] = ()
        if any(texts.values()) or not texts:
            try:
                values = {variable.path: variable.typed(text) for variable, text in texts.items()}
                result = self._program.run(self._node, values)
                text, rules = result.problem or f"→ {words(result.value)}", result.fired
                if isinstance(self._node.logic, Table) and rules and not result.problem:
                    text += f" (rule {', '.join(str(rule + 1) for rule in rules)})"
            except CasewayError as error:
                text = str(error)
        self.result.setText(text)
        self.result.setProperty("role", "heading" if text.startswith("→") else "muted")
        self.result.style().polish(self.result)
        self.fired.emit(rules)
