import json
import random

import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.table import Table
from scrubgym.truth.corpus import Corpus, tidy


def names(corpus, split):
    return [file.name for file in corpus.tables(split)]


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())


def test_in_a_flat_folder_the_split_follows_from_the_content_alone(tmp_path):
    for number in range(12):
        write(tmp_path / f"{number}.csv", f"a,b\nx,v{number}\n")
        write(tmp_path / f"{number} again.json", json.dumps([{"a": "x", "b": f"v{number}"}]))
    train, test = (set(names(Corpus(tmp_path), split)) for split in ("train", "test"))
    assert train and test and not train & test and len(train | test) == 24
    assert all((f"{number}" in test) == (f"{number} again" in test) for number in range(12))


def test_a_table_that_is_in_both_folders_is_kept_out_of_train(tmp_path):
    write(tmp_path / "train/own.csv", "a,b\n1,2\n")
    write(tmp_path / "train/leaked.csv", "a;b\r\n3;4\r\n")
    write(tmp_path / "test/held.csv", "a,b\n3,4\n")
    assert (names(Corpus(tmp_path), "train"), names(Corpus(tmp_path), "test")) == (
        ["own"],
        ["held"],
    )


def test_an_unreadable_table_is_passed_over_with_its_cause(tmp_path, caplog):
    write(tmp_path / "train/good.csv", "a,b\n1,2\n")
    write(tmp_path / "train/bad.csv", "")
    write(tmp_path / "train/README.md", "No table.")
    corpus = Corpus(tmp_path)
    assert names(corpus, "train") == ["good"]
    assert list(corpus.unreadable("train")) == ["bad.csv"]
    assert "it is empty" in corpus.unreadable("train")["bad.csv"]
    for seed in range(2):
        assert len(list(corpus.tables("train", random.Random(seed)))) == 1
    assert caplog.text.count("bad.csv: it is empty") == 1


def test_a_folder_without_tables_is_refused(tmp_path):
    with pytest.raises(ScrubgymError, match="holds no table"):
        Corpus(tmp_path)
    with pytest.raises(ScrubgymError, match="is not a folder"):
        Corpus(tmp_path / "absent")
    write(tmp_path / "2024/sales.csv", "a,b\n1,2\n")
    with pytest.raises(ScrubgymError, match="other subfolders are not read"):
        Corpus(tmp_path)


def test_the_subfolders_are_the_splits_in_any_letter_case(tmp_path):
    write(tmp_path / "Train/own.csv", "a,b\n1,2\n")
    write(tmp_path / "TEST/held.csv", "a,b\n3,4\n")
    corpus = Corpus(tmp_path)
    assert (names(corpus, "train"), names(corpus, "test")) == (["own"], ["held"])
    assert [path.name for path in corpus.paths] == ["own.csv", "held.csv"]


@pytest.mark.parametrize(
    ("cells", "tidied"),
    [
        ([" a  b ", "N/A", "", "null"], ["a b", None, None, None]),
        (["12", "NA", "***", "None"], ["12", None, None, None]),
        (["Mild", "None", "NA", "-"], ["Mild", "None", None, None]),
        (["ZA", "NA", "BW", "za"], ["ZA", "NA", "BW", "za"]),
        (["Salem", "SALEM", "Salem", "Nan"], ["Salem", "Salem", "Salem", "Nan"]),
    ],
)
def test_tidying_removes_what_would_pass_for_an_incident(cells, tidied):
    assert tidy(Table.of({"x": cells}))["x"].cells() == tidied
