import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from scrubgym.cleaner import Cleaning, Recipe
from scrubgym.errors import ScrubgymError


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("id,city\n1,Bern \n2,Basel\n")


def test_a_replay_never_replaces_its_recipe_or_its_rules(small, run):
    run("clean a.csv")
    Path("r.json").write_bytes(Path("a.clean.recipe.json").read_bytes())
    Path("rules.json").write_text("{}")
    before = files()
    for output in ("r.json", "rules.json"):
        with pytest.raises(ScrubgymError, match="it is an input"):
            run(f"replay r.json a.csv --rules rules.json -o {output}")
    with pytest.raises(ScrubgymError, match="it is an input"):
        Cleaning.replayed(Recipe.load("r.json"), "a.csv").save("r.json")
    assert files() == before


def test_two_inputs_of_one_name_keep_their_own_side_files_however_often_they_are_cleaned(
    small, run
):
    Path("a.tsv").write_text("n\tplace\n1\t Rome\n2\tPisa\n")
    run("clean a.csv")
    first = files()
    run("clean a.tsv")
    both = files()
    assert first.items() < both.items() and b"Rome" in both["a.clean.tsv.changes.csv"]
    run("clean a.csv")
    run("clean a.tsv")
    assert files() == both
    Path("a.csv").write_text("id,city\n1,Genf \n2,Basel\n")
    run("clean a.csv")
    assert files().keys() == both.keys() and b"Genf" in files()["a.clean.changes.csv"]


@pytest.mark.parametrize("name", ["out.recipe.json", "out.changes.csv", "out.report.html"])
def test_a_users_file_with_a_side_files_name_stays(small, run, name):
    Path(name).write_text("mine")
    assert "out.csv.report.html" in run("clean a.csv -o out.csv").stdout
    assert Path(name).read_text() == "mine"


def test_a_users_file_with_the_default_name_is_replaced_only_when_named(small, run):
    Path("a.clean.csv").write_text("mine")
    with pytest.raises(ScrubgymError, match="to replace it, name it with -o"):
        run("clean a.csv")
    run("clean a.csv -o a.clean.csv")
    assert "Basel" in Path("a.clean.csv").read_text()


def test_the_side_files_of_a_release_that_did_not_mark_them_are_still_replaced(small, run):
    run("clean a.csv")
    before, report = files(), Path("a.clean.report.html")
    report.write_text(re.sub('<meta name="scrubgym-output".*\n', "", report.read_text()))
    run("clean a.csv")
    assert files() == before


def test_no_output_is_more_readable_than_the_input(small, run):
    run("clean a.csv")
    Path("a.csv").chmod(0o400)
    for line in (
        "clean a.csv",
        "replay a.clean.recipe.json a.csv -o b.csv",
        "rules a.csv -o r.toml",
    ):
        run(line)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()]
    assert sorted(modes) == [0o400] + [0o600] * 8


def test_control_characters_do_not_reach_the_terminal(small, run):
    odd = "\x1b]0;t\x07\x9b2J\x7f\u202e"
    Path(f"{odd}.json").write_text(json.dumps([{odd: text} for text in (f"{odd}x ", *"bbb")]))
    Path("next.json").write_text(json.dumps([{odd: f"{odd}z", f"{odd}y": "c"}]))
    lines = (
        ["clean", f"{odd}.json", "--check"],
        ["clean", f"{odd}.json", "--review"],
        ["clean", f"{odd}.json", "--json"],
        ["replay", f"{odd}.clean.recipe.json", "next.json", f"{odd}missing.csv", "--strict"],
    )
    for line in lines:
        printed = run(line).output
        assert "2J" in printed and printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(("output", "limit"), [("out.csv", 4000), ("out.parquet", 500)])
def test_a_full_disk_gets_one_line_and_leaves_no_output(orders, output, limit):
    # The CSV table fits, and its report does not. Python would cache its bytecode cut short.
    program = (
        "import resource, sys; from scrubgym.cli.app import main; sys.dont_write_bytecode = True; "
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit})); main()"
    )
    command = [sys.executable, "-c", program, "clean", orders, "-o", output]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"scrubgym: cannot write {output}: File too large\n"
    assert list(files()) == ["orders.csv"]


CLEANED = b"id,city\n1,Bern\n2,Basel\n"


@pytest.mark.parametrize("name", ["-", "link"])
def test_standard_output_gets_the_table_alone_and_its_file_is_not_replaced(small, name):
    Path("link").symlink_to("/dev/stdout")
    Path("all.csv").write_bytes(b"earlier\n")
    with Path("all.csv").open("ab") as redirected:
        command = [sys.executable, "-m", "scrubgym", "clean", "a.csv", "-o", name]
        result = subprocess.run(command, stdout=redirected, stderr=subprocess.PIPE, check=True)
    Path("link").unlink()
    assert files().keys() == {"a.csv", "all.csv"} and b"1 cell changed" in result.stderr
    assert files()["all.csv"] == b"earlier\n" + CLEANED


def test_a_pipe_gets_the_table_and_stays_a_pipe(small, run):
    os.mkfifo("pipe.csv")
    with os.fdopen(os.open("pipe.csv", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        run("clean a.csv -o pipe.csv")
        assert reader.read() == CLEANED
    assert Path("pipe.csv").is_fifo() and len([*Path().iterdir()]) == 2
    with pytest.raises(ScrubgymError, match="name the output with -o"):
        run("clean pipe.csv")
    with pytest.raises(ScrubgymError, match="-o must name a file"):
        run("clean a.csv -o - --json")
