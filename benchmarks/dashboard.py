"""Processor time of one decision in the dashboard's Clean view, with all that the page then asks.

python -m benchmarks.dashboard PAIRS/hospital/dirty.csv [--baseline OTHER_RELEASES_PYTHON]
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from fastapi.testclient import TestClient

from scrubgym.server.app import create_app

DECISIONS = 20


def measure(file: Path) -> list[float]:
    """Accepts the first finding again and again, and gives the milliseconds of each time."""
    client = TestClient(create_app(), base_url="http://localhost")
    overview = client.put("/file", params={"name": file.name}, content=file.read_bytes()).json()
    times = []
    while overview["findings"] and len(times) < DECISIONS:
        start = time.process_time()
        decision = {"verb": "accept", "finding": 0, "revision": overview["revision"]}
        client.post("/file/decisions", json=decision).raise_for_status()
        overview = client.get("/file").json()
        # The page shows the table or the evidence, so asking for both errs on the slow side.
        client.get("/file/rows").raise_for_status()
        for finding in overview["findings"][:1]:
            if identity := finding.get("identity"):
                client.get("/file/evidence", params={"identity": identity}).raise_for_status()
        times.append(1000 * (time.process_time() - start))
    return times


def _report(name: str, times: list[float]) -> float:
    median = statistics.median(times)
    print(f"{name}: median {median:.0f} ms, slowest {max(times):.0f} ms, of {len(times)} decisions")
    return median


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--baseline", help="the Python of another release, to run this under")
    parser.add_argument("--json", action="store_true", help="print only each decision's time")
    given = parser.parse_args()
    if given.json:
        print(json.dumps(measure(given.file)))
        sys.exit()
    ours = _report("this release", measure(given.file))
    if given.baseline:
        command = [given.baseline, __file__, str(given.file), "--json"]
        theirs = _report("baseline", json.loads(subprocess.check_output(command)))
        print(f"ratio of the medians: {ours / theirs:.2f}")
