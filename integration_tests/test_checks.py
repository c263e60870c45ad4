"""Every case of every check, in four modes.

`dbt test` with a read-only role runs on every engine. The other three modes are an ephemeral model,
--store-failures and `dq run`. They run on a case's first engine if that is quick, and with --matrix on all.

DQ_CASES='range__*,regex__*' narrows the cases by their names.
"""

import os
from collections import Counter
from fnmatch import fnmatchcase

import pytest

from cases import ALL_CASES
from dq.model.checks import CHECK_TYPES
from harness.case import ExpectedError
from harness.engines import ENGINES, QUICK_ENGINES, why_unjudged
from harness.parity import verdicts
from harness.suite import EPHEMERAL_TAG, EVERY_MODE_TAG, Suite

# The columns of the view dq_latest_results, each with its field in the scorecard's checks.
VIEW_COLUMNS = {
    "check_key": "key",
    "asset_id": "asset",
    "column_name": "column",
    **{
        name: name
        for name in ("dimension", "result", "rows_scanned", "failed_rows", "metric", "unit", "reason")
    },
}
DBT_STATUS = {"failed": "fail", "warning": "warn"}


CASE_PATTERNS = os.environ.get("DQ_CASES", "*").split(",")
CHOSEN_CASES = {
    name: pair for name, pair in ALL_CASES.items() if any(fnmatchcase(name, glob) for glob in CASE_PATTERNS)
}


def first_engine(case):
    return next((engine for engine in QUICK_ENGINES if case.runs_on(engine)), None)


def matrix_unless(runs_by_default):
    return [] if runs_by_default else [pytest.mark.matrix]


def skip_if_unjudged(engine, name):
    reason = why_unjudged(engine, name)
    return [pytest.mark.skip(f"Some cases are not judged on {engine}. {reason}")] if reason else []


def for_each_case(on_every_engine=False, only_ephemeral=False):
    parameters = [
        pytest.param(
            engine,
            name,
            marks=[
                *matrix_unless(on_every_engine or engine == first_engine(case)),
                *skip_if_unjudged(engine, name),
                *(skip_if_unjudged(engine, f"{name}__ephemeral") if only_ephemeral else []),
            ],
        )
        for engine in ENGINES
        for name, (_, case) in CHOSEN_CASES.items()
        if case.runs_on(engine) and (case.ephemeral or not only_ephemeral)
    ]
    return pytest.mark.parametrize(("engine", "name"), parameters)


for_each_engine = pytest.mark.parametrize("engine", ENGINES)
for_each_engine_with_every_mode = pytest.mark.parametrize(
    "engine", [pytest.param(engine, marks=matrix_unless(engine in QUICK_ENGINES)) for engine in ENGINES]
)


class Runs:
    """The outcomes of all cases on one engine."""

    def __init__(self, folder, warehouse, is_matrix):
        cases = {
            name: (check, case)
            for name, (check, case) in CHOSEN_CASES.items()
            if case.runs_on(warehouse.name) and not why_unjudged(warehouse.name, name)
        }
        self.in_every_mode = [
            name for name, (_, case) in cases.items() if is_matrix or first_engine(case) == warehouse.name
        ]
        suite = Suite(folder, warehouse, cases, self.in_every_mode)
        # The sessions are in time zones far from UTC, which must change no result.
        self.read_only = suite.run("dbt", "test", read_only=True, zone="Asia/Tokyo")
        self.one_in_100_000 = suite.project.dq(
            "score", "--no-history", "--show", "issues", "--select", "range__one_in_100000"
        ).stdout
        if self.in_every_mode:
            self._run_other_modes(suite, warehouse)

    def _run_other_modes(self, suite, warehouse):
        selection = ("--select", f"tag:{EVERY_MODE_TAG}")
        self.by_dq_run = suite.run("dq", "run", "--no-history", *selection, read_only=True, zone="Asia/Tokyo")
        # `package:dq` builds the tables of the history, in which the hook then records this run.
        build = ("build", "--store-failures", *selection, "package:dq", "--exclude", f"tag:{EPHEMERAL_TAG}")
        self.stored = suite.run("dbt", *build, zone="America/Los_Angeles")
        names = [name for name in self.in_every_mode if self.stored.results[name]["status"] != "error"]
        recorded, *stored_rows = warehouse.run(
            f"select check_name, {', '.join(VIEW_COLUMNS)} from cases.dq_latest_results",
            *(f"select * from cases_dbt_test__audit.{suite.aliases[name]}" for name in names),
        )
        self.stored_rows = dict(zip(names, stored_rows, strict=True))
        self.recorded = {name: cells for name, *cells in recorded}


@pytest.fixture(scope="module")
def runs_by_engine():
    return {}


