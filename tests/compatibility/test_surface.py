"""The functions, flags and routes. Listing them needs every extra."""

from tests.compatibility.promises import RECORD, documented, recorded, surface


def test_every_function_flag_and_route_that_was_offered_still_is():
    assert recorded("surface") - set(surface()) == set()


def test_what_the_manual_documents_is_promised():
    assert documented() - recorded("surface") == set(), RECORD
