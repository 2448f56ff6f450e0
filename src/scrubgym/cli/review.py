"""`scrubgym clean --review`: a question in the terminal for each open finding."""

from scrubgym.cleaner import Cleaning
from scrubgym.cli.outcome import finding_line
from scrubgym.detect import Finding
from scrubgym.table import Cell
from scrubgym.wording import listed
from scrubgym.workbench.parts import other_texts


def review(cleaning: Cleaning) -> None:
    """The end of the input stops the questions, and keeps the answers so far."""
    settled = cleaning.bench.decisions
    while findings := cleaning.findings:
        finding = findings[0]
        rows = listed(cleaning.document.row_numbers[finding.rows])
        print(f"\n{finding_line(cleaning, finding, shown=8)}\n  row {rows}; {len(findings)} open")
        choices = ["yes", "no", *["each value in turn"] * (len(finding.changes) > 1)]
        choices += ["undo"] * (cleaning.bench.decisions > settled)
        answer = _ask("Apply?", [*choices, "stop"])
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
    print()


def _by_value(cleaning: Cleaning, finding: Finding) -> None:
    """Applies the changes that get a yes, and rejects all others, listed or not."""
    wanted, refused, answer = set[Cell](), set[Cell](), ""
    for change in finding.changes:
        if answer != "s":
            answer = _ask(f"  {change}?", ["yes", "no", "spare the rest"])
        (wanted if answer == "y" else refused).add(change.old)
    if only := wanted - refused:
        cleaning.bench.apply(finding, other_texts(finding, cleaning.bench.table, only))
    else:
        cleaning.reject(finding)


def _ask(question: str, choices: list[str]) -> str:
    prompt = f"{question} {', '.join(f'[{choice[0]}]{choice[1:]}' for choice in choices)}: "
    try:
        while (answer := input(prompt).strip().lower()[:1]) not in [c[0] for c in choices]:
            pass
    except EOFError:
        return "s"
    return answer
