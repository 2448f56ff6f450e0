"""An evaluation's summary as a table."""

from collections.abc import Sequence

from scrubgym.cli.display import print_records
from scrubgym.runs.summary import Row

_PAIR_FIGURES = {"precision": ".3f", "recall": ".3f", "f1": ".3f", "damaged": ".0f"}


def print_rows(rows: Sequence[Row], samples: int = 1) -> None:
    cells = []
    for above, row in zip([None, *rows], rows, strict=False):
        gain = row.versus.get(above.agent) if above and above.task == row.task else None
        figures = row.model_extra or {}
        cells.append(
            {
                "task": row.task,
                "agent": row.agent,
                "n": str(row.episodes),
                "success": _range(row.success_rate, row.success_interval),
                f"pass@{samples}": _number(row.pass_at.get(samples), ".0%") * (samples > 1),
                "return": _spread(row.mean_return, row.return_interval, ".3f"),
                "vs. above": _spread(gain.mean_return, gain.return_interval, "+.3f")
                if gain
                else "",
                "outcome": _number(figures.get("outcome"), ".3f") * (row.reward != "outcome"),
                "steps": _number(row.mean_steps, ".1f"),
                **{name: _number(figures.get(name), form) for name, form in _PAIR_FIGURES.items()},
            }
        )
    print_records(cells)


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _range(rate: float | None, interval: tuple[float, float] | None) -> str:
    return f"{rate:.0%} ({100 * interval[0]:.0f}-{100 * interval[1]:.0f})" if interval else ""


def _spread(mean: float | None, interval: tuple[float, float] | None, form: str) -> str:
    return _number(mean, form) + (f" ±{(interval[1] - interval[0]) / 2:.3f}" if interval else "")
