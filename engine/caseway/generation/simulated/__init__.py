"""The generators that discover a simulation model."""
