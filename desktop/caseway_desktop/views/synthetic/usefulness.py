"""Whether synthetic cases helped a predictor."""

import numpy as np
import pyarrow as pa

from caseway.model.usefulness import Usefulness
from caseway.wording import counted
from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets.bar_chart import BarChart
from caseway_desktop.widgets.controls import column, label
from caseway_desktop.widgets.plot import Series
from caseway_desktop.widgets.table import Table

_TRAINING = {
    "real": "The real cases",
    "unbalanced": "No balancing",
    "class weights": "Class weights",
    "SMOTE": "SMOTE",
    "synthetic": "Synthetic cases",
}
_METRICS = {
    "relative_mae": ("Relative error", "The mean error over the mean duration. Lower is better."),
    "f_score": ("F-score", "The mean of the F-scores for yes and for no. Higher is better."),
}


def verdict(result: Usefulness) -> str:
    reference = next(iter(result.scores))
    ours, theirs = result.mean("synthetic"), result.mean(reference)
    if abs(ours - theirs) <= max(result.spread("synthetic"), result.spread(reference)):
        return "Synthetic cases make no clear difference here."
    if result.metric == "relative_mae":
        change = f"{abs(ours / theirs - 1):.0%} " if theirs else ""
        direction = "higher" if ours > theirs else "lower"
        return f"Trained on synthetic cases, the error is {change}{direction}."
    best = max(result.scores, key=result.mean)
    outcome = f"Balancing with synthetic cases {'helps' if ours > theirs else 'does harm'} here."
    return outcome if best == "synthetic" else f"{outcome} Best: {_TRAINING[best]}."


class UsefulnessView(View):
    title = "Usefulness"
    accepts = ("Usefulness",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        result: Usefulness = self.artifact
        metric, meaning = _METRICS[result.metric]
        names, three_decimals = [_TRAINING[name] for name in result.scores], "{:.3f}".format
        means, spreads = (
            list(map(figure, result.scores)) for figure in (result.mean, result.spread)
        )
        chart = BarChart(f"{metric}. {meaning}", three_decimals)
        chart.set_data(names, [Series(metric, np.array(means))])
        chart.setFixedHeight(150)
        table = Table(self.session, self.item.name, toolbar=False)
        cells = {"Trained with": names, metric: means, "Standard deviation": spreads}
        table.set_table(
            pa.table(cells), dict.fromkeys(list(cells)[1:], three_decimals), {metric: meaning}
        )
        runs = counted(len(result.scores["synthetic"]), "run")
        self.verdict = label(verdict(result), wrap=True)
        basis = label(f"{result.basis}, with gradient boosting, over {runs}.", "muted", wrap=True)
        heading = label(result.question, "heading", wrap=True)
        self.setLayout(
            column(heading, self.verdict, chart, (table, 1), basis, margin=14, spacing=12)
        )
