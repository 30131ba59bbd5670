"""A decision model: its diagram, each decision's logic, and the rows that follow or break it."""

from caseway_desktop.views.decisions.view import DecisionView, ViolationsView

__all__ = ["DecisionView", "ViolationsView"]
