"""The corruptions, by the kind of fault that they make. They know nothing of a table beforehand."""

from scrubgym import plugins
from scrubgym.detect import Kind
from scrubgym.errors import ScrubgymError
from scrubgym.truth.corruptions import amounts, duplicates, losses, relations, text, unoffered
from scrubgym.truth.corruptions.incidents import INCIDENTS
from scrubgym.truth.corruptions.state import Corruption, Damage, InjectionState, Site

__all__ = [
    "INCIDENTS", "OFFERED", "UNOFFERED", "Corruption", "Damage", "InjectionState", "Scene", "Site",
    "find_corruption",
]  # fmt: skip

Scene = InjectionState
"""The name under which it was released."""

OFFERED: dict[str, Corruption] = {
    Kind.DISGUISED_NULL: losses.disguised_null,
    Kind.TEXT_FORM: text.text_form,
    Kind.ENCODING: text.encoding,
    Kind.NUMBER_FORM: amounts.number_form,
    Kind.UNIT_MIX: amounts.unit_mix,
    Kind.DATE_FORM: amounts.date_form,
    Kind.TYPO: text.typo,
    Kind.DEPENDENCY: relations.dependency,
    Kind.DERIVABLE: relations.derivable,
    Kind.SOURCE_CONFLICT: relations.source_conflict,
    Kind.MISPLACED: relations.misplaced,
    Kind.DUPLICATE: duplicates.duplicate,
    Kind.IMPOSSIBLE: losses.impossible,
}
UNOFFERED: dict[str, Corruption] = {
    "stated_default": unoffered.stated_default,
    "alias": unoffered.alias,
    "spelled_number": unoffered.spelled_number,
}


def find_corruption(kind: str) -> Corruption:
    """A built-in corruption or a plug-in. Each is used only by the tasks that name it."""
    known: dict[str, Corruption] = plugins.load("corruptions") | OFFERED | UNOFFERED | INCIDENTS
    if not isinstance(kind, str) or kind not in known:
        raise ScrubgymError(f"unknown fault kind {kind!r}; the kinds are {', '.join(known)}")
    return known[kind]
