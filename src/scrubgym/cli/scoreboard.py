"""An evaluation's summary as tables."""

from collections.abc import Mapping, Sequence
from typing import Literal

from scrubgym.cli.display import print_records
from scrubgym.runs.statistics import Interval
from scrubgym.runs.summary import Estimate, Row

_PAIR_FIGURES = {"precision": ".3f", "recall": ".3f", "f1": ".3f"}


def print_rows(rows: Sequence[Row], samples: int = 1) -> None:
    """Agents are compared by `outcome`. The return of another reward stands beside it."""
    records = []
    for above, row in zip([None, *rows], rows, strict=False):
        figures = row.model_extra or {}
        record = {
            "task": row.task,
            "agent": row.agent,
            "n": str(row.episodes),
            "success": _range(row.success_rate, row.success_interval),
            f"pass@{samples}": _number(row.pass_at.get(samples), ".0%") if samples > 1 else "",
            "outcome": _spread(figures.get("outcome"), row.outcome_interval, ".3f"),
            "vs. above": "",
            "classic": "",
            "steps": _number(row.mean_steps, ".1f"),
            **{name: _number(figures.get(name), form) for name, form in _PAIR_FIGURES.items()},
            "damaged": _number(figures.get("damaged"), ".0f" if "f1" in figures else ".1f"),
        }
        if above and above.task == row.task and (gain := row.versus.get(above.agent)):
            record["vs. above"] = _spread(gain.outcome, gain.outcome_interval, "+.3f")
        if row.reward != "outcome":
            record[row.reward] = _spread(row.mean_return, row.return_interval, ".3f")
        records.append(record)
    print_records(records)


def print_breakdown(rows: Sequence[Row], by: Literal["kind", "table"]) -> None:
    """A line for each task and kind of incident, or table, with a column for each agent."""
    lines: dict[tuple[str, str], dict[str, str]] = {}
    for row in rows:
        estimates: Mapping[str, Estimate] = getattr(row, f"by_{by}")
        for name, estimate in estimates.items():
            head = {"task": row.task, by: name, "seeds": str(estimate.seeds)}
            line = lines.setdefault((row.task, name), head)
            line[row.agent] = _spread(estimate.mean, estimate.interval, ".2f")
    if not lines:
        print(f"\nThese tasks give no figures by {by}.")
        return
    print(f"\n{'Share of cells restored' if by == 'kind' else 'Outcome'}, by {by}:\n")
    print_records(list(lines.values()))


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _range(rate: float | None, interval: Interval | None) -> str:
    return f"{rate:.0%} ({100 * interval[0]:.0f}-{100 * interval[1]:.0f})" if interval else ""


def _spread(mean: float | None, interval: Interval | None, form: str) -> str:
    if interval is None:
        return _number(mean, form)
    return f"{_number(mean, form)} ±{(interval[1] - interval[0]) / 2:{form.lstrip('+')}}"
