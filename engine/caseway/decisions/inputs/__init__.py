"""Where a log takes decisions, and what was known at that moment."""
