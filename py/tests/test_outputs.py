"""The terminal's views and CSV: what they say, and that they fit and keep users' text harmless."""

import csv
import io
import os
import pty
import subprocess
import sys

import pytest
from rich.cells import cell_len

from builders import measurement
from dq.output.margins import paragraph

VIEWS = [
    *(["--show", view] for view in ("incidents", "issues", "gaps", "coverage", "unchecked", "checks")),
    *(["--by", by] for by in ("asset", "dimension", "column", "owner", "tag", "ruleset")),
]
AWKWARD_TEXT = "[bold]x[/] \x1b[31m\x07 =1+1 {n} 日本語"


def add_long_named_models(shop, models):
    """Add a chain of models with long names, each with a test of every status."""
    parent = shop.source("events")
    for index in range(models):
        name = f"int_{'very_long_' * 8}{index}"
        parent = shop.model(name, [parent], meta={"owner": "owner " * 20}, columns={"id": {}})
        for status in ("pass", "fail", "warn", "error", "skipped", None):
            shop.test(parent, status, column_name="id", original_file_path=f"models/{name}/{name}.yml")
    shop.exposure("dashboard", parent)


@pytest.mark.parametrize("models", [0, 5, 2000])
def test_the_overview_fits_one_screen(shop, models):
    add_long_named_models(shop, models)
    lines = shop.text().splitlines()
    assert len(lines) <= 24 and max(map(cell_len, lines)) <= 80
    assert [row.split("  ")[0] for row in lines if row.startswith(("Fix", "Not"))] == [
        "Fix first",
        "Not checked",
    ]
    assert any(row.startswith("2. FAILED") for row in lines) == (models > 0)


@pytest.mark.parametrize("view", [[], *VIEWS], ids=" ".join)
def test_users_text_stays_text_and_inside_the_margin(shop, view):
    add_long_named_models(shop, 2)
    asset = shop.model(AWKWARD_TEXT, meta={"owner": AWKWARD_TEXT}, tags=[AWKWARD_TEXT])
    shop.test(asset, "fail", column_name=AWKWARD_TEXT, meta={"severity": "critical"})
    shop.test(
        asset, "error", result={"message": f"Database Error in test x (a.yml)\n  bad value '{AWKWARD_TEXT}'"}
    )
    text = shop.text(*view)
    assert "\x1b" not in text and "\x07" not in text
    assert "[bold]" in text or view in (["--by", "dimension"], ["--by", "ruleset"])
    pasteable = ("dq rows", "dq waive", "dq suggest", "id: ")
    assert max(cell_len(row) for row in text.splitlines() if not row.lstrip().startswith(pasteable)) <= 80


def test_a_paragraph_wraps_by_cells_and_folds_a_word_that_is_too_long():
    lines = paragraph("a \n b " + "c" * 12 + " 日本語 日本語", width=12, indent=2)
    assert [line.plain for line in lines] == ["  a b", "  cccccccccc", "  cc 日本語", "  日本語"]


def test_a_long_list_of_values_gives_a_short_label(shop):
    values = [f"a_rather_long_value_{index}" for index in range(30)]
    name = "accepted_values_orders_status__" + "__".join(values)
    shop.test(
        shop.model("orders"),
        "fail",
        "dbt.accepted_values",
        name,
        kwargs={"values": values},
        column_name="status",
    )
    assert "1. FAILED medium  orders.status  accepted_values\n" in shop.text()


def test_an_issue_says_what_who_where_and_how_far(shop):
    orders = shop.model("orders", meta={"owner": "ann"})
    shop.exposure("dashboard", shop.model("revenue", [orders]))
    limits = [{"result": "failed", "side": "above", "value": "7", "unit": "percent"}]
    code = measurement(unit="percent", limits=limits, rows_scanned=100_000, failed_rows=7001, metric=7.001)
    shop.test(orders, "fail", "dq.range", "sane", kwargs={"min": 0}, result={"compiled_code": code})
    assert shop.text("--show", "issues").splitlines()[-5:] == [
        "1. FAILED medium  orders  sane",
        "   a value below 0 in 7,001 of 100,000 rows (7.001%); fails above 7%",
        "   validity | ann | models/schema.yml",
        "   feeds 1 model, 1 exposure (dashboard)",
        "   dq rows sane",
    ]


def test_the_matrix_tells_a_gap_from_a_check_that_did_not_run(shop):
    orders = shop.model("orders", meta={"dq_not_applicable": ["accuracy"]})
    shop.test(orders)
    shop.test(orders, "error")
    shop.test(orders, None, "dbt.unique")
    shop.test(orders, "fail", "dbt.accepted_values")
    row = next(row for row in shop.text("--show", "coverage").splitlines() if row.startswith("orders"))
    assert row.split() == ["orders", "n/a", "100?", "gap", "gap", "gap", "?", "0"]


@pytest.mark.parametrize("view", [[], *VIEWS], ids=" ".join)
def test_csv_is_a_table_with_no_formula(shop, view):
    asset = shop.model("=cmd()", meta={"owner": "@ann"}, tags=["+1"], columns={"-x": {}})
    shop.test(asset, "fail", name=" =1+1", column_name="-x")
    shop.test(asset, "error", result={"message": '=a,"b"'})
    rows = list(csv.reader(io.StringIO(shop.text("--format", "csv", *view))))
    assert len(rows) > 1 and {len(row) for row in rows} == {len(rows[0])}
    assert [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))] == []


def test_csv_leaves_the_unknown_empty(shop):
    shop.test(shop.model("orders"), "fail")
    (row,) = csv.DictReader(io.StringIO(shop.text("--format", "csv")))
    assert (row["result"], row["rows_scanned"], row["metric"]) == ("failed", "", "3")


def test_output_goes_to_a_file(shop):
    shop.test(shop.model("orders"))
    assert shop.text("--output", shop.folder / "out/card.txt") == ""
    assert (shop.folder / "out/card.txt").read_text() == shop.text()


def test_a_terminal_gets_colour_and_scoring_imports_no_dbt(shop):
    shop.test(shop.model("orders"), "fail")
    shop.write()
    code = "import sys; sys.modules['dbt'] = None; from dq.cli import main; main(['score'])"
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    screen, terminal = pty.openpty()
    try:
        subprocess.run(
            [sys.executable, "-c", code], cwd=shop.folder, env=environment, stdout=terminal, check=True
        )
        assert b"\x1b[1;31mFAILED" in os.read(screen, 4096)
    finally:
        os.close(screen)
        os.close(terminal)
