"""The `datacentric` environment."""
