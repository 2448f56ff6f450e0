import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.truth.public_data import PublicData, fetch, public_corpus, public_pairs

CONTENT = {"dirty.csv": b"city\nbern\n", "clean.csv": b"city\nBern\n"}
FILES = {
    n: {"path": f"a b/{n}", "sha256": hashlib.sha256(c).hexdigest()} for n, c in CONTENT.items()
}
PAIR = PublicData("owner/tables", "abc123", "Apache-2.0", "its authors", FILES)


@pytest.fixture
def host(tmp_path):
    """The address of a loopback server of the folder `served`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def publish(tmp_path, pair, content):
    for name, body in content.items():
        path = tmp_path / "served" / pair.repository / pair.commit / pair.files[name]["path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(body)


def test_a_pair_is_fetched_once_and_never_over_a_users_file(tmp_path, host):
    publish(tmp_path, PAIR, CONTENT)
    folder = tmp_path / "pair"
    assert fetch(PAIR, folder, host) and not fetch(PAIR, folder, host)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == CONTENT
    (folder / "clean.csv").write_text("mine")
    with pytest.raises(ScrubgymError, match="not the published file"):
        fetch(PAIR, folder, host)


@pytest.mark.parametrize(
    ("clean", "cause"), [({"clean.csv": b"other"}, "published hash"), ({}, "cannot download")]
)
def test_a_wrong_or_missing_file_is_not_saved(tmp_path, host, clean, cause):
    publish(tmp_path, PAIR, {"dirty.csv": CONTENT["dirty.csv"], **clean})
    with pytest.raises(ScrubgymError, match=cause):
        fetch(PAIR, tmp_path / "pair", host)
    assert [path.name for path in (tmp_path / "pair").iterdir()] == ["dirty.csv"]


def test_an_unknown_name_lists_the_pairs(run, host):
    with pytest.raises(ScrubgymError, match="the pairs are hospital"):
        run(f"pairs fetch nothing --host {host}")


def test_the_command_fetches_every_pair_by_its_pinned_hash(tmp_path, host, pairs, run):
    for name, pair in public_pairs().items():
        publish(tmp_path, pair, {file: (pairs / name / file).read_bytes() for file in pair.files})
    result = run(["pairs", "fetch", "--out", str(tmp_path / "out"), "--host", host])
    assert (
        result.stdout.count("fetched. Credit:") == len(list(tmp_path.glob("out/*/*.csv"))) / 2 == 9
    )


def test_the_command_fetches_the_corpus_by_its_pinned_hashes(tmp_path, host, corpus, run):
    data = public_corpus()
    publish(tmp_path, data, {name: (corpus / name).read_bytes() for name in data.files})
    command = ["corpus", "fetch", "--out", str(tmp_path / "out"), "--host", host]
    assert "241 fetched" in run(command).stdout
    counts = [len(list(tmp_path.glob(f"out/{part}/*"))) for part in ("train", "test", "pairs/*")]
    assert counts == [119, 48, 37]
    (tmp_path / "out" / min(data.files)).unlink()
    assert "1 fetched, 240 already there.\nCredit: " in run(command).stdout
