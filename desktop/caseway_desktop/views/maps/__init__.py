"""The process map and the difference map."""

from caseway_desktop.views.maps.difference import DifferenceView
from caseway_desktop.views.maps.process import MapView

__all__ = ["DifferenceView", "MapView"]
