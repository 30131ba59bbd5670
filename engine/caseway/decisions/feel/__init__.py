"""The part of DMN's expression language that Caseway reads, runs and writes."""
