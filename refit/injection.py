"""Errors injected into clean tables, of other kinds and at other rates than the corpus's pairs."""

import html
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from random import Random
from typing import NamedTuple

import numpy as np

from scrubgym.detect.lexicon import WORD, corrections, family_size, is_word
from scrubgym.detect.profile import profile
from scrubgym.table import Cell, Table
from scrubgym.table.dates import read_date, write_date
from scrubgym.table.numbers import plain_number, scaled, write_amount

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "1234567890")
_DATE_FORMS = ("%Y-%m-%d", "%d.%m.%y", "%m/%d/%y", "%d/%m/%Y", "%m/%d/%Y", "%-d %b %Y")
_BOOLEANS = {"Yes": ("Y", "TRUE", "1"), "No": ("N", "false", "0")}


class Site(NamedTuple):
    """Where an error falls. `habit` is the same for a whole column, as one typist's ways are."""

    rng: Random
    habit: float
    column: list[Cell]
    table: dict[str, list[Cell]]

    def usual(self, *options):
        """The option that this column's errors take."""
        return options[int(self.habit * len(options))]


Fault = Callable[[str, Site], Cell]


def mistyped(text, site):
    rng = site.rng
    letters = [at for at, character in enumerate(text) if character.isalpha()]
    at = rng.choice(letters or range(len(text)))
    here = text[at]
    keys = next((row for row in _KEY_ROWS if here.lower() in row), string.ascii_lowercase)
    near = keys[abs(keys.find(here.lower()) + rng.choice((-1, 1))) % len(keys)]
    near = near.upper() if here.isupper() else near
    if rng.random() < 0.25:
        return text[:at] + text[at + 1 : at + 2] + here + text[at + 2 :]
    return text[:at] + rng.choice(("", "", here * 2, near, here + near)) + text[at + 1 :]


def misspelt(text, site):
    """As people misspell: one ordinary word, with a letter lost, doubled, moved or misheard."""
    words = [w for w in WORD.findall(text) if len(w) > 4 and is_word(w)]
    if not (words := [w for w in words if family_size(w.lower()) > 1]):
        return text
    old = site.rng.choices(words, [len(w) ** 2 for w in words])[0]
    at = site.rng.randrange(1, len(old))
    here = old[at]
    vowel = site.rng.choice("aeio" if here.islower() else "AEIO")
    edits = ("", "", "", here * 2, *[vowel] * 3 * (here.lower() in "aeiou"))
    swapped = old[:at] + old[at + 1 : at + 2] + here + old[at + 2 :]
    new = site.rng.choice([swapped, swapped, *(old[:at] + e + old[at + 1 :] for e in edits)])
    return text if is_word(new) else text.replace(old, new, 1)


def noisy(text, site):
    at, letter = site.rng.randrange(len(text)), site.rng.choice(string.ascii_lowercase)
    swapped = text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]
    edits = (letter + text[at], "", letter)
    return site.rng.choice([swapped, *(text[:at] + edit + text[at + 1 :] for edit in edits)])


def host_mistyped(text, site):
    at = text.index("@") + site.rng.randint(2, 3)
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def misread(text, site):
    old, new = site.usual("0O", "0O", "1l", "l1", "o0", "e\ufffd")
    places = [match.start() for match in re.finditer(old, text)]
    at = site.rng.choice(places) if places else None
    return text if at is None else text[:at] + new + text[at + 1 :]


def letter_for_digit(text, site):
    return re.sub("0(?=[0-9])" if site.habit < 0.7 else "(?<=[0-9])0", "O", text, count=1)


def broken_key(text, site):
    return text.replace(site.rng.choice(text), site.usual(*"xq#_"))


