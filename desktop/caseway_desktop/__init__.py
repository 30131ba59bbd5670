"""The Caseway window."""
