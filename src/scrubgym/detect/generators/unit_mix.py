"""Numbers in another unit than the rest of their column, whether or not they say so."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import fmean, median

import numpy as np

from scrubgym.detect.candidates import Features, Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import Profile, profile
from scrubgym.detect.units import Unit, known_unit, read_amount
from scrubgym.ops.numbers import Rescale
from scrubgym.table import Column, ColumnRule
from scrubgym.table.numbers import scaled, with_decimals, write_amount

_FEWEST = 8
_MINORITY = 0.4
_NARROWEST_GAP = math.log10(3)
_POWERS = (2, 3, 6)


@each_column(Kind.UNIT_MIX)
def power_of_ten(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """A cluster of numbers, set apart by a gap, that a power of ten lays over the rest."""
    seen = profile(column)
    cells = seen.ranked[seen.ranked.searchsorted(0, "right") :]
    if rule.type == "text" or len(cells) < max(_FEWEST, 0.7 * len(seen.ranked)):
        return
    if cells[-1] < 20 * cells[0] or any(v[:1] == "0" and v[1:2].isdigit() for v in seen.sample):
        return
    logs = np.log10(cells)
    gaps, edge = np.diff(logs), int(_MINORITY * len(cells))
    low, high = int(gaps[:edge].argmax()) + 1, len(gaps) - int(gaps[::-1][:edge].argmax())
    start = low if gaps[low - 1] > _NARROWEST_GAP else 0
    end = high if gaps[high - 1] > _NARROWEST_GAP else len(cells)
    main = logs[start:end]
    for odd, gap in ((logs[:start], gaps[low - 1]), (logs[end:], gaps[high - 1])):
        if not len(odd) or len(main) < max(_FEWEST - 2, len(odd)) or main[0] == main[-1]:
            continue
        shift = main[len(main) // 2] - odd[len(odd) // 2]
        power = min(_POWERS, key=lambda power: abs(power - abs(shift))) * (1 if shift > 0 else -1)
        spread = main[-1 - len(main) // 50] - main[len(main) // 50]
        margin = 0.02 + spread / 4
        landed = odd[(odd + power >= main[0] - margin) & (odd + power <= main[-1] + margin)]
        if len(landed) < 0.6 * len(odd):
            continue
        bounds = 10 ** (landed[0] - min(gap / 2, 0.3)), 10 ** (landed[-1] + min(gap / 2, 0.3))
        least, most = (float(f"{bound:.2g}") for bound in bounds)
        at = ((seen.numbers >= least) & (seen.numbers <= most)).nonzero()[0].tolist()
        values = [seen.values[code] for code in at]
        usual = [value for value in seen.sample if value not in values[:1000]] or ["0"]
        features = {
            "gap": gap / max(spread, 0.1),
            "spread": spread,
            "odd_values": len(values),
            "power": power,
            "off_centre": abs(shift - power) / max(spread, 0.1),
            "out_of_bounds": _out_of_bounds(rule, cells, power),
            **_digits(values[:50], usual, power),
        }
        places = sorted(len(value.partition(".")[2]) for value in usual)
        # One round number among whole ones, as 3000 is among tens, may be a giant.
        features["ambiguous"] = len(odd) == 1 and not (places[-1] or features["old_fractions"])
        fixed = places[0] if places[0] == places[-1] else min(places[0], 1)
        op = Rescale(column="", factor=10.0**power, min=least, max=most, decimals=fixed)
        reason = f"{'times' if power > 0 else 'divided by'} {10 ** abs(power):,}"
        yield from (Rewrite(value, op.rewrite(value), features, reason, op) for value in values)


def _out_of_bounds(rule: ColumnRule, cells: np.ndarray, power: int) -> int:
    """1 if the odd numbers pass a declared bound, -1 if they keep to one, and 0 without any."""
    if power > 0:
        return 0 if rule.min is None else 1 if cells[0] < rule.min else -1
    return 0 if rule.max is None else 1 if cells[-1] > rule.max else -1


def _digits(values: list[str], usual: list[str], power: int) -> Features:
    """Whether the digits look as if the point was moved, as those of `1.428` among `1200`s do."""

    def places(value: str) -> int:
        return len(value.partition(".")[2].rstrip("0"))

    most, moved = max(map(places, usual)), [scaled(value, 10.0**power) for value in values]
    return {
        "usual_places": most,
        "usual_fractions": fmean(places(value) > 0 for value in usual),
        "old_too_fine": fmean([places(value) > most for value in values] or [0]),
        "new_too_fine": fmean([places(value) > most for value in moved] or [0]),
        "old_fractions": fmean(["." in value for value in values] or [0]),
        "new_fractions": fmean([places(value) > 0 for value in moved] or [0]),
    }


@each_column(Kind.UNIT_MIX)
def stated_unit(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """`500 g` among `1.2 kg`."""
    seen = profile(column)
    if seen.content != "number" or rule.type == "text" or not seen.unplain:
        return
    mark = seen.decimal_mark
    units: dict[str, Unit] = {}
    cells: Counter[Unit] = Counter()
    for shape in seen.unplain[:1000]:
        if (found := read_amount(shape, mark)) and (unit := known_unit(found.unit)):
            units[shape] = unit
            cells[unit] += seen.skeletons[shape]
    if len(cells) < 2 or ((main := cells.most_common(1)[0][0]) and 2 * cells[main] < seen.filled):
        return
    for unit in cells:
        if unit != main and unit.measures == main.measures:
            odd, usual = ([s for s in units if units[s] == wanted] for wanted in (unit, main))
            yield from _converted(seen, seen.having(odd), unit, seen.having(usual)[:500], main)


def _converted(
    seen: Profile, values: list[str], unit: Unit, others: list[str], main: Unit
) -> Iterator[Rewrite]:
    mark, factor = seen.decimal_mark, float(f"{unit.size / main.size:.12g}")
    usual = [found for value in others if (found := read_amount(value, mark))]
    exact = {v: scaled(found.plain, factor) for v in values if (found := read_amount(v, mark))}
    if not usual or not exact:
        return
    sizes = sorted(float(found.plain) for found in usual)
    places = sorted(found.decimals for found in usual)
    suffix = Counter(found.suffix for found in usual).most_common(1)[0][0]
    # Where the unit changes with the size, as from 750 ml to 1.5 l, that is the column's way.
    trim = len(sizes) // 10
    is_among = sizes[trim] <= median(map(float, exact.values())) <= sizes[-1 - trim]
    for value, plain in exact.items():
        rounded = plain if math.log10(factor).is_integer() else f"{float(plain):.{places[-1]}f}"
        is_close = math.isclose(float(rounded), float(plain), rel_tol=0.01)
        new = write_amount(with_decimals(rounded, places[0]), mark) + suffix
        features = {"ambiguous": not (is_among and is_close), "notable": 1}
        yield Rewrite(value, new, features, f"{unit.name} among {main.name}")
