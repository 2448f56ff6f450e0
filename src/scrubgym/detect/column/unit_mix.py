"""Numbers in another unit than the rest of their column, whether or not they say so."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median

import numpy as np

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.number_style import amount, column_mark
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.column.units import Unit, known_unit
from scrubgym.detect.finding import Kind
from scrubgym.ops.numbers import Rescale
from scrubgym.table import Column, ColumnRule
from scrubgym.table.numbers import scaled, with_decimals, write_amount

_FEWEST = 8
_MINORITY = 0.4
_GAP = 3.0
_POWERS = (2, 3, 6)


@each_column(Kind.UNIT_MIX)
def unit_mix(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if seen.content == "number" and rule.type != "text":
        yield from _unstated(seen, rule)
        if seen.unplain:
            yield from _stated(seen)


def _unstated(seen: Profile, rule: ColumnRule) -> Iterator[Fix]:
    """A group of numbers, set apart by a gap, that a power of ten lays over the rest."""
    cells = seen.ranked[seen.ranked.searchsorted(0, "right") :]
    if len(cells) < _FEWEST or cells[-1] < 20 * cells[0] or 10 * len(cells) < 7 * len(seen.ranked):
        return
    logs = np.log10(cells)
    gaps = np.diff(logs)
    edge = int(_MINORITY * len(cells))
    low, high = int(gaps[:edge].argmax()) + 1, len(gaps) - int(gaps[::-1][:edge].argmax())
    wide = math.log10(_GAP)
    low, high = low * bool(gaps[low - 1] > wide), high if gaps[high - 1] > wide else len(cells)
    main = logs[low:high]
    for odd, gap in ((logs[:low], gaps[low - 1]), (logs[high:], gaps[min(high, len(gaps)) - 1])):
        if not len(odd) or len(main) < max(_FEWEST - 2, len(odd)) or main[0] == main[-1]:
            continue
        shift = main[len(main) // 2] - odd[len(odd) // 2]
        power = min(_POWERS, key=lambda power: abs(power - abs(shift))) * (1 if shift > 0 else -1)
        inner = main[len(main) // 50], main[-1 - len(main) // 50]
        spread = inner[1] - inner[0]
        margin = 0.02 + spread / 4
        landed = odd[(odd + power >= main[0] - margin) & (odd + power <= main[-1] + margin)]
        if len(landed) < 0.6 * len(odd):
            continue
        bounds = 10 ** (landed[0] - min(gap / 2, 0.3)), 10 ** (landed[-1] + min(gap / 2, 0.3))
        least, most = (float(f"{bound:.2g}") for bound in bounds)
        at = ((seen.numbers >= least) & (seen.numbers <= most)).nonzero()[0].tolist()
        values = [seen.values[code] for code in at]
        # By chance: a long tail leaves such a gap, and a stray number lands within such a spread.
        odds = 0.4 * min(gap / max(spread, 0.1), 4) * min(len(values), 3)
        odds *= _by_digits(values, seen, power)
        if _outside(rule, cells[0] if shift > 0 else cells[-1]):
            odds *= 10
        elif (rule.min if shift > 0 else rule.max) is not None:
            odds /= 20
        places = _usual_places(seen, set(values))
        fixed = places[0] if places[0] == places[-1] else min(places[0], 1)
        op = Rescale(column="", factor=10.0**power, min=least, max=most, decimals=fixed)
        confidence = min(odds / (1 + odds), 0.97)
        reason = f"{'times' if power > 0 else 'divided by'} {10 ** abs(power):,}"
        yield from (Fix(v, op.rewrite(v), confidence, reason, rule=op) for v in values)


def _outside(rule: ColumnRule, number: float) -> bool:
    below, above = rule.min is not None and number < rule.min, rule.max is not None
    return below or (above and number > (rule.max or 0))


def _usual_places(seen: Profile, odd: set[str]) -> list[int]:
    return sorted(len(v.partition(".")[2]) for v in seen.sample if v not in odd) or [0]


def _by_digits(values: list[str], seen: Profile, power: int) -> float:
    """How much likelier the digits are if the point was moved. `1.428` among `1200`s was."""

    def needed(value: str) -> int:
        return len(value.partition(".")[2].rstrip("0"))

    odd = set(values)
    usual = [value for value in seen.sample if value not in odd]
    places = max(map(needed, usual), default=0)
    values = values[:50]
    if any(value[:1] == "0" and value[1:2].isdigit() for value in (*values, *usual)):
        return 0  # Codes.
    if sum(needed(scaled(value, 10.0**power)) > places for value in values) > 0.1 * len(values):
        return 0.1
    if power > 0:
        return 20 if sum(needed(value) > places for value in values) >= 0.5 * len(values) else 0.2
    # Large numbers are often round, so zeros at the end say little; digits that match say more.
    finer = sum(needed(scaled(value, 10.0**power)) > 0 for value in values) / len(values)
    fractional = sum(needed(value) > 0 for value in usual) / max(len(usual), 1)
    if fractional < 0.3:
        return 0.5
    padded = all(value.endswith(".00") for value in values)
    return 8 if finer >= 0.5 and not padded else 0.5


def _stated(seen: Profile) -> Iterator[Fix]:
    """`500 g` among `1.2 kg`."""
    mark = column_mark(seen)
    units: dict[str, Unit] = {}
    cells: Counter[Unit] = Counter()
    for shape in seen.unplain[:1000]:
        if (found := amount(shape, mark)) and (unit := known_unit(found.unit)):
            units[shape] = unit
            cells[unit] += seen.skeletons[shape]
    if len(cells) < 2 or ((main := cells.most_common(1)[0][0]) and 2 * cells[main] < seen.filled):
        return
    mine = seen.having(shape for shape in units if units[shape] == main)[:500]
    usual = [found for value in mine if (found := amount(value, mark))]
    sizes = sorted(float(found.plain) for found in usual)
    places = sorted(found.decimals for found in usual)
    suffix = Counter(found.suffix for found in usual).most_common(1)[0][0]
    for unit in cells:
        if unit == main or unit.measures != main.measures or not usual:
            continue
        factor = float(f"{unit.size / main.size:.12g}")
        exact = math.log10(factor).is_integer()
        converted, rounded = {}, set()
        for value in seen.having(shape for shape in units if units[shape] == unit):
            if found := amount(value, mark):
                plain = scaled(found.plain, factor)
                converted[value] = plain if exact else f"{float(plain):.{places[-1]}f}"
                if not math.isclose(float(converted[value]), float(plain), rel_tol=0.01):
                    rounded.add(value)
        # Where the unit changes with the size, as from 750 ml to 1.5 l, that is the column's way.
        trim = len(sizes) // 10
        among = sizes[trim] <= median(map(float, converted.values() or "0")) <= sizes[-1 - trim]
        for value, plain in converted.items():
            new = write_amount(with_decimals(plain, places[0]), mark) + suffix
            sure = among and value not in rounded
            yield Fix(value, new, 0.9 if sure else 0.4, f"{unit.name} among {main.name}")
