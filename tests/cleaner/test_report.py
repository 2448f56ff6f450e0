import contextlib
import html
import io
import re

import polars as pl

from scrubgym.cleaner import Cleaning
from scrubgym.cli.outcome import describe, print_outcome
from scrubgym.ops.cells import Replace


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page)).split())


def test_the_report_shows_what_was_done_and_what_is_left(orders):
    cleaning = Cleaning(orders)
    cleaning.repair()
    left, _, made = words(cleaning.report()).partition("Repairs made")
    assert "6 cells changed" in left and "Portlnad Portland" in left
    assert "DENVER Denver" in made and "· Boston Boston" in made


def test_a_duplicate_is_named_by_its_rows_in_the_file(orders, run):
    lines = orders.read_text().splitlines()
    orders.write_text("\n".join(["March", "", *lines, lines[1]]))
    assert "row 28 repeats 4" in run("clean orders.csv --level thorough -o out.csv").stdout
    assert "row 28 repeats 4" in words(orders.with_name("out.report.html").read_text())
    assert pl.read_csv("out.changes.csv").filter(repair="row_removed")["row"].to_list() == [28] * 8


def test_a_users_text_stays_text_and_nothing_is_loaded():
    markup = "<script>alert(1)</script><img src=x>"
    cleaning = Cleaning(pl.DataFrame({markup: [markup] * 9 + [f" {markup}"]}))
    cleaning.note(markup)
    before = cleaning.report()
    cleaning.repair()
    for page in (before, cleaning.report()):
        assert not re.search(r"<(script|img|link)|url\(", page)
        assert words(page).count(markup) >= 4


def test_the_riskiest_repairs_come_first_in_the_console_and_the_report(orders):
    cleaning = Cleaning(orders)
    cleaning.repair()
    cleaning.accept(next(finding for finding in cleaning.findings if finding.columns == ("city",)))
    cleaning.run(Replace(column="item", mapping={"Lamp": "Light"}), "openai:any", "one name")
    with contextlib.redirect_stdout(io.StringIO()) as console:
        print_outcome(cleaning, [])
    for text in (console.getvalue(), words(cleaning.report()).partition("Repairs made")[2]):
        assert text.index("openai:any") < text.index("Portlnad") < text.index("DENVER")


def test_the_report_lists_every_change_up_to_its_limit(monkeypatch):
    names = [f"n{at} " for at in range(600)]
    cleaning = Cleaning(pl.DataFrame({"name": names, "city": [" Bern"] * 40 + ["Bern"] * 560}))
    cleaning.repair()
    page = words(cleaning.report())
    assert all(f"{name}·" in page for name in names)
    assert ", ".join(map(str, range(1, 41))) in page
    monkeypatch.setattr("scrubgym.cleaner.report.CELLS_LISTED", 140)
    page = words(cleaning.report())
    assert "And 500 more, all in the change log" in page and "38, 39, 40" in page


def test_of_two_long_values_the_part_that_differs_is_shown():
    old = f"{'start ' * 100}recieved{' end' * 100}"
    cleaning = Cleaning(pl.DataFrame({"text": [old]}))
    repair = cleaning.run(Replace(column="text", mapping={old: old.replace("ie", "ei")}))
    page = re.sub("</?mark>", "", cleaning.report())
    for text in (describe(cleaning, repair), page):
        assert "start recieved end" in text and "start received end" in text
        assert "start " * 20 not in text
