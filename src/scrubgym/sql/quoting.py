"""How names and cells are written in SQL."""

import re
from collections.abc import Sequence

from scrubgym.table import Cell

KEY = "_row"
"""The column of `t` that holds each row's id."""

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# DuckDB's keywords that cannot stand bare as a column's name.
_RESERVED = frozenset(
    """
    all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by
    case cast check collate collation column concurrently constraint create cross default
    deferrable desc describe distinct do else end except false fetch for foreign freeze from full
    glob group having ilike in initially inner intersect into is isnull join lambda lateral
    leading left like limit natural not notnull null offset on only or order outer overlaps pivot
    pivot_longer pivot_wider placing positional primary qualify references returning right select
    semi show similar some summarize symmetric table tablesample then to trailing true union
    unique unpack unpivot using variadic verbose when where window with
    """.split()  # noqa: SIM905
)


def identifier(name: str) -> str:
    """The name as a statement must write it: bare where it can be, or else in double quotes."""
    if _PLAIN_NAME.fullmatch(name) and name.lower() not in _RESERVED:
        return name
    return quoted(name)


def quoted(name: str) -> str:
    """The name in double quotes, as the oracle always writes it.

    After a quote, a name splits into the same tokens as at the start of a line of the profile.
    After a space it does not, and a small model that imitates the oracle then miscopies it.
    """
    return '"' + name.replace('"', '""') + '"'


def literal(cell: Cell) -> str:
    """An expression for the cell, in which no character is invisible: `'a'||chr(160)||'b'`."""
    if cell is None:
        return "NULL"
    if cell.isprintable():
        return "'" + cell.replace("'", "''") + "'"
    parts, plain = [], ""
    for character in cell:
        if character.isprintable():
            plain += character
        else:
            parts += [literal(plain), f"chr({ord(character)})"]
            plain = ""
    return "||".join(part for part in (*parts, literal(plain)) if part != "''")


def sql_names(names: Sequence[str]) -> dict[str, str]:
    """By column, its name in `t`.

    That is its own name, unless DuckDB could not tell it from `_row` or from an earlier column,
    as it ignores case, or it is empty or holds a NUL. Such a column gets a suffix, from `_2` up.
    """
    in_use = {name.lower() for name in names}
    given, chosen = {KEY}, {}
    for name in names:
        alias = name
        if not name or "\0" in name or name.lower() in given:
            stem, number = name.replace("\0", "") or "column", 2
            while (alias := f"{stem}_{number}").lower() in in_use:
                number += 1
            in_use.add(alias.lower())
        given.add(alias.lower())
        chosen[name] = alias
    return chosen
