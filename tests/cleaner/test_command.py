import io
import re
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.agent import disclosure
from scrubgym.cli.review import review
from scrubgym.detect import Kind
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import Replace
from scrubgym.ops.columns import RenameColumns
from tests.endpoint import Raw, endpoint


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def output():
    return Path("orders.clean.csv").read_text()


def test_clean_writes_four_files_and_leaves_the_input(orders, run):
    before = orders.read_bytes()
    result = run("clean orders.csv")
    ends = ["csv", "recipe.json", "changes.csv", "report.html"]
    assert set(files()) == {"orders.csv", *(f"orders.clean.{end}" for end in ends)}
    assert orders.read_bytes() == before
    assert '"Portlnad" x1 -> "Portland"' in result.stdout.partition("Left for you")[2]


def test_check_writes_nothing_and_fails_until_the_faults_are_gone(orders, run):
    assert run("clean orders.csv --check").exit_code == 1
    assert list(files()) == ["orders.csv"]
    run("clean orders.csv --level thorough")
    assert run("clean orders.clean.csv --check").exit_code == 0


def test_check_fails_on_a_broken_key(orders, run):
    orders.write_text("id,name\n1,Ann\n2,Bo\n1,Cy\n")
    Path("rules.toml").write_text('keys = [["id"]]')
    result = run("clean orders.csv --check --rules rules.toml")
    assert (
        result.exit_code == 1 and 'key "id" repeats that of another row in row 4' in result.stdout
    )


def test_the_flags_for_reading_are_used_and_stored(orders, run):
    orders.write_bytes("x\nměsto:n\nPlzeň:1\nBrno\nend\n".encode("cp1250"))
    flags = "--encoding cp1250 --separator : --header-row 2 --footer-rows 1 --ragged"
    run(f"clean orders.csv -o first.csv {flags}")
    run("replay first.recipe.json orders.csv")
    assert Path("orders.clean.csv").read_text("utf-8-sig") == "město:n\nPlzeň:1\nBrno:\n"


@pytest.mark.parametrize(
    ("typed", "cities"),
    [
        ("y\n", "Portland Boston"),
        ("n\n", "Portlnad Bostno"),
        ("what\ne\ny\nn\n", "Portland Bostno"),
        ("s\n", "Portlnad Bostno"),
        ("", "Portlnad Bostno"),
    ],
)
def test_review_does_as_it_is_told(orders, run, typed, cities):
    names = ["Portland", "Boston"] * 60 + ["Portlnad", "Portlnad", "Bostno"]
    orders.write_text("\n".join(["city", *names]))
    run("clean orders.csv --review", typed)
    assert output().split()[-2:] == cities.split()


def test_sparing_the_rest_spares_the_values_too_many_to_list(monkeypatch):
    cleaning = Cleaning(pl.DataFrame({"name": [f"n{at}" + " " * (at % 2) for at in range(2000)]}))
    [finding] = cleaning.findings
    assert len(finding.changes) < len(finding.rows)
    monkeypatch.setattr("sys.stdin", io.StringIO("e\ny\ns\n"))
    review(cleaning)
    assert cleaning.cells_changed == 1 and not cleaning.findings


def test_review_can_take_an_answer_back(orders, run):
    run("clean orders.csv --review", "y\nu\nn\nn\n")
    assert "Portlnad" in output() and "98.00" not in output()


def test_a_model_decides_after_the_user_is_told_where_the_cells_go(orders, run, monkeypatch):
    script = ["nonsense", "replace city Portlnad Portland", "flag 0 qty", "submit"]
    with endpoint(*script) as served:
        for name, value in served.env.items():
            monkeypatch.setenv(name, value)
        result = run("clean orders.csv --agent openai:scripted")
    assert "Portlnad" not in output() and "98.00" not in output()
    assert "will be sent to the server on this machine" in result.stderr.splitlines()[0]
    assert 'row 2 of "qty"' in result.stderr
    assert "error:" in served.requests[1]["messages"][-1]["content"]
    monkeypatch.setenv("API_BASE_URL", "https://models.invalid/v1")
    assert "will leave this machine, for models.invalid" in disclosure("openai:any")


