import asyncio
import json
import socket
import threading

import pytest

import scrubgym
from scrubgym.agents.endpoint import Endpoint
from scrubgym.agents.models import load_model_agent
from scrubgym.agents.openai import RemoteModel
from scrubgym.runs.rollout import Rollout, rollout
from tests.agents import providers
from tests.agents.providers import choice
from tests.endpoint import HANG, TRICKLE, Raw, endpoint

FILL = '{"action_type": "fill_missing"}'
KEY = "sk-0123456789"


def play(url, episodes=1, temperature=0.0, history=False, **settings):
    agent = RemoteModel("scripted", Endpoint(API_BASE_URL=url, **settings), temperature)
    begun = (
        Rollout(scrubgym.make("null_hunter"), "model", seed, history=history)
        for seed in range(episodes)
    )
    return list(rollout(begun, agent))


def test_the_model_is_sent_the_instructions_and_the_observation_and_its_tokens_are_counted():
    with endpoint(FILL) as served:
        [trace] = play(served.url, API_KEY=KEY)
    instructions = scrubgym.make("null_hunter").instructions
    assert served.requests == [
        {
            "model": "scripted",
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": trace.start.text},
            ],
            "temperature": 0.0,
            "authorization": f"Bearer {KEY}",
        }
    ]
    [step] = trace.steps
    assert (step.action, step.completion_tokens, trace.success) == (FILL, 2, True)
    assert step.prompt_tokens == len(f"{instructions} {trace.start.text}".split())


@pytest.mark.parametrize(
    "reply",
    [
        f"The gaps come first, so: {FILL} That should do.",
        f"```json\n{FILL}\n```",
        f'<think>Perhaps {{"action_type": "done"}}?</think>\n{FILL}',
        f'{{"action_type": "done"}} No, wait: {FILL}',
        f'{{"action": {FILL}}}',
        "fill_missing",
    ],
)
def test_the_action_is_found_wherever_the_model_puts_it(reply):
    with endpoint(reply) as served:
        [trace] = play(served.url)
    assert (len(trace.steps), trace.success) == (1, True)


def test_content_may_come_in_parts_and_usage_may_be_absent():
    parts = [{"type": "thinking", "thinking": "done"}, {"type": "text", "text": FILL}]
    with endpoint(Raw(200, json.dumps({"choices": [{"message": {"content": parts}}]}))) as served:
        [trace] = play(served.url)
    assert [(step.action, step.prompt_tokens) for step in trace.steps] == [(FILL, None)]


@pytest.mark.parametrize("reply", ["", None, "I would rather not.", f"<think>{FILL}"])
def test_an_empty_or_unreadable_reply_costs_a_step(reply):
    with endpoint(reply, FILL) as served:
        [trace] = play(served.url)
    assert [bool(step.error) for step in trace.steps] == [True, False]
    assert trace.success


def test_a_rate_limit_a_server_error_and_a_time_out_are_retried_at_no_cost():
    with endpoint(Raw(429), HANG, Raw(500), FILL) as served:
        [trace] = play(served.url, API_TIMEOUT=1, API_RETRIES=9)
    assert len(served.requests) >= 4
    assert (len(trace.steps), trace.success) == (1, True)


@pytest.mark.parametrize(
    ("answer", "requests", "cause"),
    [
        (Raw(429), 3, "429"),
        (Raw(500), 3, "500"),
        (Raw(401), 1, "401"),
        (Raw(404), 1, "ends in /v1"),
        (Raw(200, ""), 1, "not a chat completion"),
        (Raw(200, "<html>Welcome</html>"), 1, "not a chat completion"),
        (Raw(200, '{"choices": []}'), 1, "not a chat completion"),
    ],
)
def test_a_lasting_failure_errors_the_episode_and_no_other_agent_steps_in(answer, requests, cause):
    with endpoint(answer) as served:
        [trace] = play(served.url, API_RETRIES=2)
    assert (trace.stop, trace.steps, trace.success) == ("errored", [], False)
    assert cause in trace.failure
    assert len(served.requests) == requests


@pytest.mark.parametrize("answer", [HANG, TRICKLE])
def test_a_time_out_bounds_the_whole_answer_and_names_its_setting(answer):
    with endpoint(answer) as served:
        [trace] = play(served.url, API_TIMEOUT=0.3, API_RETRIES=0)
    assert trace.failure.endswith("no answer within 0.3 s (API_TIMEOUT)")


