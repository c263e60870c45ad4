"""Every view calls a check that neither passed, warned nor failed "not checked"."""

import re
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

from builders import Artifacts, days_ago, dq, measurement
from dq.dbt.finished_run import FinishedRun, NodeOutcome
from dq.features.run.summary import summary_lines

# The option `--show unchecked` keeps its name.
OTHER_NAMES = re.compile(
    r"(?i)verdict|no[ _]data|not[ _]evaluated|undecided|not judged|(?<!--show )unchecked"
)
NO_BAD_ROW = {"result": "failed", "side": "above", "value": "0", "unit": "rows"}
NO_ROWS = measurement(rows_scanned=0, failed_rows=0, on_pass="no_data", limits=[NO_BAD_ROW])
COMMANDS = [
    "score",
    *(f"score --show {view}" for view in ("incidents", "issues", "changes", "gaps", "coverage", "checks")),
    "score --show unchecked",
    "score --by owner",
    "score --format markdown",
    "score --format github",
    "gate --min-checked 100",
    "history",
    *(f"history --check {name}" for name in ("broken", "empty", "skipped")),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Return a project that has each kind of "not checked", and a table that was emptied since yesterday."""
    shop = Artifacts(tmp_path_factory.mktemp("wording"))
    orders, lines = shop.model("orders"), shop.model("lines")
    ids = {
        name: shop.test(orders, None, "dq.range", name, column_name=name)
        for name in ("fine", "broken", "empty", "skipped")
    }
    ids["drained"] = shop.test(lines, None, "dq.range", "drained", {"severity": "critical"})
    shop.new_run(days_ago(1))
    for name in ("fine", "broken", "drained"):
        shop.result(ids[name], "pass", compiled_code=measurement(rows_scanned=9, failed_rows=0))
    shop.card()
    shop.new_run(days_ago(0))
    shop.result(ids["fine"], "pass")
    shop.result(ids["broken"], "error", message="Conversion Error")
    shop.result(ids["skipped"], "skipped")
    for name in ("empty", "drained"):
        shop.result(ids[name], "pass", compiled_code=NO_ROWS)
    shop.card()
    return shop


@pytest.mark.parametrize("command", COMMANDS)
def test_no_view_has_another_name_for_it(shop, command):
    text = dq(*command.split(), "--project-dir", shop.folder).output
    assert "not checked" in text.lower()
    assert OTHER_NAMES.findall(text) == []


def test_junit_says_it_to_people_and_keeps_the_values_for_programs(shop):
    root = ElementTree.fromstring(shop.text("--format", "junit"))
    assert {output.text.split(" | ")[0] for output in root.iter("system-out")} == {
        "PASSED",
        "NOT CHECKED",
        "NOT CHECKED (ERROR)",
        "NOT CHECKED (NO ROWS)",
    }
    assert {skipped.get("type") for skipped in root.iter("skipped")} == {"no_data", "not_evaluated"}


def test_the_header_counts_the_kinds_that_have_a_name(shop):
    assert "4 NOT CHECKED (1 had an error, 2 had no rows)\n" in shop.text()
    assert ", 1 NOT CHECKED\n" in shop.text("--select", "skipped")


def test_an_emptied_table_and_a_change_of_kind_read_naturally(shop):
    assert "1. EMPTIED critical  lines  drained\n" in shop.text()
    assert "drained: emptied, critical: it had rows" in dq("gate", "--project-dir", shop.folder).stdout
    assert "empty: still not checked (no rows)\n" in shop.text("--show", "changes")


def test_the_longest_result_fits_its_column_in_the_history(shop):
    lines = dq("history", "--check", "empty", "--project-dir", shop.folder).stdout.splitlines()
    assert lines[-1].endswith(" not checked (no rows)  there were no rows to judge")
    assert max(map(cell_len, lines)) <= 80


def test_a_run_counts_its_tests_in_the_same_words_and_its_models_in_dbts():
    outcomes = [
        NodeOutcome("node", kind, status, None, 0, sql, "")
        for kind, status, sql in [
            ("model", "error", None),
            ("model", "skipped", None),
            ("test", "pass", None),
            ("test", "pass", NO_ROWS),
            ("test", "error", None),
            ("test", "skipped", None),
        ]
    ]
    *_, summary = summary_lines(FinishedRun(1, None, outcomes, False), shows_database_messages=False)
    assert summary == (
        "This run: 2 models (1 error, 1 skipped), "
        "4 tests (1 pass, 3 not checked: 1 had an error, 1 had no rows)."
    )