def test_a_model_that_stalls_is_stopped_and_the_work_before_a_failure_is_saved(
    orders, run, monkeypatch
):
    with endpoint(Raw(401), "inspect city") as served:
        for name, value in served.env.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(ScrubgymError, match="the work so far is saved"):
            run("clean orders.csv --agent openai:scripted")
        assert "DENVER" not in output()
        assert "no headway" in run("clean orders.csv --agent openai:scripted").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("clean orders.csv -o orders.csv", "it is an input"),
        ("clean orders.csv -o link.csv", "it is an input"),
        ("clean orders.csv -o nowhere/out.csv", "there is no folder"),
        ("clean orders.csv -o .", "it is a folder"),
        ("clean orders.csv -o out.xls", "not supported"),
        ("clean missing.csv", "No such file"),
        ("clean orders.csv --encoding klingon", "klingon is unknown"),
        ("clean orders.csv --agent oracle", "unknown agent"),
        ("clean orders.csv --check --review", "changes nothing"),
    ],
)
def test_a_mistake_changes_no_file(orders, run, line, cause):
    Path("link.csv").symlink_to(orders)
    before = files()
    with pytest.raises(ScrubgymError, match=cause):
        run(line)
    assert files() == before


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_that_is_killed_while_it_writes_leaves_the_last_outputs_whole(orders, run, number):
    run("clean orders.csv")
    before = files()
    # The report is made last, when the other three drafts are on the disk.
    program = (
        "import os; from scrubgym.cleaner import cleaning; from scrubgym.cli.app import main; "
        f"cleaning.render_report = lambda *_: os.kill(os.getpid(), {int(number)}); main()"
    )
    killed = subprocess.run([sys.executable, "-c", program, "clean", orders, "--level", "thorough"])
    assert killed.returncode == (-number if number == signal.SIGKILL else 128 + number)
    after = files()
    assert {name: after.pop(name) for name in before} == before
    assert all(number == signal.SIGKILL and name.startswith(".partial-") for name in after)


def test_any_text_can_be_printed_in_an_ascii_locale(orders, cli):
    orders.write_text(orders.read_text().replace("Boston", "Zürich"), "utf-8")
    result = cli("clean", orders, env={"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0 and r"Z\xfcrich" in result.stdout


def test_the_help_names_every_kind_and_a_skipped_one_passes_the_check(orders, run):
    shown = run("clean --help").stdout
    assert all(kind in shown for kind in Kind)
    assert run("clean orders.csv --check --only duplicate").exit_code == 0


@pytest.mark.parametrize(
    ("typed", "item", "city"),
    [("y\ny\ny\n", "thing", "Rome"), ("n\ny\ny\n", "item", "Rome"), ("y\ny\n", "thing", "Boston")],
)
def test_review_keeps_only_the_changes_of_a_model_that_get_a_yes(
    orders, monkeypatch, typed, item, city
):
    cleaning = Cleaning(orders)
    cleaning.run(RenameColumns(mapping={"item": "thing"}), "openai:any")
    cleaning.run(Replace(column="thing", mapping={"Lamp": "Light"}), "openai:any")
    cleaning.run(Replace(column="city", mapping={"Boston": "Rome"}), "openai:any")
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    review(cleaning)
    first = cleaning.table.row(0)
    assert (first[item], first["city"]) == ("Light" if item == "thing" else "Lamp", city)


def test_the_manuals_monthly_job_shows_the_shipped_rules_and_a_real_draft(run):
    root = Path(__file__).parents[2]
    draft, rules = re.findall(
        "```toml\n(.*?)```", (root / "docs/monthly.md").read_text(), re.DOTALL
    )
    assert rules == (root / "examples/monthly/tickets.toml").read_text()
    assert draft in run(["rules", str(root / "examples/monthly/january.csv")]).stdout
