"""A column of yes and no that spells them in more than one way."""

from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import profile
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule
from scrubgym.table.nulls import may_be_null

_PAIRS = (("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"), ("0", "1"))
_MEANINGS = {word: (pair, answer) for pair in _PAIRS for answer, word in enumerate(pair)}
_MOST_SPELLINGS = 24


@each_column(Kind.TEXT_FORM)
def yes_no(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if not 2 < len(seen.values) <= _MOST_SPELLINGS or rule.allowed:
        return
    answers = [value for value in seen.values if not may_be_null(value)]
    if not answers or not all(value.lower() in _MEANINGS for value in answers):
        return
    answers.sort(key=seen.count.__getitem__, reverse=True)
    main = _MEANINGS[answers[0].lower()][0]
    usual = [next((v for v in answers if v.lower() == word), None) for word in main]
    if all(usual):
        for value in answers:
            pair, answer = _MEANINGS[value.lower()]
            if pair != main:
                yield Fix(value, usual[answer], 0.92, "yes or no")
