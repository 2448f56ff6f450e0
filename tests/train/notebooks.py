import contextlib
import io
import json
from pathlib import Path
from types import SimpleNamespace

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def run_notebook(name, folder):
    """Runs a training notebook's cells from top to bottom, in `folder`."""
    names, printed = {}, io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(printed):
        for cell in json.loads((NOTEBOOKS / f"{name}.ipynb").read_text())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
    return SimpleNamespace(
        out=folder / names["out"],
        config=names["config"],
        comparison=names["comparison"],
        printed=printed.getvalue(),
    )
