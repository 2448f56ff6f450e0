import json
import subprocess
import sys
from pathlib import Path

import pytest

import scrubgym

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"


@pytest.fixture(scope="module")
def plugged(cli, tmp_path_factory):
    """The command, in a process that sees the example installed."""
    site = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, EXAMPLE], check=True)
    return lambda *words: cli(*words, env={"PYTHONPATH": str(site)}, cwd=site)


def test_the_plug_ins_task_passes_the_audit(plugged):
    (report,) = json.loads(plugged("audit", "--task", "vineyard_easy", "--json").stdout)
    assert report["passed"]
    assert report["earnings"]["outcome"]["oracle"] > 0.5


def test_the_plug_ins_detector_repairs_a_file_and_spares_its_decoy(plugged, tmp_path):
    plots = ["Hilltop"] * 5 + ["Hilltop Hilltop", "Walla Walla"]
    (tmp_path / "in.csv").write_text(
        "n,plot\n" + "".join(f"{n},{p}\n" for n, p in enumerate(plots))
    )
    plugged("clean", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--level", "thorough")
    assert (tmp_path / "out.csv").read_text().endswith("5,Hilltop\n6,Walla Walla\n")


def test_a_plug_in_leaves_the_built_in_tasks_as_they_are(plugged):
    first = scrubgym.make("repair_medium").reset(seed=0)
    assert first.text in plugged("play", "repair_medium", "--seed", 0, "--agent", "oracle").stdout
