import json
import subprocess
import sys
import time

import pytest

import scrubgym
from scrubgym.envs.registry import Source
from scrubgym.errors import ScrubgymError
from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.plan import Plan
from scrubgym.runs.rollout import replay
from scrubgym.runs.workers import Workers
from tests.endpoint import endpoint

PLAN = Plan(sources=(Source("null_hunter"),), agents=("random", "heuristic"), episodes=6)


def lines(folder):
    return (folder / "traces.jsonl").read_text().splitlines()


def test_agents_meet_the_same_instances(tmp_path):
    rows = evaluate(PLAN, tmp_path)
    traces = list(RunFolder(tmp_path).traces())
    met = [[t.content_hash for t in traces if t.agent == agent] for agent in PLAN.agents]
    assert met[0] == met[1]
    assert len(set(met[0])) == 6
    assert rows[1].versus["random"].seeds == 6
    assert RunFolder(tmp_path).summary() == rows


def test_a_stored_trace_replays_exactly(tmp_path):
    evaluate(PLAN, tmp_path)
    for trace in RunFolder(tmp_path).traces():
        assert replay(trace, scrubgym.make(trace.task, reward=trace.reward)) == trace


def test_a_run_cut_off_in_mid_line_resumes_without_repeating_an_episode(tmp_path):
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    rows = evaluate(PLAN, whole)
    evaluate(PLAN, cut)
    (cut / "traces.jsonl").write_text("\n".join(lines(whole)[:8])[:-40])
    played = []
    assert evaluate(PLAN, cut, progress=lambda done, total: played.append((done, total))) == rows
    assert played == [(done, 12) for done in range(8, 13)]
    assert lines(cut) == lines(whole)


def test_a_killed_command_resumes_to_the_same_result(tmp_path, cli):
    arguments = [
        "eval",
        "--task",
        "null_hunter",
        "--agent",
        "random",
        "--episodes",
        "150",
        "--json",
    ]
    command = [sys.executable, "-m", "scrubgym", *arguments, "--out", tmp_path / "killed"]
    traces = tmp_path / "killed" / "traces.jsonl"
    with subprocess.Popen([*command, "--workers", "2"], stdout=subprocess.PIPE) as process:
        while process.poll() is None and not (traces.exists() and traces.stat().st_size):
            time.sleep(0.005)
        process.kill()
        process.communicate()  # Returns only once the workers too have let go of the pipe.
    resumed = cli(*arguments, "--out", tmp_path / "killed")
    fresh = cli(*arguments, "--out", tmp_path / "fresh")
    assert json.loads(resumed.stdout) == json.loads(fresh.stdout)
    assert lines(tmp_path / "killed") == lines(tmp_path / "fresh")


def test_a_run_of_the_default_length_does_not_shrink(tmp_path):
    usual = Plan(sources=PLAN.sources, agents=("heuristic",))
    evaluate(usual.model_copy(update={"episodes": 3}), tmp_path)
    assert evaluate(usual, tmp_path)[0].episodes == 20
    with pytest.raises(ScrubgymError, match="other episodes"):
        evaluate(usual.model_copy(update={"episodes": 3}), tmp_path)


def test_a_run_grows_by_more_seeds_but_refuses_other_settings(tmp_path):
    evaluate(PLAN, tmp_path)
    evaluate(PLAN.model_copy(update={"episodes": 7}), tmp_path)
    assert len(lines(tmp_path)) == 14
    with pytest.raises(ScrubgymError, match="other episodes, split"):
        evaluate(PLAN.model_copy(update={"split": "train"}), tmp_path)
    assert len(lines(tmp_path)) == 14


def towns(path, rows, last="Lisbon"):
    path.write_text("n,town\n" + "".join(f"{n},Lisbon\n" for n in range(rows)) + f"{rows},{last}\n")


def test_a_run_does_not_resume_once_any_row_of_its_table_has_changed(tmp_path):
    plan = Plan(sources=(Source(table=tmp_path / "towns.csv"),), agents=("playbook",), episodes=1)
    towns(tmp_path / "towns.csv", 5000)
    [row] = evaluate(plan, tmp_path / "run")
    assert not row.held_out
    towns(tmp_path / "towns.csv", 5000, "Porto")
    with pytest.raises(ScrubgymError, match=r"other .*files: its data or scrubgym has changed"):
        evaluate(plan, tmp_path / "run")


@pytest.mark.parametrize(
    "command",
    ["eval --episodes 1 --agent playbook", "audit --seeds 1 --search 0", "play --split test"],
)
def test_a_result_on_one_table_is_said_not_to_be_held_out(command, tmp_path, cli):
    towns(tmp_path / "towns.csv", 40)
    result = cli(*command.split(), "--table", "towns.csv", cwd=tmp_path, input="submit")
    assert "not held out; --corpus splits by table" in result.stderr


