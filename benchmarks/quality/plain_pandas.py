"""A step of `quality` as one would write it in pandas: the action, the reward, the observation.

It is vectorised, computes each statistic once a step, and touches only the columns that need it.
"""

from typing import Any

import pandas as pd

from scrubgym.table.scalars import to_records
from scrubgym.truth.instance import Task

_ISO = r"\d{4}-\d{2}-\d{2}"
_DATES = "last_review"


class PandasQuality:
    def __init__(self, task: Task) -> None:
        self.rules = task.rules.columns
        self.bounds = {n: (r.min, r.max) for n, r in self.rules.items() if r.min is not None}
        self.frame = pd.DataFrame(to_records(task.table))
        for name, column in task.table.columns.items():
            if column.tag == "date":
                self.frame[name] = pd.to_datetime(self.frame[name])
        self.quality = self._observe()[0]

    def step(self, action: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        before, last = self.frame.copy(deep=False), self.quality
        if action["action_type"] == "drop_duplicates":
            self.frame = self.frame.drop_duplicates()
        else:
            for name in [action["column"]] if action.get("column") else self.frame.columns:
                if (mended := self._mend(action["action_type"], name)) is not None:
                    self.frame[name] = mended
        self.quality, observation = self._observe()
        reward = self.quality - 0.05 * (self.quality <= last) - 0.02 * self.frame.equals(before)
        return reward, observation

    def _mend(self, verb: str, name: str) -> pd.Series | None:
        cells = self.frame[name]
        if verb == "fill_missing" and cells.hasnans:
            if name not in self.bounds:
                return cells.fillna(cells.mode()[0])
            values = pd.to_numeric(cells)
            return values.fillna(values.mean()).astype(cells.dtype)
        if verb == "fix_dtype" and self._mistyped(name, cells):
            return pd.to_numeric(cells) if name in self.bounds else pd.to_datetime(cells)
        if verb == "remove_outliers" and name in self.bounds:
            values = pd.to_numeric(cells)
            clipped = values.clip(*self.bounds[name])
            return None if clipped.equals(values) else clipped.astype(cells.dtype)
        if verb == "normalize_format" and name == _DATES:
            return pd.to_datetime(cells, format="mixed").dt.strftime("%Y-%m-%d")
        return None

    def _mistyped(self, name: str, cells: pd.Series) -> bool:
        return self.rules[name].type != "text" and cells.dtype == "str"

    def _observe(self) -> tuple[float, dict[str, Any]]:
        frame, stats, mistyped = self.frame, {}, 0
        repeats = int(frame.duplicated().sum())
        issues = [f"{repeats} duplicate rows"] if repeats else []
        for name, cells in frame.items():
            nulls, outliers, misdated = int(cells.isna().sum()), 0, 0
            if name in self.bounds:
                values, (low, high) = pd.to_numeric(cells), self.bounds[name]
                outliers = int(((values < low) | (values > high)).sum())
            if name == _DATES:
                misdated = int((~cells.str.fullmatch(_ISO)).sum())
            if self._mistyped(name, cells):
                mistyped += 1
                issues.append(f"{name}: wrong dtype")
            found = {"missing values": nulls, "outliers": outliers}
            found["dates in another format"] = misdated
            issues += [f"{name}: {count} {words}" for words, count in found.items() if count]
            stats[name] = {
                "dtype": str(cells.dtype),
                "null_count": nulls,
                "duplicate_count": len(cells) - nulls - cells.nunique(),
                "outlier_count": outliers,
            }
        quality = (
            0.30 * (1 - sum(column["null_count"] for column in stats.values()) / frame.size)
            + 0.25 * (1 - repeats / len(frame))
            + 0.25 * (1 - mistyped / len(stats))
            + 0.20 * (1 - sum(column["outlier_count"] for column in stats.values()) / frame.size)
        )
        preview = frame.head().to_dict("records")
        return quality, {"preview": preview, "column_stats": stats, "issues_remaining": issues}
