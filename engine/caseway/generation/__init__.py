"""Synthetic logs."""
