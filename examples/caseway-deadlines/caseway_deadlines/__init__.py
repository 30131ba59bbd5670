"""An example plug-in for Caseway: which cases miss a deadline, and at which step."""
