"""Choosing cases and events, and changing their names."""