def test_a_refused_connection_names_the_host_but_not_its_password():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        [trace] = play(f"http://me:hunter2@{host}/v1", API_RETRIES=0)
    assert trace.failure.startswith(f"{host}: no connection")
    assert "hunter2" not in trace.failure


@pytest.mark.parametrize("key", [KEY, "sk-42"])
def test_a_key_that_the_server_quotes_is_kept_out_of_the_trace(key):
    with endpoint(f"Your key is {KEY}.", Raw(401, f'{{"error": "bad key {key}"}}')) as served:
        [trace] = play(served.url, API_KEY=key)
    assert "bad key [key]" in trace.failure
    assert key not in trace.model_dump_json()


def test_with_no_key_of_its_own_an_endpoint_is_not_sent_another_providers(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with endpoint(FILL) as served:
        play(served.url)
    assert KEY not in served.requests[0]["authorization"]


def test_requests_run_side_by_side_up_to_the_bound():
    together, seats, crowded = threading.Barrier(3, timeout=60), threading.Semaphore(3), []

    def answer(_):
        crowded.append(not seats.acquire(blocking=False))
        together.wait()
        seats.release()
        return FILL

    with endpoint(answer) as served:
        traces = play(served.url, episodes=9, API_CONCURRENCY=3, API_RETRIES=0)
    assert [trace.success for trace in traces] == [True] * 9
    assert crowded == [False] * 9


def test_sampling_sends_a_seed_that_repeats_between_runs_and_differs_between_steps():
    with endpoint("", FILL, "", FILL) as served:
        for _ in range(2):
            play(served.url, temperature=0.7, API_MAX_TOKENS=64)
    seeds = [request["seed"] for request in served.requests]
    assert seeds[:2] == seeds[2:]
    assert seeds[0] != seeds[1]
    assert {(r["temperature"], r["max_tokens"]) for r in served.requests} == {(0.7, 64)}


def test_errored_episodes_stay_out_of_the_scores_and_alone_are_played_on_resume(cli, tmp_path):
    command = ["eval", "--task", "null_hunter", "--agent", "openai:scripted", "--episodes", 3]
    with endpoint(FILL, Raw(500), FILL) as served:
        env = served.env | {"API_RETRIES": "0", "API_CONCURRENCY": "1"}
        runs = [cli(*command, "--out", "run", "--json", env=env, cwd=tmp_path) for _ in range(2)]
    rows = [json.loads(run.stdout)[0] for run in runs]
    assert [(row["episodes"], row["errored"], row["success_rate"]) for row in rows] == [
        (2, 1, 1.0),
        (3, 0, 1.0),
    ]
    assert len(served.requests) == 4
    assert served.requests[3] == served.requests[1]
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert env["API_KEY"].encode() not in stored


@pytest.mark.parametrize(
    ("provider", "sent", "refused"),
    [
        (providers.openai_reasoning, {"seed", "max_completion_tokens"}, 2),
        (providers.anthropic, {"seed", "max_tokens"}, 1),
        (providers.gemini, {"temperature", "max_tokens"}, 1),
    ],
)
def test_only_what_is_refused_is_left_out_with_one_warning(provider, sent, refused, caplog):
    with endpoint("", FILL, refuse=provider) as served:
        [trace] = play(served.url, temperature=0.7, history=True, API_MAX_TOKENS=64)
    assert trace.success
    assert len(served.requests) == 2 + refused and len(caplog.messages) == refused
    for step, request in zip(trace.steps, served.requests[-2:], strict=True):
        assert step.request.keys() == {"model", *sent}
        assert step.request.items() <= request.items()


def test_requests_in_flight_share_one_warning(caplog):
    with endpoint(FILL, refuse=providers.anthropic) as served:
        assert all(trace.success for trace in play(served.url, episodes=4))
    [warning] = caplog.messages
    assert "refuses `temperature`" in warning


@pytest.mark.parametrize(
    ("provider", "options", "cause"),
    [
        (providers.openai_reasoning, {"temperature": 5}, "above maximum"),
        (providers.gemini, {"API_EXTRA_BODY": {"seed": 1}}, "status 400 Invalid JSON payload"),
        (lambda _: Raw(400, '{"error": "no column temperature"}'), {}, "no column"),
    ],
)
def test_a_users_own_mistake_is_an_error_and_is_not_worked_around(provider, options, cause, caplog):
    with endpoint(FILL, refuse=provider) as served:
        [trace] = play(served.url, **options)
    assert cause in trace.failure and not caplog.messages


def test_further_fields_are_sent_and_recorded_and_a_null_removes_one():
    fields = '{"reasoning_effort": "low", "temperature": null}'
    with endpoint(FILL) as served:
        [trace] = play(served.url, API_EXTRA_BODY=fields)
    assert trace.steps[0].request == {"model": "scripted", "reasoning_effort": "low"}
    assert served.requests[0].keys() == {"model", "messages", "reasoning_effort", "authorization"}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (choice("length", content=FILL), "length"),
        (choice("length", content=None, reasoning_content="First, the"), "length"),
        (providers.OPENAI_OUTPUT_LIMIT, "length"),
        (choice("content_filter", content=""), "content_filter"),
        (choice("content_filter: PROHIBITED_CONTENT"), "content_filter"),
        (choice("SAFETY"), "content_filter"),
        (providers.AZURE_FILTER, "content_filter"),
        (choice(content=None, refusal="I can't help with that."), "refusal"),
        (choice("refusal", content=""), "refusal"),
    ],
)
def test_an_incomplete_reply_is_counted_and_not_carried_out_and_the_model_is_told(answer, reason):
    with endpoint(answer, FILL) as served:
        [trace] = play(served.url, history=True)
    assert trace.incomplete_replies() == {reason: 1}
    assert (len(trace.steps), trace.success) == (2, True)
    assert "was not carried out" in served.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "message",
    [
        {"content": FILL, "reasoning_content": "Only gaps."},
        {"content": FILL, "reasoning": "Only gaps."},
        {"content": [{"thinking": [{"text": "Only gaps."}]}, {"text": FILL}]},
        {"content": "Only gaps.", "tool_calls": [{"function": {"name": "a", "arguments": FILL}}]},
        {"content": "Only gaps.", "tool_calls": [{"function": {"name": "fill_missing"}}]},
    ],
)
def test_the_reasoning_is_kept_and_the_action_may_be_a_tool_call(message):
    with endpoint(choice(**message)) as served:
        [trace] = play(served.url)
    assert ([step.reasoning for step in trace.steps], trace.success) == (["Only gaps."], True)


