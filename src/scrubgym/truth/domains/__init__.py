"""The domains, by name. Each is one declarative module here, or a plug-in."""

from scrubgym import plugins
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import Split
from scrubgym.truth.domain import Domain
from scrubgym.truth.domains import (
    books,
    clinic,
    deliveries,
    exports,
    fares,
    flights,
    orders,
    payroll,
    rentals,
    weather,
)

_TRAIN = {
    "clinic": clinic.DOMAIN,
    "deliveries": deliveries.DOMAIN,
    "exports": exports.DOMAIN,
    "fares": fares.DOMAIN,
    "flights": flights.DOMAIN,
    "orders": orders.DOMAIN,
    "payroll": payroll.DOMAIN,
    "weather": weather.DOMAIN,
}
_TEST_ONLY = {"books": books.DOMAIN, "rentals": rentals.DOMAIN}

BY_SPLIT: dict[Split, dict[str, Domain]] = {"train": _TRAIN, "test": _TRAIN | _TEST_ONLY}
"""What the built-in tasks draw from. A plug-in is used only where it is named."""


def find_domain(name: str) -> Domain:
    offered: dict[str, Domain] = plugins.load("domains") | BY_SPLIT["test"]
    if not isinstance(name, str) or name not in offered:
        raise ScrubgymError(f"unknown domain {name!r}; the domains are {', '.join(offered)}")
    return offered[name]
