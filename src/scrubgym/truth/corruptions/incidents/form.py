"""Incidents that the column's own form gives away, and that a function of the cell takes back."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from scrubgym.sql import literal, quoted
from scrubgym.table import Column
from scrubgym.table.column import Mask
from scrubgym.table.dates import Moment, write_date
from scrubgym.table.numbers import numbers, write_amount
from scrubgym.truth.corruptions.incidents.scope import (
    FEWEST_CELLS,
    Scope,
    is_evident,
    is_open,
    scopes,
    shuffled,
    some,
    strike,
)
from scrubgym.truth.corruptions.state import Corruption, Damage, InjectionState
from scrubgym.truth.instance import Incident
from scrubgym.truth.mining import split_day
from scrubgym.wording import quote

_UNITS = {
    r"price|cost|amount|fare|rent|pay|salary|revenue|fee": ("${}", "{} USD", "USD {}", "€{}"),
    r"percent|pct|share": ("{}%", "{} pct"),
    r"length|len\b|dist|elev|width|height": ("{} m", "{} ft", "{}m"),
    r"area": ("{} sq m", "{} sqft"),
    r"acre": ("{} ac", "{} acres"),
    r"lat|lon": ("{}°", "{} deg"),
    r"weight": ("{} kg", "{}lb"),
}
_SIGNED = re.compile(r"(?i)temp|chg|change|diff|delta|growth|balance|\bnet|anomal|profit")
"""The names of quantities that may well be negative, even where none is."""
_AFFIXES = ("'{}", "{};", "{}|", "#{}", "={}", "{}\\r", "{}<br>", "{}&nbsp;", "{}_x000D_", "{},")
_WRAPPERS = ('"{}"', "b'{}'", '="{}"', "['{}']", "<td>{}</td>", "Some({})", "({},)", "<b>{}</b>")
_ESCAPES = (
    (" ", "_"), (" ", "%20"), (" ", "+"), (" ", "  "), ("&", "&amp;"), ("'", "&#39;"), ("'", "\\'"),
    ("/", "%2F"), ("/", "\\/"), (",", "\\,"), (":", "%3A"), ("-", "–"), ("-", "_"),
)  # fmt: skip
_NULL_TOKENS = ("N/A", "n/a", "NULL", "#N/A", "\\N", "NaN", "<NA>", "(null)", "undefined", "nil")
_MOST_GARBLED = 12
_DAY_FORMS = {
    "%Y-%m-%d": "____-__-__",
    "%Y/%m/%d": "____/__/__",
    "%m/%d/%Y": "__/__/____",
    "%d.%m.%Y": "__.__.____",
    "%d-%b-%Y": "__-___-____",
}
"""Each with its pattern for LIKE. No two share one, so that a pattern has a single meaning."""


class FormChange(NamedTuple):
    """A way to change the cells of a column, and its inverse in Python and in SQL."""

    cause: str
    corrupt: Callable[[str], str]
    restore: Callable[[str], str]
    sql: str
    """What follows `SET column =`."""
    telling: Callable[[str], object] = bool
    """Which of the changed cells show, by themselves, what happened."""


_FormChanges = Callable[[InjectionState, str], Iterator[FormChange]]


def _inject(kind: str, changes: _FormChanges, state: InjectionState, _: int) -> Damage:
    for name in _open_columns(state):
        for change in some(state, changes(state, name)):
            if (damage := _apply(kind, state, name, change, scopes(state, name))).faults:
                return damage
    return Damage()


def _open_columns(state: InjectionState) -> list[str]:
    return shuffled(state, (name for name in state.table.names if is_open(state, name)))


def _apply(
    kind: str, state: InjectionState, name: str, change: FormChange, tried: Iterable[Scope]
) -> Damage:
    """Changes a scope, if the inverse restores each cell hit and spares all the others."""
    column = state.dirty[name]
    if any(change.restore(value) != value for value in column.values):
        return Damage()
    changed = column.map(change.corrupt)
    susceptible = changed.differs(column)
    if susceptible.sum() <= 2 * FEWEST_CELLS or changed.map(change.restore).differs(column).any():
        return Damage()
    for scope in tried:
        hits = scope.rows & susceptible
        shown = changed.take(hits & state.deliveries[0]).values
        signs = tuple(filter(change.telling, shown))
        if signs and _is_minority(state, name, hits, susceptible):
            description = f"{scope.wording}, {name} {change.cause}."
            incident = _incident(kind, name, description, change.sql, signs)
            return strike(state, incident, hits, {name: changed.take(hits)})
    return Damage()


def _is_minority(state: InjectionState, name: str, hits: Mask, susceptible: Mask) -> bool:
    """Whether the cells that keep the column's own form clearly outnumber those that do not."""
    shown, faulty = state.deliveries[0], hits | state.faulty(name)
    intact = (susceptible & shown & ~faulty).sum()
    return is_evident(state, hits) and bool(intact >= 1.25 * (susceptible & shown & faulty).sum())


