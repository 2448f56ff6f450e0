"""`--corpus` in each command, on a small folder of real tables."""

import json
import shutil

import pytest
from openenv.core import GenericEnvClient

import scrubgym
from scrubgym.cli.options import sources
from scrubgym.envs.registry import Source
from scrubgym.errors import ScrubgymError
from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.plan import Plan
from scrubgym.runs.rollout import follow
from scrubgym.server.settings import Settings
from tests.servers import threaded


@pytest.fixture(scope="module")
def folder(corpus, tmp_path_factory):
    """Eight small train tables, as a corpus of their own, and a file that cannot be read."""
    root = tmp_path_factory.mktemp("corpus")
    small = [p for p in sorted((corpus / "train").iterdir()) if 9_000 < p.stat().st_size < 40_000]
    for split, tables in (("train", small[:4]), ("test", small[4:8])):
        (root / split).mkdir()
        for table in tables:
            shutil.copyfile(table, root / split / table.name)
    (root / "test" / "broken.parquet").write_text("not Parquet")
    return root


def test_tasks_counts_the_tables_and_names_the_unreadable(cli, folder):
    result = cli("tasks", "--corpus", folder, "--json")
    listed = json.loads(result.stdout)
    assert [task["id"] for task in listed] == ["sql_easy", "sql_medium", "sql_hard"]
    assert 0 < listed[0]["tables"]["train"]["posing"] <= listed[0]["tables"]["train"]["all"] == 4
    assert result.stderr.count("broken.parquet is passed over") == 1


def test_a_server_offers_no_generated_level_beside_a_variant_on_the_corpus(folder):
    served = Settings(sources=(Source("sql_easy,rows=50", corpus=folder),)).tasks()
    assert [task for task in served if task.startswith("sql_easy")] == ["sql_easy,rows=50"]


def test_eval_breaks_results_down_by_kind_and_by_test_table(cli, folder, tmp_path):
    options = ("--agent", "oracle", "--episodes", 6, "--by", "kind", "--by", "table")
    result = cli("eval", "--corpus", folder, "--task", "sql_easy", *options, "--out", tmp_path)
    [row] = json.loads((tmp_path / "summary.json").read_text())["rows"]
    assert row["success_rate"] == 1 and row["held_out"]
    assert {*row["by_table"]} <= {path.stem for path in (folder / "test").iterdir()}
    assert row["by_kind"] and all(
        name in result.stdout for name in row["by_kind"] | row["by_table"]
    )


def test_a_run_does_not_resume_once_the_corpus_has_changed(folder, tmp_path):
    own = shutil.copytree(folder, tmp_path / "corpus")
    plan = Plan(sources=(Source("sql_easy", corpus=own),), agents=("random",), episodes=1)
    evaluate(plan, tmp_path / "run")
    min((own / "train").iterdir()).unlink()
    with pytest.raises(ScrubgymError, match="other files"):
        evaluate(plan, tmp_path / "run")


def test_the_audit_passes_on_a_corpus(folder):
    report = scrubgym.audit(scrubgym.make("sql_easy", corpus=folder), seeds=2, search=2)
    assert [check for check in report.checks if not check.passed] == []


def test_the_stock_client_repairs_a_real_table(folder):
    local = scrubgym.make("sql_medium", corpus=folder, incidents=2)
    solved = follow(local, local.preset.episode.oracle, "oracle", 1, "test")
    served = tuple(sources(None, None, None, None, folder))
    with threaded(sources=served) as url, GenericEnvClient(base_url=url).sync() as client:
        result = client.reset(task_id="sql_medium", seed=1, split="test", incidents=2)
        assert result.metadata["text"] == solved.start.text
        assert result.metadata["instructions"] == local.instructions
        for step in solved.steps:
            result = client.step({"message": step.action})
    assert result.done and result.metadata["success"] and result.reward > 0.85


def test_a_level_of_sql_is_played_on_a_table_and_another_task_beside_it(tmp_path):
    table = tmp_path / "towns.csv"
    assert sources(["sql_easy"], None, [table], None) == [Source("sql_easy", table=table)]
    assert sources(["null_hunter"], None, [table], None) == [
        Source("null_hunter"),
        Source(table=table),
    ]
