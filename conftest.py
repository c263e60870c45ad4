"""Settings for all tests: which of them run, and how they are shared out among processes."""

import os

import pytest
from hypothesis import settings

from harness.engines import ENGINES, QUICK_ENGINES
from receivers import running_webhook

SLOW_ENGINES = ENGINES[len(QUICK_ENGINES) :]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

# The tests never follow the developer's own dbt settings.
for name in [name for name in os.environ if name.startswith("DBT_")]:
    del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--matrix", action="store_true", help="Also run the tests that are marked `matrix`.")


@pytest.fixture
def webhook(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with running_webhook() as server:
        yield server


def _uses_engine(test, engine):
    parameters = test.callspec.params.values() if hasattr(test, "callspec") else ()
    return test.path.parent.name == "integration_tests" and engine in (*test.fixturenames, *parameters)


def _slow_engine_of(test):
    return next((engine for engine in SLOW_ENGINES if _uses_engine(test, engine)), None)


def _is_only_in_the_matrix(test):
    return any(
        not marker.args or any(_uses_engine(test, engine) for engine in marker.args)
        for marker in test.iter_markers("matrix")
    )


# It must run before pytest-xdist reads the groups.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("matrix"):
        config.hook.pytest_deselected(items=[test for test in items if _is_only_in_the_matrix(test)])
        items[:] = [test for test in items if not _is_only_in_the_matrix(test)]
    # A group runs in one process. The tests of a file share their dbt invocations, and those on a slow engine
    # share its start.
    for test in items:
        test.add_marker(pytest.mark.xdist_group(_slow_engine_of(test) or test.path.stem))
    # The slow engines' groups are the longest, so they start first.
    items.sort(key=lambda test: _slow_engine_of(test) or "~")
