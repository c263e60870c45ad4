"""The share of good rows: its rules, compared with sets of real rows, and how each output shows it."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import dq
from builders import measurement
from dq.dbt.artifacts.row_counts import row_counts_comment
from dq.model.records import Check, Graph, Outcome
from dq.scoring.good_rows import UNKNOWN, GoodRows, good_rows, good_rows_percent


def check_with(outcome, test="dq.range", asset="orders"):
    return Check("id", "name", test, asset, None, "medium", outcome)


def counted(rows, bad_rows, asset="orders"):
    outcome = Outcome("failed" if bad_rows else "passed", rows_scanned=rows, failed_rows=bad_rows)
    return check_with(outcome, asset=asset)


def uncounted(result, failures=None, test="dbt.not_null"):
    return check_with(Outcome(result, metric=failures, unit="failures"), test)


def share_of(*checks):
    return good_rows(checks, Graph())


@pytest.mark.parametrize(
    ("rows", "bad_rows", "percent"),
    [
        (100, 2, 98),
        (3, 1, 66.67),
        (5, 0, 100),
        (10**18, 1, 99.99),
        (10**9, 10**9 - 1, 0.01),
        (5, 5, 0),
        (5, 9, 0),
        (5, -1, None),
        (0, 0, None),
        (5, None, None),
        (None, 3, None),
    ],
)
def test_a_check_and_a_group_of_only_that_check_have_the_same_share(rows, bad_rows, percent):
    check = counted(rows, bad_rows)
    assert good_rows_percent(check.outcome) == share_of(check).percent == percent


# A table of 40 rows is a list of checks, and a check is the set of the rows that it finds bad.
@given(st.lists(st.lists(st.sets(st.integers(0, 39)), min_size=1, max_size=4), min_size=1, max_size=3))
def test_the_share_is_never_under_the_true_one_and_is_exact_unless_it_says_otherwise(tables):
    checks = [
        counted(40, len(rows), f"table_{index}") for index, table in enumerate(tables) for rows in table
    ]
    true_percent = 100 - 100 * sum(len(set().union(*table)) for table in tables) / (40 * len(tables))
    share = share_of(*checks)
    assert share.percent > true_percent - 0.01
    assert share.is_maximum or share.percent == pytest.approx(true_percent, abs=0.01)
    assert (share.percent == 100) == (true_percent == 100)
    assert share_of(*reversed(checks), counted(40, 0, "table_0")) == share


def test_a_table_counts_once_under_all_its_names():
    checks = [counted(100, 10, "seed"), counted(100, 0, "source")]
    graph = Graph(shared_tables=dict.fromkeys(["seed", "source"], ("seed", "source")))
    assert (good_rows(checks, graph).percent, share_of(*checks).percent) == (90, 95)


def test_checks_of_no_single_asset_share_no_rows():
    assert share_of(counted(100, 10, None), replace(counted(100, 20, None), id="other")) == GoodRows(
        85, False
    )


@pytest.mark.parametrize(
    "check",
    [
        uncounted("failed", 2),
        uncounted("warning", 1, test=None),
        uncounted("passed"),
        uncounted("error"),
        uncounted("error", test="dq.custom_query"),
        uncounted("not_evaluated"),
        check_with(Outcome("failed", failed_rows=2)),
    ],
)
def test_a_check_that_may_hide_bad_rows_allows_no_exact_share_and_no_100(check):
    assert share_of(counted(100, 0), check) == UNKNOWN
    assert share_of(counted(100, 2), check) == GoodRows(98, True)


def test_the_share_is_unknown_if_the_larger_fault_was_not_counted():
    assert share_of(counted(100, 2), uncounted("failed", 3)) == UNKNOWN


@pytest.mark.parametrize(
    "check",
    [
        uncounted("passed", 0),
        uncounted("error", test="dq.row_count"),
        uncounted("failed", 9, "dbt.source_freshness"),
        uncounted("failed", 9, "dbt_utils.recency"),
        uncounted("failed", 9, "elementary.volume_anomalies"),
        check_with(Outcome("failed", rows_scanned=900), "dq.historical_stability"),
        check_with(Outcome("failed", rows_scanned=900), "dbt_expectations.expect_column_mean_to_be_between"),
        check_with(Outcome("no_data", rows_scanned=0, failed_rows=0)),
    ],
)
def test_a_check_with_no_bad_row_to_hide_changes_nothing(check):
    assert share_of(check) == UNKNOWN
    assert share_of(counted(100, 2), check) == GoodRows(98, False)


@pytest.fixture
def customers(shop):
    """Return a shop whose emails are missing in 4% of the rows and malformed in 0.5%."""
    shop.new_run(datetime.now(UTC) - timedelta(hours=2))
    model = shop.model("customers")
    for name, status, macro, column, sql in [
        ("filled", "fail", "dq.completeness", "email", measurement(rows_scanned=8000, failed_rows=320)),
        ("formed", "warn", "dq.regex", "email", measurement(rows_scanned=7680, failed_rows=40)),
        ("scanned", "pass", "dbt.not_null", "id", row_counts_comment(8000, 0, has_own_filter=False)),
        ("plain", "pass", "dbt.unique", "phone", "select 1"),
    ]:
        meta = {"scored": name != "formed"}
        shop.test(model, status, macro, name, meta, result={"compiled_code": sql}, column_name=column)
    return shop


def percents(records, key):
    return {record[key]: record["good_rows_percent"] for record in records}


def test_json_has_the_share_of_each_check_column_asset_and_dimension(customers):
    card = customers.card("--by", "column")
    assert percents(card["checks"], "name") == {"filled": 96, "formed": 99.48, "scanned": 100, "plain": None}
    assert percents(card["groups"], "key") == {"email": 96, "id": 100, "phone": None}
    groups = [card["project"], *card["assets"], card["dimensions"]["validity"], card["unclassified"]]
    assert [(group["good_rows_percent"], group["good_rows_is_maximum"]) for group in groups] == [
        (96, True),
        (96, True),
        (99.48, False),
        (None, None),
    ]


def test_text_and_markdown_mark_a_share_that_is_a_best_case(customers):
    assert "completeness 50 96% 2/2" in " ".join(customers.text().split())
    assert "customers.email 0 <=96% 2" in " ".join(customers.text("--by", "column").split())
    assert "good rows 99.48%" in " ".join(customers.text("--show", "checks").split())
    markdown = customers.text("--format", "markdown")
    assert "good rows at most 96%" in markdown
    assert "| completeness | 50 | 96% |" in markdown
    assert "| uniqueness | 100 | unknown |" in markdown


def test_an_overview_with_no_room_for_the_shares_says_where_they_are(customers):
    for index in range(2000):
        sql = measurement(rows_scanned=8000, failed_rows=1)
        macro = "dq.completeness" if index % 2 else "dq.regex"
        customers.test("model.shop.customers", "pass", macro, result={"compiled_code": sql})
    assert "good rows: at most 96% --by dimension" in " ".join(customers.text().split())


def test_csv_and_frames_leave_an_unknown_share_empty(customers):
    rows = csv.DictReader(io.StringIO(customers.text("--format", "csv", "--by", "column")))
    assert percents(rows, "column") == {"email": "96.0", "id": "100.0", "phone": ""}
    card = dq.score(customers.target)
    shares = card.checks.set_index("name")["good_rows_percent"]
    assert shares.dropna().to_dict() == {"filled": 96, "formed": 99.48, "scanned": 100}
    assert card.good_rows_percent == card.assets["good_rows_percent"][0] == 96
    assert card.assets["good_rows_is_maximum"][0]


def test_a_result_from_an_earlier_run_keeps_its_share(customers):
    before = customers.card()
    customers.new_run(datetime.now(UTC))
    customers.result("test.shop.filled.abc123", "error", message="Database Error")
    after = customers.card()
    assert all(check["carried"] for check in after["checks"])
    assert percents(after["checks"], "name") == percents(before["checks"], "name")
    assert (after["project"]["good_rows_percent"], after["project"]["good_rows_is_maximum"]) == (96, True)


def test_a_baseline_serves_with_or_without_the_shares(customers):
    def without_shares(record):
        return {key: value for key, value in record.items() if not key.startswith("good_rows")}

    baseline = customers.folder / "baseline.json"
    for object_hook in (dict, without_shares):
        baseline.write_text(
            json.dumps(json.loads(customers.text("--format", "json"), object_hook=object_hook))
        )
        assert customers.gate("--baseline", baseline) == []
