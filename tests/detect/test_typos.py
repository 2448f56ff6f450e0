"""What makes a look-alike more or less likely to be a typo."""

from operator import ne
from random import Random
from string import ascii_lowercase

from tests.detect.columns import cells, findings, repaired


def confidence(found, old):
    return max((f.confidence for f in found if old in {c.old for c in f.changes}), default=0)


def test_a_wrong_digit_is_repaired_only_in_a_column_with_plain_typos():
    sizes = [*cells("750ML|750ML|750ML|1.5L", 60), "705ML"]
    assert repaired(sizes)[-1] == "705ML"
    typos = cells("7k50ML|75q0ML|750MwL|7z50ML|75b0ML|750MrL|7c50ML|75p0ML|750MdL|7f50ML")
    assert repaired([*typos, *sizes])[-1] == "750ML"


def test_what_could_be_a_word_is_repaired_only_beside_plain_typos():
    cities = [*cells("Hamburg|Bremen|Dresden|Leipzig", 30), "Bremin"]
    assert repaired(cities)[-1] == "Bremin"
    typos = cells("Hambrug|Dresedn|Leizpig|Hamvurg|Drseden|Bremne|Leipzgi|Dresdwn|Hamburq")
    assert repaired([*typos, *cities])[-1] == "Bremen"


def test_typos_in_rare_values_do_not_hide_those_in_frequent_ones():
    rng = Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=10)) for _ in range(400)]
    right = [word for word in words for _ in range(rng.choice((1, 1, 6, 6, 12)))]

    def mistyped(word):
        at = rng.randrange(1, 8)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    dirty = [mistyped(word) if rng.random() < 0.15 else word for word in right]
    assert sum(map(ne, repaired(dirty), right)) < 0.35 * sum(map(ne, dirty, right))


def test_a_look_alike_as_frequent_as_its_neighbour_is_a_value():
    assert confidence(findings(cells("Trail|Trial", 20) + ["Trail"] * 5), "Trial") == 0


def test_a_frequent_size_keeps_its_digits_even_among_plain_typos():
    typos = cells("7k50ML|75q0ML|750MwL|7z50ML|75b0ML|750MrL|7c50ML|75p0ML|750MdL|7f50ML", 3)
    mended = repaired([*typos, *cells("750ML|750ML|750ML|1.5L", 200), *["50ML"] * 12])
    assert mended[:30] == ["750ML"] * 30 and mended[-12:] == ["50ML"] * 12
