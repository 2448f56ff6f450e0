"""The `quality` environment."""
