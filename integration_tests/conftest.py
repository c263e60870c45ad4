"""The databases and the browser that the integration tests share."""

import os

import pytest

from harness.browser import chromium
from harness.spark import Spark
from harness.warehouses import DuckDB, Unavailable, throwaway_postgres


def _skip_or_fail(engine, error):
    if os.environ.get("CI"):
        pytest.fail(f"In CI no engine may be skipped. {error}", pytrace=False)
    pytest.skip(f"No test ran on {engine}. {error}")


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    return DuckDB(tmp_path_factory.mktemp("duckdb"))


@pytest.fixture(scope="session")
def postgres():
    try:
        with throwaway_postgres() as server:
            yield server
    except Unavailable as error:
        _skip_or_fail("PostgreSQL", error)


@pytest.fixture(scope="session")
def spark(tmp_path_factory, pytestconfig):
    try:
        return Spark(tmp_path_factory.mktemp("spark"), on_disk=pytestconfig.getoption("matrix"))
    except Unavailable as error:
        _skip_or_fail("Spark", error)


@pytest.fixture(scope="module")
def browser():
    try:
        with chromium() as browser:
            yield browser
    except Unavailable as error:
        _skip_or_fail("Chromium", error)


@pytest.fixture(scope="session", params=["duckdb", "postgres"])
def warehouse(request):
    """For tests that cannot run on Spark, which has no roles, and no snapshots without a table format."""
    return request.getfixturevalue(request.param)


@pytest.fixture(
    scope="session", params=["duckdb", "postgres", pytest.param("spark", marks=pytest.mark.matrix)]
)
def any_warehouse(request):
    """For tests that can run on every engine, but are too slow on Spark to run there by default."""
    return request.getfixturevalue(request.param)


def pytest_terminal_summary(terminalreporter):
    for reason in sorted({report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())}):
        terminalreporter.section("NOT TESTED", "!", red=True, bold=True)
        terminalreporter.line(reason, red=True)
