"""Petri nets from logs."""
