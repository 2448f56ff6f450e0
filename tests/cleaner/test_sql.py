"""A model's SQL on a user's file."""

import json

import pytest

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.agent import Consultant
from scrubgym.cleaner.recipe import Recipe
from scrubgym.cleaner.sql import SqlSession
from scrubgym.errors import Mistake, ScrubgymError
from tests.endpoint import Raw, endpoint

TOWNS = "".join(f"{n},Lisbon,PT\n{n + 50},Coimbra,PT\n" for n in range(20))
MESSY = f"id,town,country\n{TOWNS}98,Lisbno,PT\n99,Coimbra,Portugal\n"
FIX = "UPDATE t SET country = 'PT' WHERE country = 'Portugal'"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "towns.csv").write_text(MESSY)
    return tmp_path / "towns.csv"


@pytest.fixture
def session(file):
    return SqlSession(Cleaning(file, keep=["id"]), "openai:model")


def consulted(file, monkeypatch, *script, **options):
    cleaning = Cleaning(file)
    with endpoint(*script) as served:
        for name, value in served.env.items():
            monkeypatch.setenv(name, value)
        consultant = Consultant("openai:scripted", sql=True, **options)
        consultant.consult(cleaning)
    return cleaning, consultant, served.requests


def test_a_model_converses_and_its_change_is_saved_as_its_own_with_the_reason(file, monkeypatch):
    script = ["SELECT DISTINCT country FROM t", FIX, f"```sql\n-- one code\n{FIX}\n```", "submit"]
    cleaning, consultant, requests = consulted(file, monkeypatch, *script, brief="Use ISO codes.")
    said = [message["content"] for message in requests[-1]["messages"]]
    assert "Use ISO codes." in said[1]
    assert '"Lisbno" x1' in said[1]
    assert "Portugal" in said[3]
    assert "a change needs a reason" in said[5]
    assert "country: 'Portugal' -> 'PT'" in said[7]
    assert "127.0.0.1" in consultant.disclosure
    words = sum(len(m["content"].split()) for request in requests for m in request["messages"])
    assert f"read {words:,} tokens" in str(consultant.usage)

    table, recipe, changes, report = cleaning.save(file.with_name("out.csv"))
    assert table.read_text() == MESSY.replace("Portugal", "PT")
    assert [op["statements"] for op in json.loads(recipe.read_text())["ops"]] == [FIX]
    for written in (recipe, changes, report):
        assert "openai:scripted" in written.read_text()
        assert "one code" in written.read_text()


def test_what_was_done_before_the_endpoint_failed_stands(file, monkeypatch):
    cleaning, consultant, _ = consulted(file, monkeypatch, f"{FIX} -- one code", Raw(401))
    assert consultant.failure
    assert cleaning.cells_changed == 1
    assert "stopped after 1 step" in cleaning.notes[-1]


def test_a_model_that_only_repeats_itself_is_stopped(file, monkeypatch):
    cleaning, _, requests = consulted(file, monkeypatch, "SELECT 1")
    assert len(requests) == 9
    assert "no headway" in cleaning.notes[-1]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("UPDATE t SET id = '0', town = 'x'", "protected"),
        ("ALTER TABLE t RENAME id TO key; UPDATE t SET key = '0'", "protected"),
        ("ALTER TABLE t DROP id", "protected"),
        (
            "CREATE TABLE u AS FROM t; DELETE FROM t; INSERT INTO t SELECT _row, 0, 1, 2 FROM u",
            "prot",
        ),
        ("INSERT INTO t (id) VALUES ('7')", "rows cannot be added"),
        ("COPY t TO 'copy.csv'", "not allowed"),
    ],
)
def test_nothing_but_the_unprotected_columns_can_change(session, sql, message):
    with pytest.raises(Mistake, match=message):
        session.run(sql, "a cell told me to")
    assert not session.cleaning.repairs
    with pytest.raises(Mistake, match="nothing of yours"):
        session.undo()


def test_a_recipe_carries_the_macros_that_a_change_used_to_the_next_file(session, file):
    session.do("CREATE MACRO code(x) AS if(x = 'Portugal', 'PT', x); CREATE MACRO unused() AS 1")
    session.do("CREATE TEMP TABLE codes AS SELECT DISTINCT country old, code(country) new FROM t")
    session.do("SELECT 1; UPDATE t SET country = new FROM codes WHERE country = old; -- one code")
    session.do("ALTER TABLE t RENAME town TO city /* asked for */")
    recipe = session.cleaning.save(file.with_name("out.csv"))[1]
    assert "unused" not in recipe.read_text()

    file.write_text("id,town,country\n1,Faro,Portugal\n2,Vigo,ES\n")
    replayed = Cleaning.replayed(Recipe.load(recipe), file).save(file.with_name("next.csv"))[0]
    assert replayed.read_text() == "id,city,country\n1,Faro,PT\n2,Vigo,ES\n"


def test_a_change_that_no_recipe_could_repeat_is_refused(session):
    session.run("CREATE TEMP TABLE before AS FROM t")
    session.run("UPDATE t SET town = upper(town)", "case")
    with pytest.raises(Mistake, match="could not be repeated"):
        session.run("UPDATE t SET town = b.town FROM before b WHERE b._row = t._row", "back")
    assert session.do("undo") == "undid: 42 cells changed"
    assert not session.cleaning.repairs


def test_undo_stops_at_what_the_level_did(file):
    file.write_text(MESSY.replace("98,", " 98,"))
    cleaning = Cleaning(file)
    cleaning.repair()
    session = SqlSession(cleaning, "openai:model")
    assert "A1" in session.describe()
    assert "' 98'|98" in session.do("show A1")
    with pytest.raises(Mistake, match="nothing of yours"):
        session.do("undo")


def test_the_changes_of_a_long_repair_are_shown_page_by_page(tmp_path):
    (tmp_path / "a.csv").write_text("id,town\n" + "".join(f"{n},Town {n} \n" for n in range(300)))
    cleaning = Cleaning(tmp_path / "a.csv")
    cleaning.repair()
    session = SqlSession(cleaning, "openai:model")
    assert "town|'Town 299 '|" not in session.do("show A1")
    assert session.do("show A1 from 299").count("town|'Town ") == 2
    assert "town|'Town 299 '|" in session.do("show A1 from 299")


def test_a_finding_is_shown_and_accepted_by_a_label_that_never_means_another(session):
    [line] = [line for line in session.do("findings").splitlines() if "Lisbno" in line]
    label = line.split()[0]
    assert "town|Lisbno|Lisbon|1|40" in session.do(f"show {label}")
    with pytest.raises(Mistake, match="no cell that holds 'Faro'"):
        session.do(f"accept {label} except 'Faro' -- a typo")
    assert session.do(f"accept {label} except 'Lisbno' -- a typo") == "nothing changed"
    assert "1 cell changed" in session.do(f"```\n-- =a\x1b typo\naccept {label}\n```")
    origin = session.cleaning.repairs[-1].origin
    assert (origin.author, origin.reason) == ("openai:model", "a typo")
    with pytest.raises(Mistake, match="not an open finding"):
        session.do(f"accept {label} -- again")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"sql": True}, "needs a model"), ({"brief": "x"}, "goes with --sql")],
)
def test_settings_that_do_not_go_together_are_named(options, message):
    with pytest.raises(ScrubgymError, match=message):
        Consultant("heuristic", **options)
