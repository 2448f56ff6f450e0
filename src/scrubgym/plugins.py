"""Additions from other packages, declared as entry points in the groups `scrubgym.<group>`."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

Group = Literal["environments", "domains", "corruptions", "detectors", "ops"]


@cache
def load(group: Group) -> dict[str, Any]:
    """The group's objects by name, in an order that does not depend on the installation."""
    points = sorted(entry_points(group=f"scrubgym.{group}"), key=lambda point: point.name)
    return {point.name: point.load() for point in points}
