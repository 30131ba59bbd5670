"""The encoders' scores and ranking, with the chosen one's space and cost."""

import numpy as np
import pyarrow as pa

from caseway.model.traces import EncoderBenchmark
from caseway_desktop.view import View, ViewContext
from caseway_desktop.views.traces.charts import CriticalDifference, Growth
from caseway_desktop.widgets.controls import ElidedLabel, column, panel, row, tabs
from caseway_desktop.widgets.panes import one_above
from caseway_desktop.widgets.scatter import Groups, Scatter
from caseway_desktop.widgets.table import Table

_TIPS = {
    "Encoder": "Click one to see its space and its cost below.",
    "Mean rank": "By anomaly F1, over the splits. Lower is better.",
    "Anomaly F1": "How well a random forest finds the anomalous test cases. Higher is better.",
    "Weighted F1": "The same over both classes, as the survey has it. Higher is better.",
    "N2": "How near cases are to the other class, against their own. Lower is better.",
    "T4": "The share of the dimensions that holds 95% of the variance. Lower is more compact.",
    "Size": "The number of dimensions.",
    "Seconds": "To fit and encode the whole log. Lower is better.",
    "MB": "The peak of Python's and NumPy's memory for the whole log. Lower is better.",
}
_FORMATS = dict.fromkeys(("Anomaly F1", "Weighted F1", "N2", "T4", "Seconds"), "{:.2f}".format)
_FORMATS |= dict.fromkeys(("Mean rank", "MB"), "{:.1f}".format)


def _scores(result: EncoderBenchmark) -> pa.Table:
    table, size = result.to_table(), result.sizes[-1]
    names = [*table.column_names[:7], f"seconds_{size}_cases", f"megabytes_{size}_cases"]
    return table.select(names).rename_columns(list(_TIPS))


class BenchmarkView(View):
    title = "Encoders"
    accepts = ("EncoderBenchmark",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        result: EncoderBenchmark = self.artifact
        self.table = Table(self.session, self.item.name, "encoder")
        self.table.set_table(_scores(result), _FORMATS, _TIPS)
        self.table.picked.connect(self._show_trial)
        self.ranking = CriticalDifference(result)
        self.scatter = Scatter("Main components", self._case_name)
        classes = result.is_anomalous[result.plotted].astype(int)
        self.scatter.set_groups(Groups(classes, ["Normal", "Anomalous"]))
        self.scatter.selected.connect(self._select)
        self.time = Growth("Seconds to fit and encode", result.sizes)
        self.memory = Growth("Peak memory in MB", result.sizes)
        self._headings = ElidedLabel(role="section"), ElidedLabel(role="section")
        self.pages = tabs(
            {
                "Ranking": panel(column(self.ranking, margin=6)),
                "Expressivity": panel(column(self._headings[0], (self.scatter, 1), margin=6)),
                "Time and memory": panel(
                    column(self._headings[1], (row(self.time, self.memory), 1), margin=6)
                ),
            }
        )
        self.setLayout(column(one_above(self.table, self.pages, 32)))
        self.table.grid.selectRow(0)

    def show_selection(self) -> None:
        cases = self.selected_cases
        self.scatter.set_selection(None if cases is None else cases[self.artifact.plotted])

    def _show_trial(self, rows: np.ndarray) -> None:
        trial = self.artifact.trials[rows[0]]
        self._headings[0].setText(f"{trial.method}: the cases by the two main components (PCA)")
        self._headings[1].setText(f"{trial.method} as the log grows")
        self.scatter.set_points(trial.points)
        self.time.set_values(trial.seconds)
        self.memory.set_values(trial.megabytes)

    def _case_name(self, point: int) -> str:
        case = int(self.artifact.plotted[point])
        return self.log_item.artifact.case_ids[case].as_py() if self.log_item else ""

    def _select(self, points: np.ndarray | None, description: str) -> None:
        cases = np.arange(len(self.artifact.is_anomalous))
        self.select(
            None if points is None else np.isin(cases, self.artifact.plotted[points]), description
        )
