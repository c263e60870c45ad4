"""The databases and the browsers that the integration tests share."""

import os

import pytest

from harness.browser import chromium
from harness.engines import ENGINES, engine_module
from harness.firefox import firefox_tab
from harness.warehouses import Unavailable


def _skip_or_fail(engine, error):
    if os.environ.get("CI"):
        pytest.fail(f"In CI no engine may be skipped. {error}", pytrace=False)
    pytest.skip(f"No test ran on {engine}. {error}")


def _fixture_for(engine):
    @pytest.fixture(scope="session", name=engine)
    def start_engine(tmp_path_factory, pytestconfig):
        folder = tmp_path_factory.mktemp(engine)
        try:
            with engine_module(engine).start(folder, pytestconfig.getoption("matrix")) as warehouse:
                yield warehouse
        except Unavailable as error:
            _skip_or_fail(engine, error)

    return start_engine


# pytest finds fixtures among a module's names.
globals().update({f"{engine}_fixture": _fixture_for(engine) for engine in ENGINES})


@pytest.fixture(scope="module")
def browser():
    try:
        with chromium() as browser:
            yield browser
    except Unavailable as error:
        _skip_or_fail("Chromium", error)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    try:
        with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
            yield tab
    except Unavailable as error:
        _skip_or_fail("Firefox", error)


@pytest.fixture(scope="session", params=["duckdb", "postgres"])
def warehouse(request):
    """For tests that cannot run on Spark, which has no roles, and no snapshots without a table format."""
    return request.getfixturevalue(request.param)


@pytest.fixture(
    scope="session",
    params=[
        "duckdb",
        "postgres",
        pytest.param("spark", marks=pytest.mark.matrix),
        pytest.param("trino", marks=pytest.mark.matrix),
    ],
)
def any_warehouse(request):
    """For tests that can run on every engine, but are too slow on Spark to run there by default."""
    return request.getfixturevalue(request.param)


def pytest_terminal_summary(terminalreporter):
    for reason in sorted({report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())}):
        terminalreporter.section("NOT TESTED", "!", red=True, bold=True)
        terminalreporter.line(reason, red=True)
