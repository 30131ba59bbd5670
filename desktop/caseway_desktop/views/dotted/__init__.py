"""The dotted chart: a dot for every event."""

from caseway_desktop.views.dotted.view import DottedView

__all__ = ["DottedView"]
