"""Filters, process maps, variants, performance and data quality."""
