"""`scrubgym clean --review`: a question in the terminal for each open finding."""

from typing import TYPE_CHECKING

from scrubgym.cli.cleaning import finding_line
from scrubgym.files.document import listed

if TYPE_CHECKING:
    from scrubgym.cleaner import Cleaning
    from scrubgym.detect import Finding


def review(cleaning: "Cleaning") -> None:
    """The end of the input stops the questions, and keeps the answers so far."""
    decisions = 0
    while findings := cleaning.findings:
        finding = findings[0]
        rows = listed(cleaning.document.places[finding.rows])
        print(f"\n{finding_line(cleaning, finding, shown=8)}\n  row {rows}; {len(findings)} open")
        choices = ["yes", "no", *["each value in turn"] * (len(finding.changes) > 1)]
        answer = _ask("Apply?", [*choices, *["undo"] * (decisions > 0), "stop"])
        if answer == "s":
            break
        if answer == "u":
            cleaning.undo()
        elif answer == "n":
            cleaning.reject(finding)
        elif answer == "y":
            cleaning.accept(finding)
        else:
            _by_value(cleaning, finding)
        decisions += -1 if answer == "u" else 1
    print()


def _by_value(cleaning: "Cleaning", finding: "Finding") -> None:
    """Applies the changes that get a yes, and rejects the others."""
    spared, answer = [], ""
    for change in finding.changes:
        if answer != "s":
            answer = _ask(f"  {change}?", ["yes", "no", "spare the rest"])
        if answer != "y":
            spared.append(change.old)
    if set(spared) == {change.old for change in finding.changes}:
        cleaning.reject(finding)
    else:
        cleaning.bench.apply(finding, spared)


def _ask(question: str, choices: list[str]) -> str:
    prompt = f"{question} {', '.join(f'[{choice[0]}]{choice[1:]}' for choice in choices)}: "
    try:
        while (answer := input(prompt).strip().lower()[:1]) not in [c[0] for c in choices]:
            pass
    except EOFError:
        return "s"
    return answer
