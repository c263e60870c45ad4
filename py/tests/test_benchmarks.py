"""A benchmark passes only if it measured all of its targets. These tests time nothing."""

from importlib import import_module
from pathlib import Path

import jinja2
import pytest
import yaml

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """Make the benchmarks importable as `scripts/bench` does, with no corpus named."""
    monkeypatch.syspath_prepend(REPOSITORY)
    monkeypatch.syspath_prepend(REPOSITORY / "integration_tests")
    monkeypatch.delenv("DQ_DICTIONARIES", raising=False)
    monkeypatch.delenv("DQ_PROJECTS", raising=False)
    monkeypatch.delenv("DQ_RAHA", raising=False)
    monkeypatch.delenv("DQ_SENTENCES", raising=False)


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


@pytest.mark.parametrize("name", ["synthea", "latency", "deep-packages", "parity"])
@pytest.mark.parametrize("names_empty_folder", [False, True])
def test_the_outside_projects_are_needed(runner, monkeypatch, tmp_path, capsys, name, names_empty_folder):
    if names_empty_folder:
        monkeypatch.setenv("DQ_PROJECTS", str(tmp_path))
    assert runner.main([name]) == 1
    assert "NOT MEASURED: set DQ_PROJECTS" in capsys.readouterr().out


def test_parity_can_be_narrowed_to_projects_and_engines():
    select_pairs = import_module("benchmarks.parity").select_pairs
    assert len(select_pairs("")) == 6
    assert select_pairs("dbt-utils:duckdb,dbt-synthea") == [
        ("dbt-utils", "duckdb"),
        ("dbt-synthea", "duckdb"),
        ("dbt-synthea", "postgres"),
    ]
    with pytest.raises(SystemExit, match="Choose from"):
        select_pairs("dbt-utils,duck")


def test_statements_are_counted_without_transaction_control():
    messages = [
        "On master: BEGIN",
        'On test.shop.a: /* {"app": "dbt"} */\nselect 1',
        "On test.shop.a: \n  select column_name from information_schema.columns",
        "On test.shop.a: ROLLBACK",
        'On master: /* {"app": "dbt"} */\n\n  commit;',
        "On master: COMMIT",
        "On master: Close",
        "SQL status: OK in 0.001 seconds",
    ]
    log = "".join(f"12:00:00.000000 [debug] [MainThread]: {message}\n" for message in messages)
    assert import_module("benchmarks.outcomes").count_statements(log) == 2


def test_every_difference_between_outcomes_is_listed():
    outcomes = import_module("benchmarks.outcomes")

    def outcome(exit_code, **nodes):
        results = {node: {"status": status, "failures": count} for node, (status, count) in nodes.items()}
        return outcomes.Outcome(1.0, exit_code, results, 1)

    dbt = outcome(1, same=("pass", 0), count=("fail", 2), status=("warn", 1), absent=("pass", 0))
    dq = outcome(0, same=("pass", 0), count=("fail", 3), status=("fail", 1))
    assert outcomes.list_differences(dbt, dbt) == []
    assert outcomes.list_differences(dbt, dq) == [
        "absent: dbt gives pass (failures: 0), dq gives nothing",
        "count: dbt gives fail (failures: 2), dq gives fail (failures: 3)",
        "exit code: dbt gives 1, dq gives 0",
        "status: dbt gives warn (failures: 1), dq gives fail (failures: 1)",
    ]
    with pytest.raises(SystemExit, match="do not give the same results"):
        outcomes.require_agreement(dbt, dq)


def describe(column, truth=False, text="Some words.", counterexamples=None):
    labelled = import_module("benchmarks.sentences.labelled")
    return labelled.Description("orders", column, text, truth, "sign", counterexamples)


def finding_at(place, column, kind="range_mismatch", proof="measured", level="blocking"):
    return {"place": place, "column": column, "kind": kind, "proof": proof, "level": level}


