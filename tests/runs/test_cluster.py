import os
import signal
import socket

import pytest
from distributed import LocalCluster

from scrubgym.envs.registry import Source
from scrubgym.errors import ScrubgymError
from scrubgym.runs import workers
from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.plan import Plan
from scrubgym.runs.workers import Workers

PLAN = Plan(sources=(Source("full_cleanup"),), agents=("random", "heuristic"), episodes=60)


def test_a_cluster_that_loses_a_worker_writes_the_same_run(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster:
        victim = cluster.workers[0].pid
        unfinished = []

        def kill_one(done, total):
            if done == 1:
                tasks = list(cluster.scheduler.tasks.values())
                unfinished.extend(task for task in tasks if task.state == "processing")
                os.kill(victim, signal.SIGKILL)

        rows = evaluate(
            PLAN, tmp_path / "far", Workers(cluster=cluster.scheduler_address), kill_one
        )
    assert unfinished
    assert rows == evaluate(PLAN, tmp_path / "near")
    far, near = ((tmp_path / name / "traces.jsonl").read_bytes() for name in ("far", "near"))
    assert far == near


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ScrubgymError, match=f"no Dask scheduler answers at {address}"):
            evaluate(PLAN, tmp_path, Workers(cluster=address))
