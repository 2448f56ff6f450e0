"""The two kinds of expected failure: a caller's and an agent's."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ScrubgymError(Exception):
    """A caller's mistake or bad input. The message is one line, fit to show to a person."""


class Mistake(ScrubgymError):
    """An action that cannot be carried out. An environment turns it into an observation."""


def missing_extra(extra: str, purpose: str) -> ScrubgymError:
    """The error for an optional library that is not installed."""
    return ScrubgymError(
        f"{purpose} needs the '{extra}' extra: in the checkout, run pip install \".[{extra}]\""
    )


def explain(error: "ValidationError") -> str:
    """The first few faults of a failed validation on one line, each with the field at fault."""
    faults = [(".".join(map(str, fault["loc"]))[:60], fault["msg"]) for fault in error.errors()[:3]]
    return "; ".join(f"{place}: {message}" if place else message for place, message in faults)


def invalid(error: "ValidationError") -> ScrubgymError:
    """The error for a caller's settings that failed their validation."""
    return ScrubgymError(explain(error).replace("Value error, ", ""))
