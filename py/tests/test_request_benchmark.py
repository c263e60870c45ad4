"""The benchmark `requests` counts a rule as right only if it passes the good rows and catches the fault."""

from importlib import import_module
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
RULE = {"alias": "weight_range"}


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """Make the benchmarks importable as `scripts/bench` does."""
    monkeypatch.syspath_prepend(REPOSITORY)
    monkeypatch.syspath_prepend(REPOSITORY / "integration_tests")
    monkeypatch.delenv("DQ_REQUESTS", raising=False)


def ask(text="Some words.", kind="range", counterexamples=None, plant=None):
    return import_module("benchmarks.requests.labelled").Request(
        "parcels", text, kind, counterexamples, plant
    )


def judgement_of(request, on_good_rows=(), after_fault=(), refusals=()):
    judging = import_module("benchmarks.requests.judging")
    answer = judging.Answer(request, [RULE] * len(on_good_rows), list(refusals))
    return judging.Judgement(answer, on_good_rows, after_fault)


@pytest.mark.parametrize(
    ("kind", "on_good_rows", "after_fault", "refusals", "grade"),
    [
        ("range", [True], [False], [], "right"),
        ("range", [True, True], [True, False], [], "right"),
        ("range", [True], [True], [], "wrong"),
        ("range", [True, False], [False, False], [], "wrong"),
        ("range", [None], [False], [], "wrong"),
        ("range", [True], [None], [], "wrong"),
        ("range", [], [], [], "refused"),
        ("range", [True], [True], ["its second sentence names no column"], "refused"),
        ("unclear", [], [], ["it names no column"], "refused"),
        ("unclear", [True], [False], ["its second sentence names no column"], "wrong"),
    ],
)
def test_an_answer_is_graded_by_what_its_rules_do(kind, on_good_rows, after_fault, refusals, grade):
    assert judgement_of(ask(kind=kind), on_good_rows, after_fault, refusals).grade == grade


def test_each_sentence_counts_for_its_own_request():
    find_answers = import_module("benchmarks.requests.judging").find_answers
    requests = [
        ask("`weight` > 1."),
        ask("weight > 10"),
        ask("Ids are unique. They\u2019re fine."),
        ask("Hello"),
    ]
    output = {
        "proposals": [
            {"sentence": text, "rule": RULE} for text in ("weight > 1", "weight > 1", "Ids are unique")
        ],
        "unread": [{"sentence": text, "reason": "why"} for text in ("weight > 10", "They're fine")],
    }
    counts = [(len(answer.rules), len(answer.refusals)) for answer in find_answers(requests, output)]
    assert counts == [(2, 0), (0, 1), (1, 1), (0, 0)]
    with pytest.raises(LookupError, match="in 0 requests"):
        find_answers(requests[1:2], output | {"proposals": []})


def test_a_label_needs_a_fault_that_its_query_finds():
    query = "select count(*) from parcels where weight > 30"
    sound = [ask(counterexamples=query, plant="update parcels set weight = 31"), ask(kind="unclear")]
    unsound = [
        ask(counterexamples=query, plant="update parcels set weight = 29"),
        ask(counterexamples="select 1", plant="update parcels set weight = 31"),
        ask(counterexamples=query),
    ]
    find_mislabelled = import_module("benchmarks.requests.labelled").find_mislabelled
    with import_module("duckdb").connect() as connection:
        connection.execute("create table parcels as select 30 as weight")
        assert find_mislabelled(connection, sound + unsound) == unsound
        assert connection.execute("select weight from parcels").fetchall() == [(30,)]


@pytest.mark.parametrize("is_held_out", [True, False])
def test_the_targets_are_judged_without_quoting_the_held_out_set(monkeypatch, tmp_path, capsys, is_held_out):
    accuracy = import_module("benchmarks.requests.accuracy")
    judgements = [judgement_of(ask(), [True], [False])] * 72 + [judgement_of(ask("secret"))] * 15
    judgements += [judgement_of(ask("secret"), [True], [True])] * 3 + [judgement_of(ask(kind="unclear"))] * 10
    monkeypatch.setattr(accuracy, "_judge_file", lambda folder, path: judgements)
    if not is_held_out:
        (tmp_path / "other.yml").touch()
        monkeypatch.setenv("DQ_REQUESTS", str(tmp_path / "other.yml"))
    # Exactly 80% of the clear requests are right, which is enough. Exactly 3% are wrong, which is too many.
    assert [verdict.name for verdict in accuracy.measure(tmp_path)] == ["HOLDS", "MISSED"]
    output = capsys.readouterr().out
    assert "range: 72 right, 15 refused, 3 wrong, of 90" in output
    assert ("secret" not in output) is is_held_out
