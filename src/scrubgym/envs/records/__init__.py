"""The `records` environment."""
