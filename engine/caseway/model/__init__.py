"""Immutable values: logs, nets, models and results. NumPy and Arrow are their only imports."""
