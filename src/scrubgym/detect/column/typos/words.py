"""Typos in single words of a value, and in the spaces between them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from scrubgym.detect.column.fixes import Fix
from scrubgym.detect.column.profile import Profile
from scrubgym.detect.column.typos.lookalikes import Lookalike, lookalikes
from scrubgym.detect.column.typos.slips import slip
from scrubgym.detect.column.typos.weighing import weigh
from scrubgym.detect.column.typos.wording import WORD
from scrubgym.detect.finding import SURE

_WORD_OR_BREAK = re.compile(f"{WORD.pattern}|\n")
_TWO_WORDS = re.compile(f"({WORD.pattern}) (?=({WORD.pattern}))")
_LONG_WORD = re.compile(r"(?<![0-9])[^\W\d_]{5}")
_MOST_CHARACTERS = 1_000_000
_WORTH_A_LOOK = 0.02


def misspelt_words(seen: Profile) -> Iterator[Fix]:
    text = "\n".join(("", *seen.skeletons, ""))
    if len(text) > _MOST_CHARACTERS or all(map(str.isalpha, seen.skeletons)):
        return
    if 2 * sum(map(_is_code, seen.sample)) > len(seen.sample):
        return
    if len(counts := Counter(WORD.findall(text))) < 2:
        return
    for skeleton, count in seen.skeletons.items():
        for word in WORD.findall(skeleton) if count > 1 else ():
            counts[word] += count - 1
    spellings = Counter(map(str.lower, counts))
    suspects = [word for word in counts if len(word) > 2 and spellings[word.lower()] == 1]
    found = [*lookalikes(counts, suspects), *_wrong_breaks(text, counts)]
    weighed = {
        item: near for item, near in weigh(found, counts).items() if near[0].chance > _WORTH_A_LOOK
    }
    if not weighed:
        return
    company, firsts = _Company(text), {item.split()[0] for item in weighed}
    touched = (shape for shape in seen.skeletons if not firsts.isdisjoint(WORD.findall(shape)))
    for value in seen.having(touched):
        if fix := _mended(value, weighed, company):
            yield fix


def _is_code(value: str) -> bool:
    return any(map(str.isdigit, value)) and not _LONG_WORD.search(value) and " " not in value


def _wrong_breaks(text: str, counts: Mapping[str, int]) -> Iterator[Lookalike]:
    """`Centerof` and `Hospitalo f`, where both parts are commoner words."""
    pairs = Counter(_TWO_WORDS.findall(text))
    for (left, right), uses in pairs.items():
        joined = left + right
        if uses > 1 and 0 < counts.get(joined, 0) < uses:
            yield from _lookalike(joined, counts[joined], f"{left} {right}", uses)
        if min(counts[left], counts[right]) > 3 * uses or len(joined) < 6:
            continue
        for cut in (len(left) - 1, len(left) + 1):
            first, second = joined[:cut], joined[cut:]
            known = counts.get(first, 0), counts.get(second, 0)
            cased = cut < len(left) and first.istitle() and second.istitle() and first[-1].islower()
            if cased or (min(known) > uses and known[0] * known[1] > counts[left] * counts[right]):
                support = pairs[first, second] + 1 + min(known) ** 0.5
                yield from _lookalike(f"{left} {right}", uses, f"{first} {second}", support)


def _lookalike(item: str, count: int, meant: str, support: float) -> Iterator[Lookalike]:
    if found := slip(item, meant):
        yield Lookalike(item, count, meant, support, found)


class _Company:
    """Which words stand next to which."""

    def __init__(self, text: str) -> None:
        words = _WORD_OR_BREAK.findall(text)
        self._pairs, self._uses, self._total = Counter(pairwise(words)), Counter(words), len(words)
        self._followers = Counter(left for left, _ in self._pairs)
        self._leaders = Counter(right for _, right in self._pairs)

    def odds(self, before: str, word: str, after: str) -> float:
        """How much likelier these two are around this word than around any."""
        odds = 1.0
        for other, together, kinds in (
            (before, self._pairs[before, word], self._leaders[word]),
            (after, self._pairs[word, after], self._followers[word]),
        ):
            anywhere = max(self._uses[other], 1) / self._total
            odds *= (together / anywhere + kinds + 1) / (self._uses[word] + kinds + 1)
        return min(max(odds, 0.1), 12)


def _mended(value: str, weighed: Mapping[str, list[Lookalike]], company: _Company) -> Fix | None:
    matches = list(WORD.finditer(value))
    words = ["\n", *(match[0] for match in matches), "\n"]
    edits: list[tuple[float, int, int, str]] = []
    taken = 0
    for at, match in enumerate(matches):
        start = match.start()
        both = value[start : matches[at + 1].end()] if at + 1 < len(matches) else ""
        if start < taken or not (near := weighed.get(both) or weighed.get(match[0])):
            continue
        odds = [pair.chance * _in_context(pair, words[at], words[at + 2], company) for pair in near]
        best = near[odds.index(max(odds))]
        real = max(1 - sum(pair.chance for pair in near), 0)
        taken, meant = start + len(best.item), best.meant
        if meant[1:] == best.item and value[:start].endswith(f"{meant[0]} "):
            start, meant = start - 2, f" {meant}"  # The lost letter is just across the space.
        edits.append((max(odds) / (sum(odds) + real), start, taken, meant))
    if not edits:
        return None
    bar = min(max(edits)[0], SURE)
    new, chances = value, []
    for chance, start, end, meant in reversed(edits):
        if chance >= bar:
            new = new[:start] + meant + new[end:]
            chances.append(chance)
    return Fix(value, new, min(chances))


def _in_context(pair: Lookalike, before: str, after: str, company: _Company) -> float:
    if " " in pair.meant:
        return 1
    odds = company.odds(before, pair.meant, after)
    # A plural or another spelling of a word keeps the same company as the word.
    cased_alike = pair.item[0].isupper() == pair.meant[0].isupper()
    kindred = pair.unproven or (pair.slip.site in ("edge", "variant") and cased_alike)
    return min(odds, 1.5) if kindred else odds
