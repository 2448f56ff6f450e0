"""Only settings are read here: no request is made."""

import os

import pytest

from scrubgym.agents.endpoint import Endpoint
from scrubgym.agents.models import load_model_agent
from scrubgym.errors import ScrubgymError

HERE, THERE = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"


@pytest.fixture
def read(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def read(dotenv=b"", **environment):
        (tmp_path / ".env").write_bytes(dotenv)
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment)
            endpoint = Endpoint.from_environment()
        return endpoint.url, endpoint.key and endpoint.key.get_secret_value()

    return read


@pytest.mark.parametrize(
    ("environment", "url", "key"),
    [
        ({"API_BASE_URL": HERE}, HERE, None),
        ({"API_BASE_URL": HERE, "HF_TOKEN": "hf"}, HERE, "hf"),
        ({"API_BASE_URL": HERE, "HF_TOKEN": "hf", "API_KEY": "own"}, HERE, "own"),
        ({"API_BASE_URL": f" {HERE}\n", "HF_TOKEN": "hf", "API_KEY": " "}, HERE, "hf"),
        ({"API_BASE_URL": HERE, "OPENAI_API_KEY": "sk"}, HERE, None),
        ({"API_BASE_URL": HERE, "OPENAI_BASE_URL": HERE, "OPENAI_API_KEY": "sk"}, HERE, "sk"),
        ({"OPENAI_BASE_URL": THERE, "OPENAI_API_KEY": "sk"}, THERE, "sk"),
        ({"OPENAI_BASE_URL": THERE, "HF_TOKEN": "hf"}, THERE, None),
    ],
)
def test_a_key_goes_only_to_the_address_that_it_is_meant_for(read, environment, url, key):
    assert read(**environment) == (url, key)


def test_a_dotenv_file_is_read_as_people_save_it_and_the_environment_wins(read):
    saved = f'\ufeffAPI_BASE_URL="{HERE}"  # local\r\nexport API_KEY = abc\r\n'.encode()
    assert read(saved) == (HERE, "abc")
    assert read(saved, API_BASE_URL=THERE) == (THERE, "abc")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "set API_BASE_URL"),
        ({"dotenv": "API_KEY=1".encode("utf-16")}, ".env is not UTF-8"),
        ({"API_BASE_URL": "127.0.0.1:8080"}, "API_BASE_URL: must look like"),
        ({"API_BASE_URL": "http://127.0.0.1:port"}, "API_BASE_URL"),
        ({"API_BASE_URL": HERE, "API_TIMEOUT": "soon"}, "API_TIMEOUT"),
        ({"API_BASE_URL": HERE, "API_CONCURRENCY": "0"}, "API_CONCURRENCY"),
        ({"API_BASE_URL": HERE, "API_EXTRA_BODY": "effort=low"}, "API_EXTRA_BODY: must be a JSON"),
        ({"API_BASE_URL": HERE, "API_EXTRA_BODY": '{"stream": true}'}, "cannot set stream"),
        ({"API_BASE_URL": HERE, "API_KEY": "secret\nline"}, "API_KEY: must be printable"),
    ],
)
def test_a_bad_setting_is_named_and_a_key_never_shown(read, settings, cause):
    with pytest.raises(ScrubgymError, match=cause) as raised:
        read(**settings)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("name", ["openai:", "hf: ", "gpt", "other:model"])
def test_a_name_must_say_where_the_model_runs_and_which_it_is(name):
    with pytest.raises(ScrubgymError, match="names no model"):
        load_model_agent(name)


@pytest.mark.parametrize(
    ("url", "key", "exposed"),
    [
        (HERE, "", True),
        (HERE, "own", False),
        ("https://router.huggingface.co/v1", "", False),
        ("https://abc.endpoints.huggingface.cloud/v1", "", False),
        ("https://huggingface.co.invalid/v1", "", True),
    ],
)
def test_hf_token_is_exposed_to_a_host_that_is_not_hugging_faces(url, key, exposed, monkeypatch):
    for name, value in {"API_BASE_URL": url, "API_KEY": key, "HF_TOKEN": "hf_secret"}.items():
        monkeypatch.setenv(name, value)
    assert Endpoint.from_environment().exposes_hf_token == exposed


def test_a_warning_comes_before_hf_token_is_exposed(monkeypatch, caplog):
    for name, value in {"API_BASE_URL": HERE, "API_KEY": "", "HF_TOKEN": "hf_secret"}.items():
        monkeypatch.setenv(name, value)
    load_model_agent("openai:model")
    assert "HF_TOKEN will be sent to 127.0.0.1:1" in caplog.text
    assert "hf_secret" not in caplog.text
