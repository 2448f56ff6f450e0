"""The tables of `records`. Where a value was lost, the clean table holds the stated default."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from scrubgym.seeds import Draw
from scrubgym.table.rules import FieldRule, Schema
from scrubgym.truth.classic.builder import CITIES, InstanceBuilder, email, names
from scrubgym.truth.instance import Task, Truth

_ID = FieldRule(type="integer")
_CATEGORIES = ("business", "health", "science", "sport", "travel")
_LANGUAGES = ("de", "en", "es", "fr", "pt")
_OPENINGS = ("Notes on", "A Guide to", "The Future of", "Rethinking", "A History of")
_SUBJECTS = ("Bees", "Bridges", "Coffee", "Glaciers", "Maps", "Railways", "Sleep", "Tides")
_RESOLUTIONS = ("640x480", "1280x720", "1920x1080", "3840x2160")
_RATES = (16_000, 22_050, 44_100, 48_000)
_SUFFIXES = {"image": "png", "audio": "wav", "video": "mp4"}


@dataclass(frozen=True)
class Catalogue:
    fill: Callable[[random.Random], InstanceBuilder]
    budget: int
    goal: str
    as_text: tuple[str, ...] = ()
    """Columns of numbers, of which one or more are held as text."""

    def __call__(self, draw: Draw) -> tuple[Task, Truth]:
        rng = draw.random("catalogue")
        builder = self.fill(rng)
        as_text = self.as_text and rng.sample(self.as_text, rng.randint(1, len(self.as_text)))
        brief = f"{self.goal} A missing or invalid value takes its field's default."
        return builder.instance(draw, f"{brief}\n{builder.schema.describe()}", self.budget, as_text)


def customers(rng: random.Random) -> InstanceBuilder:
    rules = {
        "id": _ID,
        "name": FieldRule(default="Unknown"),
        "email": FieldRule(default="unknown@example.com"),
        "age": FieldRule(type="integer", min=0, max=120, default=str(rng.randint(25, 45))),
        "city": FieldRule(),
        "orders": FieldRule(type="integer"),
        "balance": FieldRule(type="number"),
        "active": FieldRule(type="boolean"),
    }
    rows = []
    for number, name in enumerate(names(rng, 20), 1):
        person = (name, email(name), rng.randint(18, 85), rng.choice(CITIES))
        account = (rng.randint(1, 60), rng.randrange(100, 90_000) / 100)
        rows.append((number, *person, *account, rng.choice(("true", "false"))))
    builder = InstanceBuilder(rng, Schema(columns=rules, keys=(tuple(rules)[1:],)), rows)
    _lose(builder, "missing", "name", (None, ""))
    _lose(builder, "missing", "email", (None, ""))
    _lose(builder, "invalid", "age", (-1, -5, -32, 150, 240, 999))
    return builder


def documents(rng: random.Random) -> InstanceBuilder:
    rules = {
        "id": _ID,
        "title": FieldRule(),
        "author": FieldRule(default="unknown"),
        "category": FieldRule(format="lower", allowed=_CATEGORIES, default="unknown"),
        "language": FieldRule(format="lower", allowed=_LANGUAGES),
        "word_count": FieldRule(
            type="integer", min=1, max=50_000, default=str(rng.randrange(300, 1_600, 100))
        ),
    }
    titles = rng.sample([" ".join(words) for words in product(_OPENINGS, _SUBJECTS)], 22)
    rows = [
        (title, author, rng.choice(_CATEGORIES), rng.choice(_LANGUAGES), rng.randint(150, 9_000))
        for title, author in zip(titles, names(rng, 22), strict=True)
    ]
    for row in rng.sample(rows, rng.randint(2, 4)):
        title = rng.choice((str, str.lower, str.upper))(row[0])
        rows.insert(rng.randint(rows.index(row) + 1, len(rows)), (title, *row[1:]))
    schema = Schema(columns=rules, keys=(("title",),), keys_ignore_case=True)
    builder = InstanceBuilder(rng, schema, [(number, *row) for number, row in enumerate(rows, 1)])
    authors = [row[1] for row in rows]
    for at, author in enumerate(authors):
        if authors.index(author) < at:
            builder.mark_surplus(at)
    for column in ("category", "language"):
        for at in builder.untouched(rng.randint(3, 5)):
            change = rng.choice((str.upper, str.title))
            builder.inject("case", at, column, change(builder.text(at, column)))
    _lose(builder, "invalid", "word_count", (0, -1, -250, 999_999))
    _lose(builder, "missing", "author", (None,))
    _lose(builder, "missing", "category", (None,))
    return builder


def media(rng: random.Random) -> InstanceBuilder:
    def default(*choices: object) -> str:
        return str(rng.choice(choices))

    rules = {
        "id": _ID,
        "filename": FieldRule(),
        "media_type": FieldRule(allowed=tuple(_SUFFIXES)),
        "url": FieldRule(format="url"),
        "resolution": FieldRule(
            optional=True, pattern="[1-9][0-9]*x[1-9][0-9]*", default=default(*_RESOLUTIONS)
        ),
        "sample_rate": FieldRule(
            type="integer", optional=True, min=8_000, max=192_000, default=default(*_RATES)
        ),
        "duration": FieldRule(type="number", optional=True, min=0, default=default(0.0, 1.0, 30.0)),
        "size_kb": FieldRule(type="integer", min=1, default=default(1, 100, 1_024)),
    }
    rows = []
    for number, kind in enumerate(rng.sample([*_SUFFIXES] * 10, 30), 1):
        name = f"{rng.choice(_SUBJECTS).lower()}_{number}.{_SUFFIXES[kind]}"
        picture = None if kind == "audio" else rng.choice(_RESOLUTIONS)
        sound = (
            (None, None) if kind == "image" else (rng.choice(_RATES), rng.randint(9, 6_000) / 10)
        )
        url = f"https://example.com/{name}"
        rows.append((number, name, kind, url, picture, *sound, rng.randint(20, 90_000)))
    builder = InstanceBuilder(rng, Schema(columns=rules, keys=(("filename", "media_type"),)), rows)
    _lose(builder, "resolution", "resolution", ("0x0", "-1x720", "1920x", "wide"))
    _lose(builder, "sample_rate", "sample_rate", (0, -44_100, 440, 999_999))
    _lose(builder, "duration", "duration", (-1.0, -12.5, -300.0))
    _lose(builder, "corrupt", "size_kb", ("CORRUPT", "#ERR", "0xZZ"))
    for at in builder.untouched(rng.randint(3, 5)):
        builder.inject("url", at, "url", builder.text(at, "url").removeprefix("https://"))
    return builder


def _lose(builder: InstanceBuilder, kind: str, column: str, stand_ins: Sequence[object]) -> None:
    default = builder.schema.columns[column].default
    for row in builder.untouched(builder.rng.randint(2, 4), lambda cells: cells[column]):
        builder.inject(kind, row, column, builder.rng.choice(stand_ins), clean=default)
