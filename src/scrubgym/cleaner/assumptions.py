"""What a recipe's ops and rules assume of a file, checked before any of them runs."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from scrubgym.cleaner.bench import FileBench
from scrubgym.cleaner.drift import mark_name
from scrubgym.cleaner.habits import (
    Habits,
    by_skeleton,
    content_of,
    habits_of,
    number_evidence,
    table_decimal,
)
from scrubgym.cleaner.recipe import Recipe
from scrubgym.errors import ScrubgymError
from scrubgym.files.document import Document
from scrubgym.ops import Op, ValueOp
from scrubgym.ops.cells import Replace
from scrubgym.ops.columns import DropColumns, RenameColumns
from scrubgym.ops.numbers import FormatNumbers, NumberOp
from scrubgym.table import Column
from scrubgym.table.dates import OUTVOTED, date_order, is_ambiguous_date, order_proofs
from scrubgym.table.numbers import DecimalMark, is_ambiguous_number
from scrubgym.wording import quote

_MISSING = "is missing"
_FAULTS_LISTED = 8


class Assumptions:
    """A recipe beside a file other than its own, which `bench` holds."""

    def __init__(self, recipe: Recipe, bench: FileBench, document: Document) -> None:
        self._recipe, self._bench, self._document = recipe, bench, document

    def check(self, ops: Sequence[Op], absent: Sequence[str], keep: Collection[str]) -> None:
        """Raises if a column does not fit. `absent` are those that the rules need and lack."""
        if misfits := dict.fromkeys(absent, _MISSING) | dict(self._misfits(ops, keep)):
            raise ScrubgymError(self._refusal(misfits))

    def _misfits(self, ops: Sequence[Op], keep: Collection[str]) -> Iterator[tuple[str, str]]:
        table, recipe = self._bench.original, self._recipe
        for op in ops:
            for name in op.named_columns():
                if name in table.columns:
                    if fault := self._misfit(op, name):
                        yield name, fault
                elif name in recipe.columns or recipe.version == 1:
                    yield name, _MISSING
        for name, rule in recipe.rules.columns.items():
            if name not in table.columns or name in keep:
                continue
            if rule.date_order and (fault := _other_order(rule.date_order, table[name], Habits())):
                yield name, fault
            # With no declared mark, a column that proves its own is read with that.
            mark = rule.decimal
            if rule.format and rule.holds != "date" and not number_evidence(table[name]).marks:
                mark = mark or recipe.habits.get(name, Habits()).decimal
            if mark and (fault := self._misread_number(mark, table[name])):
                yield name, fault

    def _misfit(self, op: Op, name: str) -> str | None:
        """What an op assumes of a column, if that no longer holds."""
        column, habits = self._bench.original[name], self._recipe.habits.get(name, Habits())
        if fault := other_content(self._recipe, name, self._bench.input[name]):
            return fault
        reads_dates, reads_numbers = _reads(op, column)
        order = getattr(op, "order", None)
        if self._recipe.version == 1:
            if order and (proven := date_order(column)) and proven != order:
                return f"had dates {order} and now has them {proven}".replace("_", " ")
        elif reads_dates and (fault := _other_order(order, column, habits)):
            return fault
        mark = getattr(op, "decimal", None) or habits.decimal
        if reads_numbers and mark and (fault := self._misread_number(mark, column)):
            return fault
        writes_unit = isinstance(op, FormatNumbers) and (op.prefix or op.suffix) and habits.unit
        if writes_unit and content_of(column) == "numbers" and not habits_of(column).unit:
            return f"was in {habits.unit} and is now in no unit"
        return None

    def _misread_number(self, mark: str, column: Column) -> str | None:
        """Whether a number such as `1,250` would be read with a mark that the file speaks against.

        Where the column itself proves no decimal mark, the rest of the file may.
        """
        examples = (values[0] for values in by_skeleton(column).values())
        if not (doubtful := next(filter(is_ambiguous_number, examples), None)):
            return None
        other: DecimalMark = "," if mark == "." else "."
        was = f"had a decimal {mark_name(mark)}"
        if marks := number_evidence(column).marks:
            if OUTVOTED * marks[other] <= marks.total() - marks[other]:
                return None
            return f"{was} and now has a {mark_name(other)}, so {quote(doubtful)} would be misread"
        if (proven := table_decimal(self._bench.original)) == other:
            return f"{was}, and the other columns now have a {mark_name(other)}"
        before, now = self._recipe.separator, self._document.settings.separator
        if not proven and before and (before == ";") != (now == ";") == (mark == "."):
            return f"{was}, and the file's new separator suggests the other mark"
        return None

    def _refusal(self, misfits: dict[str, str]) -> str:
        """The faults, and the flags that get past them."""
        new = {n.casefold(): n for n in self._bench.input.names if n not in self._recipe.columns}
        missing = [name for name, fault in misfits.items() if fault == _MISSING]
        alike = {name: new[name.casefold()] for name in missing if name.casefold() in new}
        misfits |= {name: f"is now spelt {quote(other)}" for name, other in alike.items()}
        faults = [f"column {quote(name)} {fault}" for name, fault in misfits.items()]
        if len(faults) > _FAULTS_LISTED:
            faults[_FAULTS_LISTED:] = [f"and {len(faults) - _FAULTS_LISTED} more"]
        advice = "--keep COLUMN skips a column's repairs"
        if missing and new:
            if len(missing) == len(new) == 1:
                alike = dict(zip(missing, new.values(), strict=True))
            example = next((quote(f"{now}={was}", 200) for was, now in alike.items()), "NEW=OLD")
            advice = f"--rename {example} maps a renamed column, and --keep COLUMN skips one"
        if missing and self._document.notes:  # The header may have been read in another way.
            advice += f". In reading: {'; '.join(self._document.notes[:3])}"
        return f"the recipe no longer fits: {'; '.join(faults)}. {advice}"


def other_content(recipe: Recipe, name: str, column: Column) -> str | None:
    """Whether a column holds another kind of value than it did, and no rule gives its type."""
    expected, found = recipe.columns.get(name, "mixed"), content_of(column)
    if found == expected or "mixed" in (found, expected) or recipe.rules.of(name).holds:
        return None
    return f"held {expected} and now holds {found}"


def _reads(op: Op, column: Column) -> tuple[bool, bool]:
    """Whether the op's result depends on the order of a column's dates, and on its decimal mark."""
    if isinstance(op, Replace):  # It reads only the texts that it names.
        named = [old for old in op.mapping if old in column.index]
        return any(map(is_ambiguous_date, named)), any(map(is_ambiguous_number, named))
    if not isinstance(op, ValueOp | RenameColumns | DropColumns):
        return True, True  # SQL or a plug-in's op may read either.
    return hasattr(op, "order"), hasattr(op, "decimal") or isinstance(op, NumberOp)


def _other_order(order: str | None, column: Column, habits: Habits) -> str | None:
    """Whether the dates of some separator speak against the order in which they would be read."""
    proofs: Counter[tuple[str, str]] = Counter(order_proofs(column))
    for (mark, proven), count in proofs.items():
        assumed = habits.date_orders.get(mark) or (None if habits.date_orders else order)
        if assumed and assumed != proven and OUTVOTED * count > proofs[mark, assumed]:
            some = "them" if count > proofs[mark, assumed] else "some"
            return f"had dates {assumed} and now has {some} {proven}".replace("_", " ")
    return None
