"""Whether a word is spelt like the other words of its column."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

WORD = re.compile(r"[^\W\d_]+")

_FEWEST, _MOST = 100, 30_000


def _triples(words: Iterable[str]) -> Iterable[tuple[str, str, str]]:
    text = f" {' '.join(words)} "
    return zip(text, text[1:], text[2:], strict=False)


@lru_cache(maxsize=1 << 12)
def _own_triples(text: str) -> frozenset[tuple[str, str, str]]:
    return frozenset(_triples(WORD.findall(text.lower())))


class Wording:
    """A real word mostly reuses runs of three letters that others have. A slip makes new ones."""

    def __init__(self, text: str) -> None:
        words = list(islice(dict.fromkeys(WORD.findall(text.lower())), _MOST))
        self._uses = Counter(_triples(words) if len(words) >= _FEWEST else ())
        self._rare = 1 + self._uses.total() // 20_000
        once = sum(uses for uses in self._uses.values() if uses <= self._rare)
        self._reused = 1 - (once + 1) / (self._uses.total() + 1)

    def odds(self, item: str, meant: str) -> float:
        """How much likelier the letters of `item` are in a real word than in a slip for `meant`."""
        if not self._uses:
            return 1
        own, shared = _own_triples(item), _own_triples(meant)
        unseen = sum(self._uses[triple] <= self._rare for triple in own - shared)
        real, slipped = self._reused**2, 0.4 * self._reused**4
        if not unseen:
            return min(real / slipped, 6)
        return (1 - real) / (1 - slipped) * (1 if unseen == 1 else 1 - 0.7 * real)
