"""A benchmark passes only if it measured all of its targets. These tests time nothing."""

from importlib import import_module
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """Make the benchmarks importable as `scripts/bench` does, with no corpus named."""
    monkeypatch.syspath_prepend(REPOSITORY)
    monkeypatch.syspath_prepend(REPOSITORY / "integration_tests")
    monkeypatch.delenv("DQ_DICTIONARIES", raising=False)
    monkeypatch.delenv("DQ_RAHA", raising=False)


@pytest.fixture
def runner():
    return import_module("benchmarks.__main__")


@pytest.fixture
def verdicts():
    return import_module("benchmarks.verdicts")


@pytest.mark.parametrize("module", sorted(path.stem for path in REPOSITORY.glob("benchmarks/*.py")))
def test_every_module_can_be_imported(module):
    import_module(f"benchmarks.{module}")


@pytest.mark.parametrize(
    ("figures", "exit_code", "last_line"),
    [
        ([1, 2], 0, "Every target holds."),
        ([1, 3], 1, "fake: MISSED"),
        ([float("nan")], 1, "fake: MISSED"),
        ([], 1, "fake: NOT MEASURED"),
    ],
)
def test_a_benchmark_needs_a_target_and_must_meet_all(
    runner, verdicts, monkeypatch, capsys, figures, exit_code, last_line
):
    def benchmark(folder):
        return [verdicts.at_most("ratio", figure, 2) for figure in figures]

    monkeypatch.setitem(runner.BENCHMARKS, "fake", benchmark)
    assert runner.main(["fake"]) == exit_code
    assert capsys.readouterr().out.splitlines()[-1] == last_line


def test_a_benchmark_that_lacks_a_program_halfway_does_not_pass(runner, verdicts, monkeypatch, capsys):
    def benchmark(folder):
        yield verdicts.at_least("recall", 90, 75)
        raise runner.Unavailable("Install Chromium.")

    monkeypatch.setitem(runner.BENCHMARKS, "fake", benchmark)
    assert runner.main(["fake"]) == 1
    assert "NOT MEASURED: a program is missing. Install Chromium." in capsys.readouterr().out


@pytest.mark.parametrize("names_empty_folder", [False, True])
def test_the_dictionaries_need_their_corpus(runner, monkeypatch, tmp_path, capsys, names_empty_folder):
    if names_empty_folder:
        monkeypatch.setenv("DQ_DICTIONARIES", str(tmp_path))
    assert runner.main(["dictionaries"]) == 1
    assert "dictionaries: NOT MEASURED" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["suspects", "suggestions"])
@pytest.mark.parametrize("files", [[], ["beers/dirty.csv", "beers/clean.csv", "hospital/dirty.csv"]])
def test_every_raha_dataset_is_needed(runner, verdicts, monkeypatch, tmp_path, name, files):
    for file in files:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
        monkeypatch.setenv("DQ_RAHA", str(tmp_path))
    # The first verdict comes before any work is done.
    assert next(runner.BENCHMARKS[name](tmp_path)) is verdicts.TargetVerdict.NOT_MEASURED


@pytest.mark.parametrize("statuses", [[], ["pass"], ["pass", "skipped"], ["fail", "error"]])
def test_a_timing_does_not_count_unless_every_check_ran(statuses):
    require_all_judged = import_module("benchmarks.checks").require_all_judged
    require_all_judged("WIDE", ["pass", "fail"], check_count=2)
    with pytest.raises(SystemExit, match="NOT MEASURED"):
        require_all_judged("WIDE", statuses, check_count=2)
