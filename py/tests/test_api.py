"""The Python API gives what the commands give, and is safe to call inside another program."""

import csv
import errno
import gc
import io
import json
import os
import pickle
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import click
import pandas as pd
import pytest
from click.testing import CliRunner
from hatchling.build import build_wheel

import builders
import dq
from builders import days_ago, measurement
from dq.cli import main

REPOSITORY = Path(__file__).parents[2]
SECRET = "ada@example.com"
TIMESTAMP = "datetime64[us, UTC]"


@pytest.fixture(autouse=True)
def without_path_variables(monkeypatch):
    for name in list(os.environ):
        if name.endswith(("PROJECT_DIR", "TARGET_PATH", "HISTORY_PATH")):
            monkeypatch.delenv(name)


@pytest.fixture
def project(shop):
    """A fresh run with a pass, a failure, an error, a skip and a model that has no check."""
    shop.new_run(datetime.now(UTC))
    orders = shop.model("orders", tags=["finance"])
    customers = shop.model("customers")
    shop.model("returns", [orders])
    shop.test(orders, name="has_ids", macro="dbt.unique", kwargs={"column_name": "id"})
    counted = measurement(rows_scanned=10, failed_rows=3, metric=3)
    shop.test(orders, "fail", name="=has_emails", macro="dq.completeness", result={"compiled_code": counted})
    shop.test(customers, "error", name="broken", result={"message": f"Conversion Error: '{SECRET}'"})
    shop.test(customers, "skipped", name="skipped", macro="dbt.unique")
    (shop.folder / "dbt_project.yml").write_text("name: shop\n")
    shop.write()
    return shop


def command_output(project, *arguments):
    return builders.dq(*arguments, "--project-dir", project.folder).stdout


def assert_same_table(frame, csv_text):
    """Compare a frame with a command's CSV, which escapes formulas and has words for missing scores."""
    header, *rows = csv.reader(io.StringIO(csv_text))
    assert list(frame.columns) == header and len(frame) == len(rows)
    for frame_row, csv_row in zip(frame.itertuples(index=False), rows, strict=True):
        for cell, text in zip(frame_row, csv_row, strict=True):
            if pd.isna(cell):
                assert text in ("", "no check", "not scored", "not applicable", "not selected", "none")
            elif isinstance(cell, str):
                assert cell == text.removeprefix("'")
            elif isinstance(cell, pd.Timestamp):
                assert cell == pd.to_datetime(text, utc=True)
            else:
                assert cell == json.loads(text)


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ({}, []),
        ({"select": "orders customers"}, ["--select", "orders", "customers"]),
        ({"select": ["orders+"], "exclude": "returns"}, ["--select", "orders+", "--exclude", "returns"]),
        ({"no_history": True}, ["--no-history"]),
        ({"this_run": True, "error_messages": True}, ["--this-run", "--error-messages"]),
    ],
)
def test_a_score_is_that_of_the_command(project, arguments, flags):
    card = dq.score(project.target, **arguments)
    document = json.loads(command_output(project, "score", "--format", "json", *flags))
    assert card.to_dict() == document
    assert (card.score, card.notices) == (document["project"]["score"], document["notices"])
    assert card.coverage_percent == document["project"]["coverage_percent"]
    for table in ("checks", "issues", "incidents", "gaps"):
        csv_text = command_output(project, "score", "--format", "csv", "--show", table, *flags)
        assert_same_table(getattr(card, table), csv_text)
    assert_same_table(card.assets, command_output(project, "score", "--format=csv", "--by=asset", *flags))
    reasons = card.not_applicable.sort_values("dimension")
    reasons = (reasons["dimension"] + ": " + reasons["reason"]).groupby(reasons["asset"]).agg("; ".join)
    coverage = card.coverage.join(reasons.rename("not_applicable_reasons"), on="asset")
    coverage = coverage.merge(card.assets[["asset", "same_table_as", "fed_by"]], how="left")
    assert_same_table(coverage, command_output(project, "score", "--format=csv", "--show=coverage", *flags))


