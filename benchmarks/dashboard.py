"""Processor time of one decision in the dashboard's Clean view, from the click to the next frame.

python -m benchmarks.dashboard PAIRS/hospital/dirty.csv [--baseline OTHER_RELEASES_PYTHON]
"""

import argparse
import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.server.process import SERVE, launched

DECISIONS = 20
_ACCEPT = "#findings button[aria-label^=Accept]"
_CLICK_AND_DRAW = """button => new Promise((drawn) => {
    const view = button.closest("section");
    new MutationObserver((_, observer) => {
        if (view.ariaBusy === "true") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(drawn));
    }).observe(view, { attributeFilter: ["aria-busy"] });
    button.click();
})"""


def measure(browser: Browser, python: str, file: Path) -> list[tuple[float, float]]:
    """Accepts the first finding again and again.

    Gives the milliseconds of the server's process and of the page's main thread, for each time.
    """
    with launched(*SERVE, python=python) as (url, server), browser.new_page() as page:
        page.set_default_timeout(300_000)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def clocks() -> tuple[float, float]:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            drawing = next(one["value"] for one in metrics if one["name"] == "TaskDuration")
            return 1000 * sum(server.cpu_times()[:2]), 1000 * drawing

        page.goto(f"{url}/#clean")
        page.set_input_files("#file", file)
        page.wait_for_selector(f"[aria-busy=false] {_ACCEPT}")
        times: list[tuple[float, float]] = []
        while len(times) < DECISIONS and (button := page.query_selector(_ACCEPT)):
            before = clocks()
            button.evaluate(_CLICK_AND_DRAW)
            after = clocks()
            if refusal := page.inner_text("#message"):
                raise RuntimeError(refusal)
            times.append((after[0] - before[0], after[1] - before[1]))
        return times


def _report(name: str, times: list[tuple[float, float]]) -> float:
    totals = [server + page for server, page in times]
    server, page = map(statistics.median, zip(*times, strict=True))
    median = statistics.median(totals)
    print(
        f"{name}: median {median:.0f} ms (server {server:.0f}, page {page:.0f}), "
        f"{min(totals):.0f} to {max(totals):.0f} ms over {len(times)} decisions"
    )
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--baseline", help="the Python of another release, to serve with as well")
    given = parser.parse_args()
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        ours = _report("this release", measure(browser, sys.executable, given.file))
        if given.baseline:
            theirs = _report("baseline", measure(browser, given.baseline, given.file))
            print(f"ratio of the medians: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