@pytest.fixture
def runs(engine, runs_by_engine, request, tmp_path_factory):
    warehouse = request.getfixturevalue(engine)
    if engine not in runs_by_engine:
        # If the runs fail, this keeps each later test from trying them again.
        runs_by_engine[engine] = None
        is_matrix = request.config.getoption("matrix")
        runs_by_engine[engine] = Runs(tmp_path_factory.mktemp("cases"), warehouse, is_matrix)
    assert runs_by_engine[engine], "dbt did not get through the cases. See the first error."
    return runs_by_engine[engine]


def assert_errors(check, expected):
    assert check["result"] == "error"
    assert [word for word in expected.words if word not in check["reason"]] == [], check["reason"]


def assert_measured(outcome, name):
    check_type, case = ALL_CASES[name]
    check = outcome.checks[name]
    if isinstance(case.expected, ExpectedError):
        return assert_errors(check, case.expected)
    assert (check["result"], check["rows_scanned"], check["failed_rows"]) == case.expected, check["reason"]
    assert outcome.results[name]["status"] == DBT_STATUS.get(check["result"], "pass")
    assert bool(check["reason"]) == (check["result"] in ("no_data", "not_evaluated"))
    if case.metric is not None:
        assert check["metric"] == case.metric
    if case.details is not None:
        assert {key: check["details"].get(key) for key in case.details} == case.details
    if case.thresholds is not None:
        thresholds = [
            (threshold["result"], threshold["value"], threshold["unit"]) for threshold in check["thresholds"]
        ]
        assert thresholds == case.thresholds
    if check["result"] == "no_data":
        assert check["metric"] is None
    if check["result"] in DBT_STATUS:
        failures = check["failed_rows"] if CHECK_TYPES[check_type].has_bad_rows else 1
        assert outcome.results[name]["failures"] == failures


@for_each_case(on_every_engine=True)
def test_with_a_read_only_role(runs, name):
    assert_measured(runs.read_only, name)


@for_each_case()
def test_with_stored_failures(runs, name):
    assert_measured(runs.stored, name)
    check_type, case = ALL_CASES[name]
    if isinstance(case.expected, ExpectedError):
        return
    result, _, bad_rows = case.expected
    stored_rows = runs.stored_rows[name]
    if case.bad_values is not None:
        assert Counter(row[0] for row in stored_rows) == Counter(case.bad_values)
    elif CHECK_TYPES[check_type].has_bad_rows:
        assert len(stored_rows) == bad_rows
    elif "timestamp_column" in case.arguments:
        # A monitor stores its recent buckets.
        assert bool(stored_rows) == (result in DBT_STATUS)
    else:
        assert len(stored_rows) == int(result in DBT_STATUS)


@for_each_case(only_ephemeral=True)
def test_on_an_ephemeral_model(runs, name):
    check_type, case = ALL_CASES[name]
    check = runs.read_only.checks[f"{name}__ephemeral"]
    if isinstance(case.expected, ExpectedError):
        return assert_errors(check, case.expected)
    result, _, bad_rows = case.expected
    if "warn_if" in case.config or check_type == "suspect_values":
        # The user's condition hides an empty table, and what is suspect depends on the column's type.
        result = "not_evaluated"
    assert check["result"] == result, check["reason"]
    assert check["rows_scanned"] is None
    counts_bad_rows = result in DBT_STATUS and CHECK_TYPES[check_type].has_bad_rows
    assert check["failed_rows"] == (bad_rows if counts_bad_rows else None)


@for_each_engine_with_every_mode
def test_the_hook_records_every_case_as_dq_score_reads_it(runs):
    for name in runs.in_every_mode:
        check = runs.stored.checks[name]
        if check["metric"] is not None:
            # dbt 2's fromjson can change the last digit of a float.
            check = check | {"metric": pytest.approx(check["metric"], rel=1e-15, abs=0)}
        assert runs.recorded[name] == [check[field] for field in VIEW_COLUMNS.values()], name


@for_each_engine
def test_dbt_reports_no_deprecation(runs):
    assert "deprecat" not in runs.read_only.output.lower()


@for_each_engine
def test_one_bad_row_in_100_000_is_not_shown_as_none(runs):
    assert "1 of 100,000 rows (0.001%); warns on any" in runs.one_in_100_000


@for_each_engine_with_every_mode
def test_dq_run_gives_what_dbt_test_gives(runs):
    by_dbt_test = {
        name: result
        for name, result in runs.read_only.results.items()
        if name.removesuffix("__ephemeral") in runs.in_every_mode
    }
    assert verdicts(runs.by_dq_run.results) == verdicts(by_dbt_test)
    # Only a test that dbt itself ran has a response from the adapter.
    assert sum(bool(result["adapter_response"]) for result in runs.by_dq_run.results.values()) < 10