def test_frames_are_typed_and_hold_na_for_what_was_not_checked(project):
    card = dq.score(str(project.target))
    checks = card.checks.set_index("name")
    dtypes = {name: str(dtype) for name, dtype in checks.dtypes.items() if dtype != "string"}
    assert dtypes == {
        **dict.fromkeys(
            ["rows_scanned", "failed_rows", "downstream_models", "downstream_exposures"], "Int64"
        ),
        **dict.fromkeys(["scored", "carried"], "bool"),
        **dict.fromkeys(["measured_at", "since"], TIMESTAMP),
        **dict.fromkeys(["metric", "good_rows_percent"], "Float64"),
    }
    assert list(checks.loc["=has_emails", ["result", "rows_scanned", "failed_rows"]]) == ["failed", 10, 3]
    assert checks.loc["skipped", ["failed_rows", "metric", "owners"]].isna().all()
    assert list(card.issues["name"]) == ["=has_emails"]

    coverage = card.coverage.set_index("asset")
    assert set(map(str, coverage.dtypes)) == {"Int64"}
    assert coverage.loc["model.shop.orders"].dropna().to_dict() == {"completeness": 0, "uniqueness": 100}
    assert coverage.loc[["model.shop.customers", "model.shop.returns"]].isna().all(axis=None)


def test_empty_frames_keep_their_columns_and_dtypes(project):
    full = dq.score(project.target)
    empty = dq.score(project.target, select="orders", exclude="orders")
    assert empty.score is None
    for table in ("checks", "issues", "incidents", "assets", "coverage", "gaps"):
        assert getattr(empty, table).empty
        assert getattr(empty, table).dtypes.equals(getattr(full, table).dtypes)


def test_results_can_be_pickled_and_hold_no_message_that_was_withheld(project):
    verdict = dq.gate(project.target)
    pickled = pickle.dumps(verdict)
    assert SECRET.encode() not in pickled
    copy = pickle.loads(pickled)
    assert not copy and copy.card.checks.equals(verdict.card.checks)
    assert SECRET in " ".join(dq.gate(project.target, error_messages=True).reasons)


@pytest.mark.parametrize(
    ("arguments", "flags", "passes"),
    [
        ({}, "", False),
        ({"fail_on": "high", "allow": "errors"}, "--fail-on high --allow errors", True),
        (
            {"fail_on": "none", "allow": ["errors"], "min_score": 90},
            "--fail-on none --allow errors --min-score 90",
            False,
        ),
        (
            {"min_score": {"project": 10, "tag:finance": 60.5}},
            "--min-score 10 --min-score tag:finance=60.5",
            False,
        ),
        ({"require": ["validity"], "min_checked": 90}, "--require validity --min-checked 90", False),
        ({"select": "has_ids", "stale_after_hours": 2}, "--select has_ids --stale-after 2", True),
    ],
)
def test_a_verdict_is_that_of_the_command(project, arguments, flags, passes):
    verdict = dq.gate(project.target, **arguments)
    document = json.loads(command_output(project, "gate", "--format", "json", *flags.split()))
    assert verdict.to_dict() == document
    assert verdict.passed is bool(verdict) is passes
    assert (verdict.summary, verdict.notices) == (document["verdict"], document["notices"])
    assert verdict.reasons == [breach["message"] for breach in document["breaches"]]


def test_each_call_reads_dq_yml_and_arguments_add_to_it(project):
    assert not dq.gate(project.target)
    (project.folder / "dq.yml").write_text("gate: {fail_on: none, allow: [errors], min_score: 40}")
    assert dq.gate(project.target)
    assert not dq.gate(project.target, min_score={"completeness": 50})


