"""Figures per activity, resource and attribute, over time, and between people."""
