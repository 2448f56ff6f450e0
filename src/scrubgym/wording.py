"""How cells, counts and lists are written in observations and messages."""

import json
from collections.abc import Collection
from itertools import islice


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(cell: str | None, limit: int = 40) -> str:
    """Quoted, on one line, and cut if long."""
    return "null" if cell is None else json.dumps(cut(cell, limit), ensure_ascii=False)


def counted(count: int, noun: str, form: str = "") -> str:
    """Such as `1 row` and `2 rows`. `form` is the format of the number."""
    return f"{count:{form}} {noun}{'s' * (count != 1)}"


def listed(items: Collection[object], shown: int = 5) -> str:
    """Such as `4, 9, 12 and 30 more`."""
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, islice(items, shown))) + more
