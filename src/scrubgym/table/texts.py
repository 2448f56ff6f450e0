"""Views of a text under which small differences vanish."""

_TO_NINES = str.maketrans("0123456789", "9" * 10)


def folded(text: str) -> str:
    """The same for texts that differ only in letter case and white space."""
    return " ".join(text.casefold().split())


def skeleton_of(text: str) -> str:
    """With every digit written as 9, so that all codes of one pattern are the same."""
    return text.translate(_TO_NINES)
