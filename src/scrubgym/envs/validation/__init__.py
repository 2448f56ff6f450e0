"""The `validation` environment."""
