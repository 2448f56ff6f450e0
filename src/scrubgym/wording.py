"""How cells, counts and lists are written in observations and messages."""

import json
import re
from collections.abc import Collection
from itertools import islice

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(cell: str | None, limit: int = 40) -> str:
    """Quoted, on one line, and cut if long."""
    return "null" if cell is None else json.dumps(cut(cell, limit), ensure_ascii=False)


def contrast(old: str | None, new: str | None, limit: int = 40) -> tuple[str, str]:
    """Both cells quoted. Long ones are cut around the place where they begin to differ."""
    if old and new and max(len(old), len(new)) > limit:
        pairs = enumerate(zip(old, new, strict=False))
        shared = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
        start = min(shared - limit // 3, max(len(old), len(new)) - limit + 1)
        if start > 1:
            old, new = f"…{old[start:]}", f"…{new[start:]}"
    return quote(old, limit), quote(new, limit)


def printable(text: str) -> str:
    """One line that is safe on a terminal: each control character is written as its escape."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def counted(count: int, noun: str, form: str = "") -> str:
    """Such as `1 row` and `2 rows`. `form` is the format of the number."""
    return f"{count:{form}} {noun}{'s' * (count != 1)}"


def listed(items: Collection[object], shown: int = 5) -> str:
    """Such as `4, 9, 12 and 30 more`."""
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, islice(items, shown))) + more
