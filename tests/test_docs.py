"""The manual is run: `python` blocks, and the `$ scrubgym` lines of `console` blocks.

An `sh` block may be slow or need a server, so its commands are only parsed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from scrubgym.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = typer.main.get_command(app)


def blocks(page, *languages):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)
    return [text.replace("\\\n", " ") for language, text in fenced if language in languages]


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def run(tmp_path):
    """Runs a program where a reader would: beside the examples, with `scrubgym` on the path."""
    for folder in ("examples", "models"):
        if (ROOT / folder).exists():
            shutil.copytree(ROOT / folder, tmp_path / folder)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return lambda *command: subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True
    )


@pages_with("python")
def test_the_python_runs(page, run):
    result = run(sys.executable, "-c", "\n".join(blocks(page, "python")))
    assert result.returncode == 0, result.stderr


def test_the_example_environment_is_evaluated_once_it_is_installed(cli, tmp_path):
    source = "\n".join(blocks(ROOT / "docs/extending.md", "python"))
    # Without its last line, the audit.
    (tmp_path / "copies.py").write_text(source.rpartition("assert")[0] + "PRESETS = [preset]")
    (info := tmp_path / "copies-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: copies\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[scrubgym.environments]\ncopies = copies:PRESETS\n")
    tasks = ("--task", "null_hunter", "--task", "one_copy")
    result = cli("eval", *tasks, "--episodes", 1, env={"PYTHONPATH": str(tmp_path)}, cwd=tmp_path)
    assert re.findall(r"one_copy +(\w+)", result.stdout) == ["heuristic", "oracle"], result.stderr


@pages_with("console")
def test_the_commands_run_and_print_what_is_shown(page, run):
    for block in blocks(page, "console"):
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            if not line.startswith("scrubgym "):
                continue
            result = run("sh", "-c", line)
            assert result.returncode == 0 or shown, f"{line}\n{result.stderr}"
            printed = (result.stdout + result.stderr).split()
            for part in filter(str.strip, shown.splitlines()):
                if part.strip() not in ("...", "…"):
                    assert " ".join(part.split()) in " ".join(printed), line


@pages_with("sh")
def test_the_commands_and_flags_exist(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if not (call := re.search(r"(?:^|[\s/])scrubgym ([a-z][^|&;#>]*)", line)):
            continue
        command, words = COMMAND, shlex.split(call[1])
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        parser = command.make_parser(command.context_class(command))
        _, left_over, _ = parser.parse_args(words)  # Raises on an unknown flag.
        assert left_over == [], line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
