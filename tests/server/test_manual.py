"""The examples of `docs/serving.md` that need a running server."""

import os
import re
import subprocess

import pytest

from scrubgym.envs.registry import presets
from tests.test_docs import ROOT, blocks

PAGE = ROOT / "docs" / "serving.md"
WALKS = dict(re.findall(r"^### (\w+)\n.*?```console\n(.*?)^```", PAGE.read_text(), re.S | re.M))


def aimed(example, url):
    return re.sub(r"(localhost|127\.0\.0\.1):8000", url.removeprefix("http://"), example)


@pytest.mark.parametrize("name", sorted({preset.env for preset in presets().values()}))
def test_each_environments_walk_through_prints_what_is_shown(server_url, name):
    _, *calls = re.split(r"^\$ ", WALKS[name], flags=re.M)
    assert calls
    for call in calls:
        line, _, shown = call.partition("\n")
        command, env = ["sh", "-c", aimed(line, server_url)], os.environ | {"no_proxy": "*"}
        result = subprocess.run(command, capture_output=True, text=True, env=env, timeout=120)
        assert (result.stdout, result.stderr) == (shown, ""), line


@pytest.mark.parametrize("example", blocks(PAGE, "py"), ids=["typed", "stock"])
def test_the_clients_examples_run(server_url, capsys, example):
    exec(aimed(example, server_url), {})
    assert capsys.readouterr().out
