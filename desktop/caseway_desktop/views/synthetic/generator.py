"""A kept generator."""

from caseway.actions import all_actions
from caseway.wording import counted
from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets.controls import STRETCH, button, column, label, row


class GeneratorView(View):
    title = "Generator"
    accepts = ("FittedGenerator",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        fitted, sampling = self.artifact, all_actions()["sample_generator"]
        text = (
            f"It has learned from {counted(fitted.n_cases, 'case')} and makes new logs without "
            "learning again. It holds much of the real log, so share its logs and not itself."
        )
        go = button(
            "Generate a log…", lambda: self.session.action_requested.emit(sampling), "primary"
        )
        heading = label(f"Generator: {fitted.method}", "heading")
        self.setLayout(
            column(heading, label(text, "muted", wrap=True), row(go, STRETCH), STRETCH, margin=14)
        )