@pytest.mark.parametrize(
    "provider", [providers.openai_reasoning, providers.anthropic, providers.gemini]
)
def test_a_conversation_is_shortened_to_fit_and_the_trace_gives_each_prompt_back(provider):
    with endpoint("Hm.", "", "Well.", "So.", "Ah.", FILL, refuse=provider) as served:
        [trace] = play(served.url, history=True)
    bodies = [{k: v for k, v in r.items() if k != "authorization"} for r in served.requests]
    answered = [body["messages"] for body in bodies if not provider(body)]
    assert trace.success and trace.steps[1].omitted == 0 < trace.steps[-1].omitted
    assert [prompt.messages() for prompt, _ in trace.prompts()] == answered
    assert answered[-1][1]["content"].startswith(f"{trace.start.text}\n[Steps left out")


def test_a_first_prompt_that_does_not_fit_errors_the_episode(monkeypatch):
    monkeypatch.setattr(providers, "CONTEXT_WORDS", 5)
    with endpoint(FILL, refuse=providers.anthropic) as served:
        [trace] = play(served.url)
    assert "prompt is too long" in trace.failure


@pytest.mark.parametrize("address", ["API_BASE_URL", "OPENAI_BASE_URL"])
def test_openais_headers_go_only_to_the_address_that_they_belong_with(address, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    with endpoint(FILL) as served:
        monkeypatch.setenv(address, served.url)
        episode = Rollout(scrubgym.make("null_hunter"), "model", 0)
        [trace] = rollout([episode], load_model_agent("openai:scripted"))
    assert trace.success
    assert str(served.headers).count("private") == (4 if address == "OPENAI_BASE_URL" else 0)


def test_it_can_be_called_inside_an_event_loop_as_in_a_notebook():
    async def cell(url):
        return play(url)

    with endpoint(FILL) as served:
        assert asyncio.run(cell(served.url))[0].success
