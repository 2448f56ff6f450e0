from datetime import date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.table import Column
from scrubgym.table.dates import Moment, date_order, read_date, readings, surely_in, write_date

FORMS = (
    *("%Y-%m-%d", "%Y/%-m/%-d", "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%d-%^b-%Y", "%Y%m%d"),
    *("%B %-d, %Y", "%-d%o %B %Y", "%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%-I:%M %q"),
)
forms = st.sampled_from(FORMS)
moments = st.datetimes(datetime(1969, 1, 1), datetime(2068, 12, 31)).map(
    lambda when: Moment(when.date(), when.time().replace(microsecond=0))
)


@pytest.mark.parametrize(
    "text",
    ["2021-09-04", "20210904", "4 Sept 2021", "September 4, 2021", "04-SEP-21", "4th of Sep 2021"],
)
def test_a_day_is_read_in_each_common_spelling(text):
    assert read_date(text) == Moment(date(2021, 9, 4))


@pytest.mark.parametrize(("text", "hour"), [("12:05 a.m.", 0), ("12:05 PM", 12), ("7:05pm", 19)])
def test_the_twelve_hour_clock_is_read(text, hour):
    assert read_date(text).clock == time(hour, 5)


@pytest.mark.parametrize("text", ["2021-02-30", "25:10", "13:00 pm", "4 Maybe 2021", "1/2", ""])
def test_what_is_no_date_has_no_reading(text):
    assert readings(text) == ()


def test_a_date_with_two_meanings_is_read_only_with_an_order():
    assert read_date("04/03/2021") is None
    assert read_date("04/03/2021", "day_first").day == date(2021, 3, 4)
    assert read_date("04/03/2021", "month_first").day == date(2021, 4, 3)
    assert read_date("04/04/2021").day == date(2021, 4, 4)


def test_a_column_proves_an_order_only_if_its_dates_agree():
    assert date_order(Column.of(["04/03/2021", "25/03/2021"])) == "day_first"
    assert date_order(Column.of(["04/03/2021", "05/03/2021"])) is None
    assert date_order(Column.of(["03/25/2021", "25/03/2021"])) is None


def test_a_form_that_asks_for_a_missing_part_is_refused():
    with pytest.raises(ValueError, match="%H"):
        write_date(Moment(date(2021, 3, 4)), "%H:%M")


@given(moments, forms)
def test_a_written_date_has_a_reading_that_writes_it_again(moment, form):
    text = write_date(moment, form)
    days = {r.moment.day for r in readings(text) if write_date(r.moment, form) == text}
    assert days == {moment.day if "d" in form else None}


@given(moments, forms)
def test_each_reading_names_the_form_of_its_text(moment, form):
    text = write_date(moment, form)
    assert {write_date(reading.moment, reading.form) for reading in readings(text)} == {text}


@given(st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%-m/%-d/%Y", "%m/%d/%Y %I:%M %p"]), st.data())
def test_the_quick_test_of_a_form_passes_only_real_dates(form, data):
    assert readings(data.draw(st.from_regex(surely_in(form), fullmatch=True)))


@given(st.text("0123456789/-.: TZ+apmMar,", max_size=24) | st.text())
def test_any_text_has_at_most_two_readings(text):
    assert len(readings(text)) <= 2
