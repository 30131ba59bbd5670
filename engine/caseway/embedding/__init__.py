"""Vectors for nets and traces, and what is learned from them."""
