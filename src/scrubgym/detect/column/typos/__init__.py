"""Typos: rare values, words and shapes that are one slip from frequent ones."""

from scrubgym.detect.column.typos.context import typos

__all__ = ["typos"]
