import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, checkout, fresh, install, tmp_path_factory):
    """The installed `scrubgym`, with its declared dependencies and no extra."""
    source = f"git+{checkout.as_uri()}"
    if request.param == "wheel":
        dist = tmp_path_factory.mktemp("dist")
        subprocess.run([sys.executable, "-m", "build", "--outdir", dist, checkout], check=True)
        (source,) = dist.glob("*.whl")
    elif not (checkout / ".git").exists():
        pytest.skip("this copy is not a git repository")
    subprocess.run([fresh / "pip", "uninstall", "--quiet", "--yes", "scrubgym"], check=True)
    install("--constraint", checkout / "constraints.txt", source)
    return fresh / "scrubgym"


@pytest.fixture
def run(command, tmp_path):
    return lambda *words: subprocess.run(
        [command, *words], cwd=tmp_path, input="", capture_output=True, text=True
    )


@contextmanager
def serving(command, folder):
    arguments = [command, "serve", "--port", "0"]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def test_eval_plays_every_environment(run):
    rows = json.loads(run("eval", "--agent", "oracle", "--episodes", "1", "--json").stdout)
    assert len(rows) >= 17
    assert {row["success_rate"] for row in rows} == {1}


def test_clean_writes_the_table_and_its_report(run, checkout, tmp_path):
    messy = shutil.copy(checkout / "examples/orders.csv", tmp_path)
    assert run("clean", messy, "-o", "tidy.xlsx").returncode == 0
    assert {path.suffix for path in tmp_path.glob("tidy*")} >= {".xlsx", ".json", ".html"}


def test_serve_shows_the_dashboard(command, tmp_path):
    with serving(command, tmp_path) as client:
        assets = re.findall(r'(?:src|href)="([^"#]+\.(?:js|css))"', client.get("/").text)
        assert {client.get(asset).status_code for asset in assets} == {200}


def test_the_package_is_marked_as_typed(command):
    assert list(command.parents[1].glob("lib/*/site-packages/scrubgym/py.typed"))


@pytest.mark.parametrize(
    ("words", "extra"),
    [
        ("train smoke", "train"),
        ("eval --task repair_easy --agent hf:anything", "train"),
        ("eval --task repair_easy --cluster 127.0.0.1:1", "cluster"),
    ],
)
def test_a_missing_extra_gives_the_install_command(run, words, extra):
    result = run(*words.split())
    assert result.returncode == 2
    assert "pip install" in result.stderr and f"[{extra}]" in result.stderr
