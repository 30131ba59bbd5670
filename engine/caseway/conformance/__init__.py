"""Logs checked against nets."""
