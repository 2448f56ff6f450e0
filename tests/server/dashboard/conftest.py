import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from scrubgym.envs.registry import Source
from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.plan import Plan
from tests.endpoint import endpoint
from tests.server.dashboard.screen import MARKUP, Screen
from tests.servers import threaded

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("no `chromium` on the path")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


def _model(observation):
    """Looks once and gives up, thinking aloud in markup."""
    action = "submit" if "looked" in observation else "Let me see.\n```sql\nSELECT 1 AS looked\n```"
    return f"<think>{MARKUP}</think>{action}"


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Two evaluations, two copies of the first that were killed, and a training run."""
    runs = tmp_path_factory.mktemp("dashboard") / "runs"
    with endpoint(_model) as model, pytest.MonkeyPatch.context() as patch:
        for name, value in model.env.items():
            patch.setenv(name, value)
        agents = ("oracle", "openai:dashboard")
        evaluate(Plan(sources=(Source("sql_easy"),), agents=agents, episodes=3), runs / "first")
    (pair := runs.parent / "towns").mkdir()
    towns = "id,town\n" + "".join(f"{n},{['Lisbon', 'Porto'][n % 2]}\n" for n in range(40))
    (pair / "clean.csv").write_text(towns)
    (pair / "dirty.csv").write_text(towns.replace(",Porto", ",PORTO", 2).replace("Lisbon", "X", 1))
    sources, agents = (Source("null_hunter"), Source(pair=pair)), ("random", "heuristic")
    evaluate(Plan(sources=sources, agents=agents, episodes=2, samples=2), runs / "sampled")
    lines = (runs / "first/traces.jsonl").read_text().splitlines(keepends=True)
    for name, kept in {
        "killed": lines[:4],
        "unborn": [],
        "trained/eval/warm-up-0": lines[3:],
        "trained/eval/GRPO-0": lines[3:],
    }.items():
        shutil.copytree(runs / "first", runs / name)
        (runs / name / "traces.jsonl").write_text("".join(kept))
    (logs := runs / "trained/logs").mkdir()
    steps = [{"step": 1, "loss": 2.0}, {"step": 2, "loss": 1.0}]
    (logs / "sft.json").write_text(json.dumps({"format": 1, "steps": steps}))
    return runs


@pytest.fixture(scope="module")
def url(runs):
    with threaded(runs=(runs, runs.parent / "not made yet")) as address:
        yield address


@pytest.fixture
def visit(browser):
    """Opens tabs. None may raise an error, or ask another host for anything."""
    faults = []
    with browser.new_context() as context:

        def open_tab(url, address=""):
            page = context.new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
            page.goto(f"{url}/#{address}")
            return Screen(page).settled()

        yield open_tab
    assert faults == []