def test_a_failure_stands_until_a_later_run_passes(shop):
    orders = shop.model("orders")
    failing, passing = shop.test(orders, None), shop.test(orders, None, macro="dbt.unique")

    def run_dbt(statuses):
        shop.new_run(datetime.now(UTC))
        for test, status in statuses.items():
            shop.result(test, status)
        shop.write()

    run_dbt({failing: "fail", passing: "pass"})
    first = dq.score(project_dir=shop.folder)
    run_dbt({passing: "pass"})
    verdict = dq.gate(project_dir=shop.folder)
    assert not verdict and list(verdict.card.issues["carried"]) == [True]
    assert dq.score(project_dir=shop.folder, this_run=True).score == 100
    run_dbt({failing: "pass"})
    assert dq.gate(project_dir=shop.folder)
    assert list(first.issues["carried"]) == [False]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"by": "asset"},
        {"by": "dimension", "select": "orders"},
        {"by": "check", "asset": "orders"},
        {"dimension": "uniqueness"},
        {"check": "has_ids"},
    ],
)
def test_daily_scores_are_those_of_the_command(project, arguments):
    dq.score(project.target)
    flags = [word for name, argument in arguments.items() for word in (f"--{name}", argument)]
    csv_text = command_output(project, "history", "--format", "csv", "--days", 3, *flags)
    assert_same_table(dq.daily_scores(project.target, days=3, **arguments), csv_text)


def test_a_day_without_a_run_is_na(project):
    before_any_run = dq.daily_scores(project.target, by="asset")
    assert before_any_run.empty and "No run is recorded" in before_any_run.attrs["notices"][0]
    dq.score(project.target)
    assert dq.daily_scores(project.target, by="asset").dtypes.equals(before_any_run.dtypes)

    days = dq.daily_scores(project.target, days=2).set_index("date")
    assert str(days.index.dtype) == TIMESTAMP and set(map(str, days.dtypes)) == {"Int64"}
    assert days.loc[days_ago(1)].isna().all() and days.loc[days_ago(0), "score"] == 50


def test_the_environment_gives_paths_as_it_does_to_the_commands(project, monkeypatch):
    project.target.rename(project.folder / "artifacts")
    monkeypatch.setenv("DBT_PROJECT_DIR", str(project.folder))
    monkeypatch.setenv("DBT_TARGET_PATH", "artifacts")
    monkeypatch.setenv("DQ_HISTORY_PATH", str(project.folder / "shared.db"))
    monkeypatch.setenv("HOME", str(project.folder))
    assert dq.score().score == dq.daily_scores(days=1)["score"].item() == 50
    dq.score(history_path="~/own.db")
    assert {path.name for path in project.folder.glob("*.db")} == {"shared.db", "own.db"}


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("score", {"target_path": "nowhere"}, "There is no"),
        ("score", {"target_path": "x" * 5000}, "File name too long"),
        ("score", {"target_path": "a\0b"}, "target_path is"),
        ("score", {"history_path": 3}, "history_path is 3"),
        ("score", {"select": "ordrs"}, "Did you mean 'orders'"),
        ("score", {"select": [1]}, "select is [1]"),
        ("score", {"error_messages": "False"}, "Give True or False"),
        ("gate", {"min_score": 0.9}, "from 0 to 100"),
        ("gate", {"min_score": float("nan")}, "from 0 to 100"),
        ("gate", {"fail_on": "hgih"}, "Did you mean 'high'"),
        ("gate", {"fail_on": False}, "fail_on is False"),
        ("gate", {"require": {"orders": "validity"}}, "list of strings"),
        ("gate", {"stale_after_hours": 0}, "above 0"),
        ("gate", {"baseline": "missing.json"}, "does not exist"),
        ("gate", {"baseline": "."}, "Is a directory"),
        ("daily_scores", {"days": 0}, "from 1 to 3660"),
        ("daily_scores", {"days": 1.5}, "whole number"),
        ("daily_scores", {"by": "owner"}, "asset, dimension, check"),
        ("daily_scores", {"asset": ["orders"]}, "one name"),
    ],
)
def test_bad_input_raises_dq_error(project, function, arguments, message):
    with pytest.raises(dq.DqError, match=re.escape(message)):
        getattr(dq, function)(project_dir=project.folder, **arguments)


