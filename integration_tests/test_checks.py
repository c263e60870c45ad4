"""Every case, with a read-only role, with --store-failures, on an ephemeral model, and by `dq run`."""

from collections import Counter

import pytest

from cases import ALL_CASES
from dq.model.checks import CHECK_TYPES
from harness.case import Error
from harness.parity import verdicts
from harness.suite import Suite
from harness.warehouses import ENGINES

IN_THE_VIEW = (
    "check_key, asset_id, column_name, dimension, result, rows_scanned, failed_rows, metric, unit, reason"
)
DBT_STATUS = {"failed": "fail", "warning": "warn"}


def each_case(keep=lambda case: True):
    pairs = [
        (engine, name)
        for engine in ENGINES
        for name, (_, case) in ALL_CASES.items()
        if engine in (case.engines or ENGINES) and keep(case)
    ]
    return pytest.mark.parametrize(("engine", "name"), pairs)


class Runs:
    def __init__(self, folder, warehouse):
        self.suite = suite = Suite(folder, warehouse, "cases", ALL_CASES)
        with suite.project.one_process():
            self.read_only = suite.run("test", read_only=True, zone="Asia/Tokyo")
            self.fused = suite.run(read_only=True, zone="Asia/Tokyo")
        self.stored = suite.run(
            "build", "--store-failures", "--exclude", "tag:ephemeral", zone="America/Los_Angeles"
        )
        names = [name for name in suite.cases if self.stored.results[name]["status"] != "error"]
        queries = [f"select * from cases_dbt_test__audit.{suite.aliases[name]}" for name in names]
        recorded, *rows = warehouse.run(
            f"select check_name, {IN_THE_VIEW} from cases.dq_latest_results", *queries
        )
        self.stored_rows = dict(zip(names, rows, strict=True))
        self.recorded = {name: rest for name, *rest in recorded}


@pytest.fixture(scope="module")
def all_runs():
    return {}


@pytest.fixture
def runs(engine, all_runs, request, tmp_path_factory):
    warehouse = request.getfixturevalue(engine)
    if engine not in all_runs:
        all_runs[engine] = None
        all_runs[engine] = Runs(tmp_path_factory.mktemp("cases"), warehouse)
    assert all_runs[engine], "dbt did not get through the suite; see the first error"
    return all_runs[engine]


def assert_errors(check, expected):
    assert check["result"] == "error"
    assert [word for word in expected.words if word not in check["reason"]] == [], check["reason"]


def assert_measured(outcome, name):
    kind, case = ALL_CASES[name]
    check = outcome.checks[name]
    if isinstance(case.expect, Error):
        return assert_errors(check, case.expect)
    assert (check["result"], check["rows_scanned"], check["failed_rows"]) == case.expect, check["reason"]
    assert outcome.results[name]["status"] == DBT_STATUS.get(check["result"], "pass")
    assert bool(check["reason"]) == (check["result"] in ("no_data", "not_evaluated"))
    if case.metric is not None:
        assert check["metric"] == case.metric
    if case.thresholds is not None:
        stated = [(each["result"], each["value"], each["unit"]) for each in check["thresholds"]]
        assert stated == case.thresholds
    if check["result"] == "no_data":
        assert check["metric"] is None
    if check["result"] in DBT_STATUS:
        assert outcome.results[name]["failures"] == (
            check["failed_rows"] if CHECK_TYPES[kind].has_bad_rows else 1
        )


@each_case()
def test_with_a_read_only_role(runs, name):
    assert_measured(runs.read_only, name)


@each_case()
def test_with_stored_failures(runs, name):
    assert_measured(runs.stored, name)
    kind, case = ALL_CASES[name]
    if isinstance(case.expect, Error):
        return
    result, _, bad_rows = case.expect
    stored = runs.stored_rows[name]
    if case.bad is not None:
        assert Counter(row[0] for row in stored) == Counter(case.bad)
    else:
        assert len(stored) == (bad_rows if CHECK_TYPES[kind].has_bad_rows else int(result in DBT_STATUS))


@each_case(lambda case: case.ephemeral)
def test_on_an_ephemeral_model(runs, name):
    kind, case = ALL_CASES[name]
    check = runs.read_only.checks[f"{name}__ephemeral"]
    if isinstance(case.expect, Error):
        return assert_errors(check, case.expect)
    result, _, bad_rows = case.expect
    if "warn_if" in case.config or kind == "suspect_values":
        # The user's condition hides an empty table; what is suspect depends on the column's type.
        result = "not_evaluated"
    assert check["result"] == result, check["reason"]
    assert check["rows_scanned"] is None
    assert check["failed_rows"] == (
        bad_rows if result in DBT_STATUS and CHECK_TYPES[kind].has_bad_rows else None
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_the_hook_records_every_case_as_dq_score_reads_it(runs):
    fields = (
        "key",
        "asset",
        "column",
        "dimension",
        "result",
        "rows_scanned",
        "failed_rows",
        "metric",
        "unit",
    )
    for name in runs.suite.cases:
        check = runs.stored.checks[name]
        assert runs.recorded[name] == [check[field] for field in (*fields, "reason")], name


@pytest.mark.parametrize("engine", ENGINES)
def test_dbt_reports_no_deprecation(runs):
    assert "deprecat" not in runs.read_only.log.lower()


@pytest.mark.parametrize("engine", ENGINES)
def test_one_bad_row_in_100_000_is_not_shown_as_none(runs):
    shown = runs.suite.project.dq(
        "score", "--no-history", "--show", "issues", "--select", "range__one_in_100000"
    ).stdout
    assert "1 of 100,000 rows (0.001%); warns on any" in shown


@pytest.mark.parametrize("engine", ENGINES)
def test_dq_run_gives_what_dbt_test_gives(runs):
    assert verdicts(runs.fused.results) == verdicts(runs.read_only.results)
    # Only what dbt ran has a response from the adapter.
    assert sum(bool(each["adapter_response"]) for each in runs.fused.results.values()) < 10