@pytest.mark.parametrize(
    ("findings", "untested_columns", "responses"),
    [
        ([], [], {}),
        ([finding_at("f:2", "id")], ["id"], {"id": "flagged"}),
        ([finding_at("f:2", "id", proof="screen", level="major")], [], {"id": "flagged"}),
        ([finding_at("f:2", "id", "value_set_mismatch")], [], {"id": "flagged"}),
        ([finding_at("f:2", "id", "value_set_mismatch", level="minor")], [], {}),
        ([finding_at("f:2", "id", "value_set_mismatch", "undecided", "minor")], [], {"id": "admitted"}),
        ([finding_at("f:2", "id", "weak_definition"), finding_at("f:9", None, "missing_owner")], [], {}),
        ([], [None, "total"], {None: "admitted", "total": "admitted"}),
        # The table's description claims a key, which is reported on the key's column.
        ([finding_at("f:1", "id", "uniqueness_mismatch")], [], {None: "flagged"}),
        # A neighbour's description causes a finding on the column.
        ([finding_at("f:3", "id")], [], {}),
    ],
)
def test_a_description_is_judged_by_its_own_findings(findings, untested_columns, responses):
    descriptions = {"f:1": describe(None), "f:2": describe("id"), "f:3": describe("total")}
    untested = [{"asset": "source.shop.main.orders", "column": column} for column in untested_columns]
    judging = import_module("benchmarks.sentences.judging")
    judgements = judging.judge_descriptions(descriptions, {"findings": findings, "untested": untested})
    actual = {judgement.description.column: judgement.response for judgement in judgements}
    assert actual == {None: "silent", "id": "silent", "total": "silent"} | responses


def test_a_label_needs_a_query_that_bears_it_out():
    sound = [describe("a", True, counterexamples="select 0"), describe("b", counterexamples="select 2")]
    unsound = [describe("c", True, counterexamples="select 2"), describe("d", counterexamples="select 0")]
    unsound += [describe("e", counterexamples="select null"), describe("f", True)]
    find_mislabelled = import_module("benchmarks.sentences.labelled").find_mislabelled
    with import_module("duckdb").connect() as connection:
        assert find_mislabelled(connection, [*sound, describe("g", None), *unsound]) == unsound


def test_a_description_survives_yaml_and_jinja():
    text = 'Like {{ this }}, {% that %} or {# "these" #}:\n- a\\b'
    labelled_set = import_module("benchmarks.sentences.labelled").LabelledSet(
        {"orders": ""}, [describe("id", text=text)]
    )
    sources = import_module("benchmarks.sentences.sources").declare_sources(labelled_set)
    (column,) = yaml.safe_load(sources.yaml_text)["sources"][0]["tables"][0]["columns"]
    assert jinja2.Template(column["description"]).render() == text


@pytest.mark.parametrize("is_held_out", [True, False])
def test_only_counts_are_printed_of_the_held_out_set(runner, monkeypatch, tmp_path, capsys, is_held_out):
    judgement = import_module("benchmarks.sentences.judging").Judgement(
        describe("secret", text="secret"), [], []
    )
    monkeypatch.setattr(runner.sentence_accuracy, "_audit", lambda folder, path: [judgement])
    if not is_held_out:
        (tmp_path / "other.yml").touch()
        monkeypatch.setenv("DQ_SENTENCES", str(tmp_path / "other.yml"))
    runner.main(["sentences"])
    output = capsys.readouterr().out
    assert "1 false: 0 flagged (0 blocking), 0 admitted, 1 silent" in output
    assert ("secret" not in output) is is_held_out


def test_an_error_does_not_quote_the_held_out_set(runner, monkeypatch, capsys):
    monkeypatch.setattr(runner.sentence_accuracy, "_audit", lambda folder, path: int("secret"))
    assert runner.main(["sentences"]) == 1
    output = capsys.readouterr().out
    assert "NOT MEASURED: the audit ended with ValueError" in output
    assert "secret" not in output
