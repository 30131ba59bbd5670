"""Artifacts, where they came from, and what is selected in them."""
