"""What a person turned down, as kinds of change that a later file is spared too."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from scrubgym.cleaner.habits import value_form
from scrubgym.ops.text import decoded, trimmed
from scrubgym.table import Cell, Edit, Patch
from scrubgym.table.texts import folded
from scrubgym.workbench import Decision

_TEXTS_KEPT = 1000


class Rejection(BaseModel):
    """The changes that no repair may make in one column, or with no column to whole rows."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    column: str | None = None
    texts: tuple[Cell, ...] = ()
    """Cells that hold one of these stay as they are."""
    forms: tuple[str, ...] = ()
    """Changes of one of these forms are not made."""
    accepted: tuple[Cell, ...] = ()
    """The exceptions to `forms`: texts whose repair was accepted."""


def change_forms(old: Cell, new: Cell) -> set[str]:
    """The kinds to which a change belongs. A change of meaning, such as a typo's, has none."""
    if old is None:
        return set()
    if folded(trimmed(old)) == folded(trimmed(new or "")):
        spacing = {"spacing"} if old.casefold() != (new or "").casefold() else set()
        same_letters = "".join(trimmed(old).split()) == "".join(trimmed(new or "").split())
        return spacing if same_letters else spacing | {"letter case"}
    if new is None:
        return set()
    if form := value_form(old):
        return {form}
    return {"encoding"} if decoded(old) == new else set()


def distinct_changes(edit: Edit) -> list[tuple[Cell, Cell]]:
    """Each pair of an old and a new text, once."""
    return list(dict.fromkeys(zip(edit.old.cells(), edit.new.cells(), strict=True)))


def rejections_of(decisions: Sequence[Decision]) -> list[Rejection]:
    """One rejection for each column in which a change was turned down, and one for whole rows."""
    refused = [d.rejected.effect.patch for d in decisions if d.rejected]
    made = [d.applied.effect.patch for d in decisions if d.applied]
    rejections = [Rejection()] if any(patch.removed for patch in refused) else []
    for name in dict.fromkeys(edit.column for patch in refused for edit in patch.edits):
        changes = {change: change_forms(*change) for change in _changes_in(name, refused)}
        forms = {form for found in changes.values() for form in found}
        texts = [old for (old, _), found in changes.items() if not found]
        texts += [old for (old, _), found in changes.items() if found][:_TEXTS_KEPT]
        accepted = [old for old, new in _changes_in(name, made) if change_forms(old, new) & forms]
        rejection = Rejection(
            column=name,
            texts=tuple(dict.fromkeys(texts)),
            forms=tuple(sorted(forms)),
            accepted=tuple(dict.fromkeys(accepted))[:_TEXTS_KEPT],
        )
        rejections.append(rejection)
    return rejections


def _changes_in(name: str, patches: Iterable[Patch]) -> list[tuple[Cell, Cell]]:
    edits = (edit for patch in patches for edit in patch.edits if edit.column == name)
    return [change for edit in edits for change in distinct_changes(edit)]


def spared_texts(rejections: Iterable[Rejection], patch: Patch) -> list[Cell]:
    """The texts that the patch would change in a way that was turned down."""
    spared = []
    for rejection in rejections:
        texts, forms, accepted = set(rejection.texts), set(rejection.forms), set(rejection.accepted)
        for old, new in _changes_in(rejection.column or "", [patch]):
            if old in texts or (forms and old not in accepted and change_forms(old, new) & forms):
                spared.append(old)
    return spared


def spares_rows(rejections: Iterable[Rejection]) -> bool:
    """Whether the removal of rows was turned down."""
    return any(rejection.column is None for rejection in rejections)