def garbled(text, site):
    shuffled = "".join(site.rng.sample(text, len(text)))
    twice = noisy(noisy(text, site) or text, site)
    return site.usual(text[::-1], text[::-1], shuffled, twice, text[: len(text) // 2 + 1])


def recased(text, site):
    return site.rng.choice((text.upper(), text.lower(), text.title()))


def repunctuated(text, site):
    if len(digits := re.findall("[0-9]+", text)) > 2 and not WORD.search(text):
        return site.rng.choice(("", ".", "-")).join(digits)
    return re.sub("[ -]", site.rng.choice(("", "-", " ", ". ", "_")), text, count=1)


def unaccented(text, site):
    return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()


def marked(text, site):
    return site.usual("{}***", "{}-*", "{}##", "{}**", "{};", "{}_", "{}.", "{},", "{}|").format(
        text
    )


def escaped(text, site):
    return site.usual(html.escape(text), html.escape(text), text.replace("'", "''"))


def other_boolean(text, site):
    return site.rng.choice(_BOOLEANS.get(text, (text,)))


def lost(text, site):
    return None


def hidden(text, site):
    return site.usual("-", "?", "--", "missing", "Unknown", "NA", ".", "none", "TBD")


def from_another_row(text, site):
    return site.rng.choice(site.column) or text


def from_another_column(text, site):
    return site.rng.choice(site.usual(*site.table.values())) or text


def dressed(text, site):
    """The number in another notation."""
    if plain_number(text) is None:
        bare = re.sub("[$,%]| kg", "", text)
        grams = f"{scaled(bare, 1000)} g" if text.endswith(" kg") and plain_number(bare) else bare
        return site.usual(bare, grams, grams, f"{bare} USD" if "$" in text else text)
    if text[0] == "0" and text.isdigit():
        return text.lstrip("0") or text
    if text[0] == "-":
        return f"({text[1:]})"
    if 0 < float(text) < 1:
        return f"{scaled(text, 100)}%"
    return site.usual("${}", "{} kg", "{} oz.", "{}km", "€{}").format(write_amount(text, ".", ","))


def rescaled(text, site):
    factor = site.usual(1000, 100, 0.001, 0.001)
    return scaled(text, factor) if plain_number(text) else text


def point_moved(text, site):
    if not plain_number(text):
        return text
    return f"{Decimal(text) * Decimal(site.usual('10', '100')):.{len(text.partition('.')[2])}f}"


def absurd(text, site):
    if not plain_number(text):
        return text
    factor = site.usual(-1, site.rng.uniform(5, 60), site.rng.uniform(500, 9000))
    return f"{Decimal(text) * Decimal(factor):.{len(text.partition('.')[2])}f}"


def sentinel(text, site):
    if plain_number(text) is None and text:
        return site.usual("0000-00-00", "1900-01-01")
    return site.usual("-999", "-9999", "-99", "99999")


def redated(text, site):
    """The date in another form, with its weekday, or as a serial number."""
    if not (moment := read_date(text, "month_first")):
        return text
    if not moment.day:
        return site.rng.choice((f"Fri {text}", write_date(moment, "%H:%M")))
    serial = str((moment.day - date(1899, 12, 30)).days)
    forms = [write_date(moment, form) for form in _DATE_FORMS]
    return text if moment.clock else site.usual(*forms, serial, f"{moment.day:%a}, {text}")


TELLING: dict[str, tuple[Fault, ...]] = {
    "text": (
        *(mistyped, mistyped, mistyped, mistyped, noisy, misread, misread, garbled, recased),
        *(repunctuated, marked, escaped, hidden, from_another_column),
    ),
    "number": (dressed, dressed, rescaled, absurd, sentinel, hidden, marked, misread, noisy),
    "date": (redated, redated, redated, noisy, hidden, marked),
}
"""By what a column holds, the errors that can show as such in a table that is otherwise tidy."""
PLAUSIBLE: tuple[Fault, ...] = (from_another_row, from_another_row, lost, broken_key)
SPECIFIC: dict[tuple[str, str], tuple[Fault, ...]] = {
    ("contacts", "name"): (recased, mistyped),
    ("contacts", "email"): (mistyped, mistyped, host_mistyped),
    ("contacts", "born"): (redated, noisy),
    ("contacts", "state"): (recased, marked),
    ("contacts", "street"): (mistyped, noisy, repunctuated),
    ("contacts", "zip"): (dressed,),
    ("contacts", "phone"): (repunctuated,),
    ("contacts", "member"): (other_boolean,),
    ("goods", "sku"): (misread, repunctuated, mistyped),
    ("goods", "ref"): (misread, misread, marked),
    ("goods", "title"): (escaped, mistyped),
    ("goods", "range"): (mistyped, marked, garbled, broken_key),
    ("goods", "aisle"): (mistyped, mistyped, recased, repunctuated, hidden, broken_key, escaped),
    ("goods", "note"): (mistyped, misspelt),
    ("goods", "town"): (unaccented, mistyped),
    ("entities", "label"): (mistyped, mistyped, hidden),
    ("goods", "weight"): (dressed,),
    ("goods", "share"): (dressed,),
    ("goods", "markup"): (dressed,),
    ("goods", "length"): (dressed, rescaled, sentinel),
    ("goods", "opens"): (redated,),
    ("accounts", "day"): (redated, hidden, sentinel),
    ("accounts", "debit"): (hidden, absurd),
}
"""For invented columns of kinds that the corpus has few of, the errors that they are prone to."""
CHECKED: dict[str, tuple[Fault, ...]] = {
    "orders": (lost, lost, rescaled, point_moved),
    "stock": (lost, hidden),
    "lookups": (lost, lost, hidden),
    "aliases": (from_another_row, from_another_row),
    "bands": (lost, hidden),
    "entities": (lost, lost, from_another_row, from_another_row, hidden),
    "addresses": (lost, from_another_row),
    "tariffs": (lost, lost, garbled, absurd),
    "readings": (lost, hidden),
    "places": (lost, from_another_row, absurd, noisy),
    "contacts": (lost, garbled, from_another_column),
    "visits": (lost, garbled, from_another_row, from_another_column, broken_key),
}
"""For invented tables, the errors that a constraint between their columns gives away."""
_LOSSES = (hidden, sentinel)


def some_size(rng: Random, least: int, most: int) -> int:
    """A size that is as likely to be of one order of magnitude as of another."""
    return round(least * (most / least) ** rng.random())


def excerpt(table: Table, rng: Random, fewest_rows: int = 12) -> Table:
    """A run of rows and of columns, of any size from a handful to a thousand rows."""
    height = min(len(table), some_size(rng, fewest_rows, 900))
    width = min(len(table.names), rng.choice((2, 5, 10, 14)))
    top, left = rng.randint(0, len(table) - height), rng.randint(0, len(table.names) - width)
    rows = np.arange(top, top + height)
    if rng.random() < 0.3:
        rows = np.array(rng.sample(range(len(table)), height))
    return Table.of({name: table[name].take(rows) for name in table.names[left : left + width]})


def inject(
    clean: Table, rng: Random, pervasive: bool, among: Sequence[Fault] = (), spared: float = 0
) -> tuple[Table, Table]:
    """The table with errors, and its truth, which gains some valid values that look like typos.

    Errors are `pervasive` in a badly kept table; otherwise some columns get a few of one kind.
    With faults `among` some that are named, each column is `spared` with that probability.
    """
    truth = clean.to_dict()
    for cells in truth.values():
        if rng.random() < 0.3:
            _add_real_words(cells, rng)
    dirty = {name: list(cells) for name, cells in truth.items()}
    rate = 10 ** rng.uniform(-1.9, -0.7)
    for name, cells in dirty.items():
        if not clean[name].values or rng.random() < (spared if among else 0.35):
            continue
        content = profile(clean[name]).content
        faults = rng.sample(among or TELLING[content], 2 if pervasive else 1)
        count = rng.choice((1, 1, 2, 3, 5))
        if pervasive:
            faults += [rng.choice(PLAUSIBLE), rng.choice((noisy, mistyped))][
                : 1 + (content == "text")
            ]
            count = max(round(rate * len(cells) * rng.uniform(0.3, 1.7)), 1)
        site = Site(rng, rng.random(), truth[name], truth)
        for row in rng.sample(range(len(cells)), min(count, len(cells) // 4)):
            if text := cells[row]:
                with suppress(ValueError):
                    cells[row] = rng.choice(faults)(text, site) or None
                # A wrong entry is often copied on.
                alike = [at for at, cell in enumerate(cells) if cell == text]
                for at in alike[: min(len(alike) // 8, rng.choice((0, 0, 0, 1, 3)))]:
                    cells[at] = cells[row]
        if not pervasive and faults[0] in _LOSSES and content == "number":
            token = faults[0]("", site)
            dirty[name] = [cell or token for cell in cells]
    if rng.random() < 0.3:
        _misplace(dirty, rng)
    return Table.of(dirty), Table.of(truth)


def with_slips(clean: Table, rng: Random, fault: Fault, rate: float = 0.006) -> Table:
    """The table with one kind of error in a share of the cells of each column of text."""
    dirty = clean.to_dict()
    for name, cells in dirty.items():
        if clean[name].values and profile(clean[name]).content == "text":
            site = Site(rng, rng.random(), list(cells), dirty)
            for row in rng.sample(range(len(cells)), 1 + int(rate * len(cells))):
                cells[row] = cells[row] and fault(cells[row], site)
    return Table.of(dirty)


def _add_real_words(cells: list[Cell], rng: Random) -> None:
    """Turns a word of a cell or two into another that exists, as `Baking` beside `Banking`."""
    for row in rng.sample(range(len(cells)), 2):
        words = [word for word in WORD.findall(cells[row] or "") if len(word) > 3]
        if words and (others := corrections((old := rng.choice(words)).lower())):
            recase = str.upper if old.isupper() else str.lower if old.islower() else str.title
            cells[row] = cells[row].replace(old, recase(rng.choice(others)))


def _misplace(dirty: dict[str, list[Cell]], rng: Random) -> None:
    """In a few rows, swaps two neighbouring fields or runs one into the other."""
    if len(columns := list(dirty.values())) < 2:
        return
    at, joint = rng.randrange(len(columns) - 1), rng.choice((None, None, " ", ", "))
    left, right = columns[at : at + 2]
    for row in rng.sample(range(len(left)), min(rng.randint(2, 8), len(left) // 10)):
        if left[row] and right[row]:
            merged = (f"{left[row]}{joint}{right[row]}", None)
            left[row], right[row] = merged if joint else (right[row], left[row])


def with_copies(clean: Table, rng: Random) -> Table:
    """The table with a few of its rows entered again, or many."""
    rows = range(len(clean))
    return clean.take(np.array([*rows, *rng.sample(rows, some_size(rng, 1, 1 + len(rows) // 3))]))


def misreport(clean: Table, rng: Random) -> Table:
    """The invented `reports`, with some sites careless, and at times some that copy each other."""
    dirty, careless = clean.to_dict(), rng.uniform(0.1, 0.5)
    rates = {site: rng.choice((0.02, careless)) for site in clean["site"].values}
    copiers = rng.sample(list(rates), rng.choice((0, 0, 3, len(rates) // 2 + 1)))
    for name in clean.names[2:]:
        for row, site in enumerate(dirty["site"]):
            if site in copiers:
                shared = Random(f"{name} {dirty['flight'][row]}")
                if shared.random() < careless:
                    dirty[name][row] = f"T{shared.randrange(9000)}"
            elif rng.random() < rates[site]:
                dirty[name][row] = rng.choice((None, *[f"T{rng.randrange(9000)}"] * 5))
    return Table.of(dirty)
