"""The Statistics view: a page for each question."""

from caseway_desktop.views.statistics.view import StatisticsView

__all__ = ["StatisticsView"]
