import pytest

from refit.invented import amount, draw, word
from scrubgym.detect import Kind
from scrubgym.detect.equations import Equation, equations
from tests.detect.planted import found, put, repaired, sure


def orders(rng, row, rows):
    price, count = round(rng.uniform(20, 400), 2), rng.randint(1, 9)
    return {"id": row, "price": price, "qty": count, "total": price * count}


def stock(rng, row, rows):
    start, bought, sold = rng.randint(200, 900), rng.randint(0, 90), rng.randint(0, 90)
    return {"start": start, "in": bought, "out": sold, "end": start + bought - sold}


def ages(rng, row, rows):
    bands = {f"band {n}": rng.randint(0, 500) for n in range(7)}
    return {"all": sum(bands.values()), **bands}


def euros(rng, row, rows):
    net, tax = rng.randint(10_000, 900_000), rng.randint(100, 9000)
    marks = str.maketrans(",.", ".,")
    cents = {"net": net, "tax": tax, "gross": net + tax}
    return {name: f"{cent / 100:,.2f} €".translate(marks) for name, cent in cents.items()}


def turnout(rng, row, rows):
    voters = rng.randint(20_000, 90_000)
    votes = int(voters * rng.uniform(0.3, 0.9))
    return {"votes": votes, "voters": voters, "share": f"{100 * votes / voters:.1f}%"}


CLEAN = draw(orders, 200)


@pytest.mark.parametrize("maker", [orders, stock, ages, euros])
def test_any_one_cell_of_an_equation_is_filled_as_its_column_writes_it(maker):
    dirty = clean = draw(maker, 120)
    for row, name in enumerate(name for name in clean.names if name != "id"):
        dirty = put(dirty, name, {row: None, row + 50: "N/A"})
    assert {f.kind for f in found(dirty)} == {Kind.DERIVABLE, Kind.DISGUISED_NULL}
    assert repaired(dirty) == clean


def test_a_rounded_share_is_filled_but_does_not_give_back_its_count():
    clean = draw(turnout, 120)
    lost = put(clean, "votes", {9: None})
    assert repaired(put(lost, "share", {4: None})) == lost


def test_a_row_with_two_gaps_or_a_sentinel_is_not_filled():
    dirty = put(put(CLEAN, "total", {3: None, 8: None}), "price", {3: None, 8: "-999"})
    assert repaired(dirty)["total"].cells() == dirty["total"].cells()


def test_a_moved_point_is_mended_in_the_cell_that_has_it():
    dirty = put(CLEAN, "total", {20: f"{float(CLEAN['total'][20]) * 1000:.2f}"})
    dirty = put(dirty, "price", {70: f"{float(CLEAN['price'][70]) * 100:.2f}"})
    assert repaired(dirty) == CLEAN


def test_a_total_that_merely_differs_stays():
    assert sure(put(CLEAN, "total", {20: "0.00", 60: "0.00"})) == []


def test_arithmetic_decides_whether_an_odd_price_is_a_fault():
    def listed(rng, row, rows):
        item, count = rng.randrange(10), rng.randint(2, 9)
        price = amount(5, 90, item)
        return {"item": word(item), "price": price, "qty": count, "total": price * count}

    clean = draw(listed, 200)
    dirty = put(clean, "price", {100: "3.00"})
    assert repaired(dirty) == clean
    assert sure(put(dirty, "total", {100: f"{3 * int(clean['qty'][100])}.00"})) == []


def test_columns_of_small_counts_fit_no_equation_by_chance():
    def counts(rng, row, rows):
        return {f"c{n}": rng.choices(range(4), (8, 4, 2, 1))[0] for n in range(30)}

    assert equations(draw(counts, 300)) == []


def test_an_equation_is_solved_for_any_of_its_columns():
    share = Equation("share", ("votes", "/", "voters"), 2)
    assert str(share.solved_for("votes")) == "= share * voters / 100"
    assert str(share.solved_for("voters")) == "= votes / share * 100"
    assert str(Equation("c", ("a", "-", "b")).solved_for("b")) == "= a - c"
