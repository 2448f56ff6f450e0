"""What the specialists have said in one episode, and which of their offers are still open."""

import re

from scrubgym.envs.datacentric.dataset import Dataset, RepairAction
from scrubgym.envs.datacentric.models import Recommendation
from scrubgym.envs.datacentric.specialists import consult
from scrubgym.envs.datacentric.specialists.analyst import Diagnosis, diagnose
from scrubgym.errors import Mistake
from scrubgym.wording import quote

_NUMBER = re.compile(r"#?([0-9]{1,6})(?![0-9]|[.,][0-9])")


class Stale(Mistake):
    """A number that is not that of an open recommendation."""


class OpenRecommendations:
    def __init__(self) -> None:
        self.asked: tuple[str, ...] = ()
        self.diagnosis = Diagnosis((), ())
        self._offers: dict[int, tuple[str, RepairAction]] = {}

    def diagnose(self, data: Dataset) -> str:
        self._consulted("analyst")
        faults, plan = self.diagnosis = diagnose(data)
        asks = ", then ".join(f"query_{specialist}" for specialist in plan)
        return f"found: {', '.join(faults) or 'nothing'}; plan: {asks or 'none'}"

    def query(self, specialist: str, argument: str, data: Dataset) -> str:
        """The recommendations in full. Empty if there are none."""
        aimed = specialist == "augmenter" and argument
        only = _class(argument, data.encoder.classes) if aimed else None
        self._consulted(specialist)
        if self.diagnosis.plan[:1] == (specialist,):
            self.diagnosis = self.diagnosis._replace(plan=self.diagnosis.plan[1:])
        self._offers = dict(enumerate(consult(specialist, data, only), 1))
        return "\n".join(
            f"{r.number}. {r.detail} ({r.rows} rows, impact {r.impact:+z.2f}, "
            f"confidence {r.confidence:.2f})"
            for r in self.open(data)
        )

    def open(self, data: Dataset) -> tuple[Recommendation, ...]:
        """Each is worked out anew for the table as it stands, and gone if it has nothing to do."""
        return tuple(
            Recommendation(
                number=number,
                cure=name,
                rows=len(finding.rows),
                impact=round(finding.impact, 2) + 0.0,
                confidence=round(finding.confidence, 2),
                detail=finding.reason,
            )
            for number, (name, repair) in self._offers.items()
            if (finding := data.finding(repair))
        )

    def take(self, verb: str, argument: str, data: Dataset) -> tuple[str, RepairAction]:
        """Closes the recommendation that the argument names."""
        if not (match := _NUMBER.match(argument)):
            raise Mistake(f"{verb} needs a recommendation's number; use: {verb} N")
        listed = [number for number, (_, repair) in self._offers.items() if data.finding(repair)]
        if (number := int(match[1])) not in listed:
            advice = f"open: {' '.join(map(str, listed))}" if listed else "query a specialist first"
            raise Stale(f"recommendation {number} is stale or unknown; {advice}")
        return self._offers.pop(number)

    def _consulted(self, specialist: str) -> None:
        self._offers = {}
        self.asked = (*(name for name in self.asked if name != specialist), specialist)


def _class(argument: str, classes: tuple[str, ...]) -> int:
    """By its name, or by the start of its name."""
    if (wanted := argument.strip("\"'[]")) in classes:
        return classes.index(wanted)
    found = [at for at, name in enumerate(classes) if name.lower().startswith(wanted.lower())]
    if len(found) != 1:
        raise Mistake(f"no class {quote(wanted)}; use one of {', '.join(map(quote, classes))}")
    return found[0]
