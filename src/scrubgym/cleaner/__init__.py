"""Cleaning a user's own file: the workbench with no truth beside it."""

from scrubgym.cleaner.cleaning import Cleaning, clean
from scrubgym.cleaner.problems import Problem, RulesBroken
from scrubgym.cleaner.recipe import Recipe

__all__ = ["Cleaning", "Problem", "Recipe", "RulesBroken", "clean"]
