import html
import re

import polars as pl

from scrubgym.cleaner import Cleaning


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
