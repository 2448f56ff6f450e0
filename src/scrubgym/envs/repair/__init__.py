"""The `repair` environment."""
