"""Schemathesis over the OpenAPI description: no request may get a 5xx."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.server.process import SERVE, launched


def fuzz(url: str, examples: int, phases: str) -> subprocess.CompletedProcess[str]:
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
        *("--checks", "not_a_server_error", "--phases", phases, "--max-examples", str(examples)),
        *("--seed", "0", "--generation-database", "none", "--request-timeout", "120"),
    ]
    hooks = Path(__file__).with_name("fuzz_hooks.py")
    env = {**os.environ, "no_proxy": "127.0.0.1", "SCHEMATHESIS_HOOKS": str(hooks)}
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(command, capture_output=True, text=True, env=env, cwd=scratch)


def main() -> None:
    with launched(*SERVE) as (url, _):
        result = fuzz(url, 300, "examples,coverage,fuzzing")
    print(result.stdout, result.stderr)
    raise SystemExit(result.returncode)


if __name__ == "__main__":
    main()