def test_threads_record_a_run_once_and_leave_the_process_as_it_was(project, capfd):
    working_directory = Path.cwd()
    with ThreadPoolExecutor(6) as pool:
        verdicts = list(pool.map(lambda _: dq.gate(project.target), range(12)))
    dq.daily_scores(project.target)
    assert all(verdict.card.to_dict() == verdicts[0].card.to_dict() for verdict in verdicts)
    assert capfd.readouterr() == ("", "") and gc.isenabled() and Path.cwd() == working_directory
    assert len(project.history()["runs"]) == 1


def modules_after(code, folder):
    """Run the code in a new Python that cannot import dbt, and return the modules that it loaded."""
    script = f"import sys; sys.modules['dbt'] = None\n{code}\nprint(*sys.modules, file=sys.stderr)"
    process = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return set(process.stderr.split())


def test_importing_dq_loads_none_of_it(tmp_path):
    assert not any(module.startswith("dq.") for module in modules_after("import dq", tmp_path))


@pytest.mark.parametrize("argument", ["--help", "score"])
def test_commands_import_neither_pandas_nor_the_api(project, argument):
    code = f"from dq.cli import main; main([{argument!r}], standalone_mode=False)"
    assert not {"pandas", "dq.features.api"} & modules_after(code, project.folder)


def test_pandas_is_imported_for_the_first_frame(project):
    code = (
        "import dq; card = dq.gate().card; assert 'pandas' not in sys.modules; card.checks; dq.daily_scores()"
    )
    assert "pandas" in modules_after(code, project.folder)


def test_no_subpackage_can_hide_a_public_name():
    assert not {path.stem for path in Path(dq.__file__).parent.iterdir()} & set(dq.__all__)
    assert all(name in dir(dq) and getattr(dq, name) for name in dq.__all__)
    assert not hasattr(dq, "scores")


def test_the_wheel_is_marked_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        assert "dq/py.typed" in wheel.namelist()


def test_the_examples_in_the_manual(project, monkeypatch, capsys):
    # An errored check would fail the gate even with a baseline.
    project.run_results["results"] = [
        row for row in project.run_results["results"] if row["status"] != "error"
    ]
    project.write()
    monkeypatch.chdir(project.folder)
    for example in re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/api.md").read_text(), re.DOTALL):
        code = compile(example, "api.md", "exec")
        if not re.search("airflow|dagster", example):
            exec(code, {})
    assert "FAIL: 1 score under the minimum" in capsys.readouterr().out
    assert (project.folder / "dq_baseline.json").exists()


def run_gate_that_raises(project, monkeypatch, error):
    def raise_error(*_):
        raise error

    monkeypatch.setattr("dq.features.gate.request.run_gate", raise_error)
    return CliRunner().invoke(main, ["gate", "--project-dir", str(project.folder)])


def test_a_bug_in_a_command_exits_2_with_its_traceback(project, monkeypatch):
    outcome = run_gate_that_raises(project, monkeypatch, KeyError("orders"))
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert outcome.stderr.startswith("Traceback") and "KeyError: 'orders'" in outcome.stderr
    assert "bug in dq" in outcome.stderr.splitlines()[-1]
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("error", "exit_code"),
    [
        (click.exceptions.Exit(3), 3),
        (KeyboardInterrupt(), 2),
        (BrokenPipeError(errno.EPIPE, "Broken pipe"), 1),
        (PermissionError(errno.EACCES, "Permission denied", "dq.yml"), 2),
    ],
)
def test_exits_aborts_and_file_errors_are_no_bugs(project, monkeypatch, error, exit_code):
    outcome = run_gate_that_raises(project, monkeypatch, error)
    assert outcome.exit_code == exit_code and "Traceback" not in outcome.stderr
