from pathlib import Path

import pytest
import yaml
from openenv.cli._cli_utils import validate_env_structure

from scrubgym.errors import ScrubgymError
from scrubgym.server.space import write_space

CHECKOUT = Path(__file__).parents[2]


def test_the_folder_passes_the_check_of_openenv_push_and_holds_only_text(tmp_path, cli):
    assert cli("space", tmp_path, cwd=CHECKOUT).returncode == 0
    assert validate_env_structure(tmp_path) == []
    front_matter = yaml.safe_load((tmp_path / "README.md").read_text().split("---")[1])
    assert (front_matter["sdk"], front_matter["app_port"]) == ("docker", 7860)
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        assert "\0" not in path.read_text(encoding="utf-8"), path
    for line in (tmp_path / "Dockerfile").read_text().splitlines():
        if line.startswith("COPY "):
            assert all((tmp_path / name).exists() for name in line.split()[1:-1])
    compile((tmp_path / "client.py").read_text(), "client.py", "exec")


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(ScrubgymError, match="not empty"):
        write_space(CHECKOUT, tmp_path)
    with pytest.raises(ScrubgymError, match="in a checkout"):
        write_space(tmp_path, tmp_path / "space")
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
