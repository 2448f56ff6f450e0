"""Quick versions of the checks in `benchmarks/server`."""

import gc
import time
from itertools import islice

from benchmarks.server.fuzz import fuzz
from benchmarks.server.memory import steps
from benchmarks.server.sessions import mismatched, play
from scrubgym.envs.episode import Episode
from scrubgym.envs.registry import presets
from scrubgym.server.session import Session
from tests.servers import threaded

TASKS = list({preset.env: task for task, preset in reversed(presets().items())}.values())


def test_concurrent_sessions_each_match_their_replay(server_url):
    traces = play(server_url, TASKS, 32)
    assert len(traces) == 32
    assert not mismatched(traces)


def test_finished_sessions_leave_nothing_behind():
    def alive():
        gc.collect()
        return sum(issubclass(type(found), Session | Episode) for found in gc.get_objects())

    before = alive()
    with threaded() as url:
        playing = steps(url, ["null_hunter", "easy_missing_values"])
        list(islice(playing, 300))
        playing.close()
        # The server lets go of a session a moment after its client does.
        assert any(time.sleep(0.05) or alive() <= before for _ in range(20))


def test_schemathesis_finds_no_server_error(server_url):
    result = fuzz(server_url, 10, "fuzzing")
    assert result.returncode == 0, result.stdout + result.stderr