def test_a_changed_clean_table_refuses_the_old_run_and_scores_a_new_one(tmp_path):
    plan = Plan(sources=(Source(pair=tmp_path),), agents=("heuristic",))
    towns(tmp_path / "dirty.csv", 40, "LISBON")
    towns(tmp_path / "clean.csv", 40)
    assert evaluate(plan, tmp_path / "run")[0].f1 == 1
    towns(tmp_path / "clean.csv", 40, "Porto")
    with pytest.raises(ScrubgymError, match="other files"):
        evaluate(plan, tmp_path / "run")
    assert evaluate(plan, tmp_path / "another")[0].f1 == 0


def test_a_run_does_not_resume_once_its_model_has_other_weights(tmp_path):
    from scrubgym.train.tiny import build_tiny

    agents = (f"hf:{tmp_path / 'model'}",)
    plan = Plan(sources=(Source("null_hunter"),), agents=agents, episodes=1, max_tokens=1)
    build_tiny(tmp_path / "model", ["done"])
    assert evaluate(plan, tmp_path / "run") == evaluate(plan, tmp_path / "run")
    build_tiny(tmp_path / "model", ["fill_missing fill_missing"])
    with pytest.raises(ScrubgymError, match="other weights"):
        evaluate(plan, tmp_path / "run")


def test_a_task_skips_the_scripted_agents_that_it_does_not_have(tmp_path):
    sources = (Source("null_hunter"), Source("repair_easy"))
    rows = evaluate(Plan(sources=sources, agents=("filler",), episodes=1), tmp_path / "some")
    assert [(row.task, row.agent) for row in rows] == [("repair_easy", "filler")]
    with pytest.raises(ScrubgymError, match="unknown agent 'filer'"):
        evaluate(Plan(sources=sources, agents=("filer",)), tmp_path / "none")


def test_the_command_compares_by_outcome_and_warns_of_a_reward_that_can_be_farmed(tmp_path, cli):
    agents = ("--agent", "random", "--agent", "oracle")
    result = cli("eval", "--task", "null_hunter", *agents, "--episodes", 5, "--out", tmp_path)
    random, oracle = RunFolder(tmp_path).summary()
    assert random.mean_return > oracle.mean_return
    assert f"{oracle.outcome - random.outcome:+.3f}" in result.stdout
    assert "the classic reward of null_hunter can be earned without repairing" in result.stderr


def test_a_difficulty_flag_and_a_varied_id_play_the_same_task(tmp_path, cli):
    common = ("--agent", "playbook", "--episodes", 1, "--json", "--out")
    flag = cli("eval", "--task", "repair_easy", "--rows", 30, *common, tmp_path / "flag")
    [row] = evaluate(
        Plan(sources=(Source("repair_easy,rows=30"),), agents=("playbook",), episodes=1), tmp_path
    )
    assert json.loads(flag.stdout) == [row.model_dump(mode="json")]
    assert row.task == "repair_easy,rows=30"


def test_two_runs_cannot_write_to_one_folder(tmp_path):
    with RunFolder(tmp_path).recording(PLAN), pytest.raises(ScrubgymError, match="another eval"):
        evaluate(PLAN, tmp_path)


def test_local_workers_write_the_same_run(tmp_path):
    assert evaluate(PLAN, tmp_path / "one") == evaluate(PLAN, tmp_path / "two", Workers(2))
    assert lines(tmp_path / "one") == lines(tmp_path / "two")


def test_samples_of_a_seed_differ_and_give_pass_at_k(tmp_path):
    plan = PLAN.model_copy(update={"agents": ("random",), "samples": 4})
    [row] = evaluate(plan, tmp_path)
    first = [t for t in RunFolder(tmp_path).traces() if t.seed == 0]
    assert len({json.dumps([step.action for step in trace.steps]) for trace in first}) > 1
    assert row.pass_at[1] == pytest.approx(row.success_rate)
    assert row.pass_at[1] < row.pass_at[4]


def test_a_curriculum_moves_a_winning_agent_up(tmp_path):
    levels = (Source("easy_missing_values"), Source("medium_mixed_errors"))
    rows = evaluate(
        Plan(sources=levels, agents=("oracle",), episodes=23, curriculum=True), tmp_path
    )
    assert [row.episodes for row in rows] == [20, 3]


def test_a_second_evaluation_plays_the_model_that_the_name_then_stands_for(tmp_path, monkeypatch):
    plan = Plan(sources=(Source("task_1_easy"),), agents=("openai:same",), episodes=1)
    for first in ("validate", "inspect_model"):
        with endpoint(first, "submit") as model:
            for name, value in model.env.items():
                monkeypatch.setenv(name, value)
            evaluate(plan, tmp_path / first)
        (trace,) = RunFolder(tmp_path / first).traces()
        assert [step.action for step in trace.steps] == [first, "submit"]
