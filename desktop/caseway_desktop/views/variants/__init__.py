"""A log's variants as strips of chevrons, their cases, and one case along time."""

from caseway_desktop.views.variants.view import VariantsView

__all__ = ["VariantsView"]