def _incident(kind: str, name: str, description: str, sql: str, signs: tuple[str, ...]) -> Incident:
    column = quoted(name)
    if kind == "lost_zeros":
        shape = f"length({column})"
    elif kind == "mojibake":
        shape = f"regexp_extract_all({column}, '[^ -~]+')"
    elif kind == "date_format":
        shape = f"regexp_replace({column}, '[0-9]', '9', 'g')"
    elif kind == "case":
        shape = f"({column} = upper({column}), {column} = lower({column}))"
    else:
        shape = f"regexp_replace({column}, '[A-Za-z0-9]', '', 'g')"
    evidence = f"SELECT count(*), min({column}), max({column}) FROM t GROUP BY {shape}"
    evidence += " ORDER BY 1 DESC, 2 LIMIT 20"
    repair = f"UPDATE t SET {column} = {sql}"
    # A sign shows in the column's form, but it is part of the value: `abs` may write `33.0`.
    return Incident(kind, (name,), description, evidence, repair, signs, of_form=kind != "sign")


def _replacing(
    name: str, cause: str, corrupt: Callable[[str], str], fixes: Mapping[str, str]
) -> FormChange:
    """A change that is taken back by replacing each of some texts with another."""

    def restore(text: str) -> str:
        for wrong, right in fixes.items():
            text = text.replace(wrong, right)
        return text

    sql = quoted(name)
    for wrong, right in fixes.items():
        sql = f"replace({sql}, {literal(wrong)}, {literal(right)})"
    return FormChange(cause, corrupt, restore, sql)


def _framing(name: str, template: str) -> FormChange:
    before, _, after = template.rpartition("{}")
    cause = f"was written as {quote(f'{before}…{after}')}"
    fixes = dict.fromkeys(filter(None, (before, after)), "")
    return _replacing(name, cause, lambda text: before + text + after, fixes)


def _affix(state: InjectionState, name: str) -> Iterator[FormChange]:
    """A unit, a field's label or a stray mark of an export, before or after the value."""
    templates = [
        *state.rng.sample(_AFFIXES, 3),
        state.rng.choice((f"{name}={{}}", f"{name}: {{}}")),
    ]
    if name in state.mined.quantities:
        for words, units in _UNITS.items():
            if re.search(words, name.lower()):
                templates += units
    elif "".join(state.table[name].values).isdigit():
        templates += ["{}.0", "ID-{}", "No. {}"]
    return (_framing(name, template) for template in templates)


def _wrapping(_: InjectionState, name: str) -> Iterator[FormChange]:
    return (_framing(name, template) for template in _WRAPPERS)


def _padding(state: InjectionState, name: str) -> Iterator[FormChange]:
    pad = state.rng.choice((" {}", "{} ", "{}  ", " {} ")).format
    yield FormChange("was padded", pad, lambda text: text.strip(" "), f"trim({quoted(name)})")


def _escaping(state: InjectionState, name: str) -> Iterator[FormChange]:
    """One character is written as another, as a URL, a web page or a word processor would."""
    text = "".join(state.table[name].values)
    for right, wrong in _ESCAPES:
        if right in text and name not in state.mined.quantities:
            yield _substituting(name, f"has {quote(wrong)} for {quote(right)}", right, wrong)


def _substituting(name: str, cause: str, right: str, wrong: str) -> FormChange:
    return _replacing(name, cause, lambda text: text.replace(right, wrong), {wrong: right})


def _case(state: InjectionState, name: str) -> Iterator[FormChange]:
    text, column = "".join(state.table[name].values), quoted(name)
    if text.isascii() and text.isupper():
        yield FormChange("was put in lower case", str.lower, str.upper, f"upper({column})")
        yield FormChange("was put in title case", str.title, str.upper, f"upper({column})")
    elif text.isascii() and text.islower():
        yield FormChange("was put in upper case", str.upper, str.lower, f"lower({column})")


def mojibake(state: InjectionState, _: int) -> Damage:
    """Garbles only the characters that the agent sees garbled, so it can mend the hidden rows."""
    for name in _open_columns(state):
        column = state.dirty[name]
        for scope in () if "".join(column.values).isascii() else scopes(state, name):
            shown = "".join(column.take(scope.rows & state.deliveries[0]).values)
            characters = sorted(character for character in set(shown) if not character.isascii())
            if len(characters) <= _MOST_GARBLED:
                damage = _apply("mojibake", state, name, _garbling(name, characters), [scope])
                if damage.faults:
                    return damage
    return Damage()


def _garbling(name: str, characters: Iterable[str]) -> FormChange:
    garbled = {}
    for character in characters:
        with suppress(UnicodeError):
            garbled[character] = character.encode().decode("cp1252")
    table = str.maketrans(garbled)
    fixes = {wrong: right for right, wrong in garbled.items()}
    cause = "was decoded as Windows-1252 and not as UTF-8"
    return _replacing(name, cause, lambda text: text.translate(table), fixes)


