"""Generators, corruptions, real pairs and graders: all that an agent must not see."""
