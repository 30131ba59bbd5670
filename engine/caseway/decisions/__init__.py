"""Decision mining and DMN evaluation."""
