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


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A server with an evaluation, in which a model answered with markup, and a training log."""
    runs = tmp_path_factory.mktemp("dashboard") / "runs"
    with endpoint(MARKUP, "submit") as model, pytest.MonkeyPatch.context() as patch:
        for name, value in model.env.items():
            patch.setenv(name, value)
        agents = ("heuristic", "openai:dashboard")
        evaluate(Plan(sources=(Source("repair_easy"),), agents=agents, episodes=1), runs / "first")
    (logs := runs / "trained/logs").mkdir(parents=True)
    steps = [{"step": 1, "loss": 2.0}, {"step": 2, "loss": 1.0}]
    (logs / "sft.json").write_text(json.dumps({"format": 1, "steps": steps}))
    with threaded(runs=(runs,)) as address:
        yield address


@pytest.fixture
def visit(browser):
    """Opens tabs. None may raise an error, or ask another host for anything."""
    faults = []
    with browser.new_context() as context:

        def open_tab(url, view="play"):
            page = context.new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
            page.goto(f"{url}/#{view}")
            return Screen(page).settled()

        yield open_tab
    assert faults == []
