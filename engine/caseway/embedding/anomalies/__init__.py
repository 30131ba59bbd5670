"""Finding unusual cases without labels."""
