"""`scrubgym clean --review`: a question for each change of a model, and each open finding."""

from contextlib import suppress

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.bench import Dependent
from scrubgym.cleaner.changes import row_numbers
from scrubgym.cleaner.preview import DistinctChange
from scrubgym.cli.outcome import change_line, describe, say
from scrubgym.detect import Finding
from scrubgym.errors import ScrubgymError
from scrubgym.table import Cell
from scrubgym.wording import listed, printable
from scrubgym.workbench.parts import other_texts


def review(cleaning: Cleaning) -> None:
    """The end of the input stops the questions, and keeps the answers so far."""
    if _review_model(cleaning):
        _review_findings(cleaning)
    print()


def _review_model(cleaning: Cleaning) -> bool:
    """Keeps only the changes that get a yes. Returns whether the user wants to go on."""
    answer = ""
    unwanted: list[int] = []
    for decision in cleaning.decisions:
        if not (decision.applied and decision.applied.origin.by_model):
            continue
        if answer != "s":
            say("", describe(cleaning, decision.applied, shown=8))
            say(
                *(
                    f"  {line}"
                    for line in cleaning.preview(decision.applied).statements.splitlines()
                )
            )
            answer = _ask("Keep?", ["yes", "no", "stop, and drop the rest"])
        if answer != "y":
            unwanted.append(decision.id)
    for decision_id in reversed(unwanted):
        _take_back(cleaning, decision_id)
    return answer != "s"


def _take_back(cleaning: Cleaning, decision_id: int) -> None:
    """Takes back a decision, and those that cannot be made without it.

    If it was the accepting of a finding, that finding is rejected, so as not to be asked again.
    """
    [decision] = (d for d in cleaning.bench.history if d.id == decision_id)
    while True:
        try:
            cleaning.take_back(decision_id)
            break
        except Dependent as error:
            _take_back(cleaning, error.decision_id)
            cleaning.note("a change was dropped because it rested on one that you turned down")
    if decision.applied and decision.applied.finding:
        with suppress(ScrubgymError):
            cleaning.reject(cleaning.finding(cleaning.identity(decision.applied.finding)))


def _review_findings(cleaning: Cleaning) -> None:
    settled = cleaning.bench.decisions
    while findings := cleaning.findings:
        finding = findings[0]
        rows = listed(row_numbers(cleaning.document, finding.rows))
        say("", describe(cleaning, finding, shown=8), f"  row {rows}; {len(findings)} open")
        choices = ["yes", "no"]
        if len(finding.changes) > 1:
            choices.append("each value in turn")
        if cleaning.bench.decisions > settled:
            choices.append("undo")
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


def _by_value(cleaning: Cleaning, finding: Finding) -> None:
    """Applies the changes that get a yes, and rejects all others, listed or not."""
    wanted, refused, answer = set[Cell](), set[Cell](), ""
    for change in finding.changes:
        if answer != "s":
            line = change_line(DistinctChange("", *change, rows=""))
            answer = _ask(f"  {line}?", ["yes", "no", "spare the rest"])
        (wanted if answer == "y" else refused).add(change.old)
    if only := wanted - refused:
        cleaning.bench.apply(finding, other_texts(finding, cleaning.bench.table, only))
    else:
        cleaning.reject(finding)


def _ask(question: str, choices: list[str]) -> str:
    prompt = f"{question} {', '.join(f'[{choice[0]}]{choice[1:]}' for choice in choices)}: "
    letters = [choice[0] for choice in choices]
    try:
        while (answer := input(printable(prompt)).strip().lower()[:1]) not in letters:
            pass
    except EOFError:
        return "s"
    return answer