def _decimal_mark(state: InjectionState, name: str) -> Iterator[FormChange]:
    if name in state.mined.quantities:
        change = _substituting(name, "was written with a decimal comma", ".", ",")
        yield change._replace(telling=re.compile(r",(?![0-9]{3}\b)").search)


def _thousands(state: InjectionState, name: str) -> Iterator[FormChange]:
    if name in state.mined.quantities:
        mark = state.rng.choice(",,, '")
        group = partial(write_amount, decimal=".", thousands=mark)
        change = _replacing(name, "was written with its thousands grouped", group, {mark: ""})
        # Among decimals, `1,250` could as well be one and a quarter.
        if "." in "".join(state.table[name].values):
            change = change._replace(telling=lambda text: "." in text or text.count(mark) > 1)
        yield change


def _sign(state: InjectionState, name: str) -> Iterator[FormChange]:
    if name not in state.mined.quantities or _SIGNED.search(name):
        return
    column, values = quoted(name), numbers(state.table[name])
    if not (values < 0).any():
        negate = partial(re.sub, r"^(?=[0-9.]*[1-9])", "-")
        yield _replacing(name, "was negated", negate, {"-": ""})
    elif not (values >= 0).any():
        sql = f"'-' || {column} WHERE {column} NOT LIKE '-%'"
        yield FormChange(
            "lost its minus", lambda t: t[1:], lambda t: "-" + t.removeprefix("-"), sql
        )


def _lost_zeros(state: InjectionState, name: str) -> Iterator[FormChange]:
    values = state.dirty[name].values
    width = len(values[0]) if values else 0
    if width > 1 and all(len(value) == width and value.isdigit() for value in values):
        yield FormChange(
            "lost its leading zeros",
            lambda text: text.lstrip("0") or "0",
            lambda text: text.zfill(width),
            f"lpad({quoted(name)}, {width}, '0')",
        )


def _date_format(state: InjectionState, name: str) -> Iterator[FormChange]:
    if own := state.mined.dates.get(name):
        has_times = any(":" in value for value in state.table[name].values)
        for other in _DAY_FORMS:
            if other != own:
                yield _reformatting(name, own, other, has_times)


def _reformatting(name: str, own: str, other: str, has_times: bool) -> FormChange:
    def convert(source: str, target: str, text: str) -> str:
        found = split_day(text, source)
        return write_date(Moment(found[0]), target) + found[1] if found else text

    def restore(text: str) -> str:
        if not matches(text):
            return text
        # SQL fails on a text that fits the pattern and is no such day, and so must the check.
        return convert(other, own, text) if split_day(text, other) else ""

    def tells_day_from_month(text: str) -> bool:
        found = split_day(text, other)
        return bool(found and (found[0].day > 12 or "%b" in other or other.startswith("%Y")))

    column, pattern = quoted(name), _DAY_FORMS[other]
    matches = re.compile(re.escape(pattern).replace("_", ".") + ("" if has_times else "$")).match
    if has_times:
        day = f"strptime(left({column}, {len(pattern)}), '{other}')"
        sql = f"strftime({day}, '{own}') || substr({column}, {len(pattern) + 1})"
        sql += f" WHERE {column} LIKE '{pattern}%'"
    else:
        sql = f"strftime(strptime({column}, '{other}'), '{own}') WHERE {column} LIKE '{pattern}'"
    corrupt = partial(convert, own, other)
    return FormChange(f"was written as {other}", corrupt, restore, sql, tells_day_from_month)


def null_token(state: InjectionState, _: int) -> Damage:
    """A token in place of null. The task says that missing is null, so none need stay so."""
    for name in shuffled(state, state.table.names):
        column, token = state.dirty[name], state.rng.choice(_NULL_TOKENS)
        if not (is_open(state, name) and column.values and column.nulls.sum() >= FEWEST_CELLS):
            continue
        if name in state.mined.quantities and not (numbers(state.table[name]) < 0).any():
            token = state.rng.choice((token, token, "-999", "-9999"))
        for scope in scopes(state, name) if token not in column.index else ():
            if is_evident(state, hits := scope.rows & column.nulls):
                description = f"{scope.wording}, a missing {name} was written as {quote(token)}."
                sql = f"NULL WHERE {quoted(name)} = {literal(token)}"
                incident = _incident("null_token", name, description, sql, (token,))
                tokens = Column((token,), np.zeros(hits.sum(), dtype=np.int32))
                return strike(state, incident, hits, {name: tokens})
    return Damage()


_CHANGES: dict[str, _FormChanges] = {
    "affix": _affix,
    "wrapping": _wrapping,
    "padding": _padding,
    "escaping": _escaping,
    "case": _case,
    "decimal_mark": _decimal_mark,
    "thousands": _thousands,
    "sign": _sign,
    "lost_zeros": _lost_zeros,
    "date_format": _date_format,
}
KINDS: dict[str, Corruption] = {
    **{kind: partial(_inject, kind, changes) for kind, changes in _CHANGES.items()},
    "mojibake": mojibake,
    "null_token": null_token,
}
