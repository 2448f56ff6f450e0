"""Cleaning a user's own file: the workbench with no truth beside it."""

from scrubgym.cleaner.api import clean
from scrubgym.cleaner.cleaning import Cleaning
from scrubgym.cleaner.problems import Problem, RulesBroken
from scrubgym.cleaner.recipe import Recipe

__all__ = ["Cleaning", "Problem", "Recipe", "RulesBroken", "clean"]
