"""The generators that learn with LSTMs. Only `networks` and `training` import torch."""
