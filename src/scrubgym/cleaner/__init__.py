"""Cleaning a user's file."""
