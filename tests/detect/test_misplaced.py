from refit.invented import day, draw, word
from scrubgym.detect import Kind
from tests.detect.planted import put, repaired, sure


def contacts(rng, row, rows):
    city = rng.randrange(15)
    return {
        "email": f"{word(row).lower()}{row}@example.org",
        "born": day(-rng.randrange(20_000)),
        "city": word(city),
        "state": ("PA", "OH", "NY", "VT", "NJ")[city % 5],
        "street": f"{rng.randint(1, 99)} {word('s', row)} Road",
        "zip": rng.randint(10_000, 99_999),
    }


CLEAN = draw(contacts, 200)
ROWS = (12, 50, 131, 177)


def swap(left, right):
    dirty = put(CLEAN, left, {row: CLEAN[right][row] for row in ROWS})
    return put(dirty, right, {row: CLEAN[left][row] for row in ROWS})


def merge(left, right, into, joint=" "):
    whole = {row: CLEAN[left][row] + joint + CLEAN[right][row] for row in ROWS}
    return put(put(CLEAN, into, whole), left if into == right else right, dict.fromkeys(ROWS))


def test_values_of_each_others_columns_are_swapped_back():
    dirty = swap("city", "state")
    assert sure(dirty)[0].kind == Kind.MISPLACED
    assert repaired(dirty) == CLEAN


def test_so_are_texts_that_never_repeat_by_their_shape():
    assert repaired(swap("email", "born")) == CLEAN


def test_a_state_that_ran_into_the_city_moves_back_before_any_vote_fills_it():
    dirty = merge("city", "state", "city")
    assert (sure(dirty)[0].kind, sure(dirty)[0].reason) == (Kind.MISPLACED, "merged")
    assert repaired(dirty) == CLEAN


def test_a_field_can_run_into_the_next_one_too():
    assert repaired(merge("city", "state", "state", ", ")) == CLEAN


def test_a_postcode_is_known_by_its_digits():
    assert repaired(merge("street", "zip", "street")) == CLEAN


def test_a_name_that_ends_in_a_state_is_whole_if_it_stands_beside_one():
    dirty = put(put(CLEAN, "city", {1: "Port NY", 2: "Port NY"}), "state", {1: None, 2: "NJ"})
    assert repaired(dirty)["city"][1] == "Port NY"
