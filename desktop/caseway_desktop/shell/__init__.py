"""The window, its panels, jobs and theme."""
