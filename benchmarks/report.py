"""Measures the HTML report's size, and the time to write, open and filter it."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.artifacts import build_demo_target, json_load_command, write_artifacts
from benchmarks.history import write_year
from benchmarks.timing import BIN_FOLDER, time_commands
from benchmarks.verdicts import TargetVerdict, at_most
from harness.browser import chromium, watched_page

# Types into the filter, and returns the seconds until the frame after the list is drawn again.
TIME_KEYSTROKE_JS = """async (text) => {
    const input = document.querySelector("input"), start = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input", {bubbles: true}));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return (performance.now() - start) / 1000;
}"""


def _time_in_browser(report_path: Path) -> tuple[float, float]:
    """Return the median seconds to show the overview, and the longest to filter the checks."""
    open_times, filter_times = [], []
    with chromium() as browser:
        for _ in range(5):
            with watched_page(browser, "file:") as page:
                start = time.perf_counter()
                page.goto(report_path.as_uri())
                page.wait_for_selector(".chart svg")
                open_times.append(time.perf_counter() - start)
                page.get_by_role("navigation").get_by_text("Checks").click()
                page.wait_for_selector("tbody tr")
                for length in range(1, 9):
                    filter_times.append(page.evaluate(TIME_KEYSTROKE_JS, "model_17"[:length]))
    return statistics.median(open_times), max(filter_times)


def measure(folder: Path) -> Iterator[TargetVerdict]:
    demo_target = build_demo_target(folder)
    yield at_most("the demo, MB", (demo_target / "dq_report.html").stat().st_size / 1e6, 0.3)
    for test_count in (1_000, 20_000):
        target = folder / str(test_count)
        write_artifacts(demo_target, target, test_count)
        write_year(target, target / "history.sqlite")
        baseline, report = time_commands(
            {
                "json.load": json_load_command(target),
                "dq report": [BIN_FOLDER / "dq", "report", "--target-path", target, "--history-path", target],
            },
            rounds=3,
        ).values()
        megabytes = (target / "dq_report.html").stat().st_size / 1e6
        open_seconds, filter_seconds = _time_in_browser(target / "dq_report.html")
        print(
            f"{test_count:,}: {megabytes:.2f} MB, written in {report.seconds:.2f} s, "
            f"json.load {baseline.seconds:.2f} s"
        )
        print(f"  opened in {open_seconds:.2f} s, filtered in at most {filter_seconds:.3f} s")
        if test_count == 1_000:
            yield at_most("  MB", megabytes, 1)
            yield at_most("  seconds to write", report.seconds, 1)
        else:
            yield at_most("  seconds to open", open_seconds, 2)
            yield at_most("  seconds to filter", filter_seconds, 0.2)
