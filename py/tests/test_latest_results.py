"""How results from earlier runs complete the scorecard."""

import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import Artifacts, days_ago, measurement, metadata

FRESHNESS_CRITERIA = {"error_after": {"count": 1, "period": "day"}}


@pytest.fixture
def run(shop):
    """Return a function that scores a run of the tests a, b and c on orders, so many days back.

    It takes a status for each test that ran, and returns the scorecard with each check added under its name.
    """
    orders = shop.model("orders", schema="prod")
    ids = {name: shop.test(orders, None, name=name, schema="prod_dbt_test__audit") for name in "abc"}

    def score_run(days_back, *arguments, **statuses):
        shop.new_run(days_ago(days_back))
        for name, status in statuses.items():
            shop.result(ids[name], status)
        card = shop.card(*arguments)
        return card | {check["name"]: check for check in card["checks"]}

    score_run.ids = ids
    return score_run


def results(card):
    return [check["result"] for check in card["checks"]]


def test_a_partial_run_keeps_the_other_results_and_says_their_age(shop, run):
    run(3, a="pass", b="fail", c="pass")
    card = run(0, a="warn")
    assert (results(card), card["project"]["score"]) == (["warning", "failed", "passed"], 50)
    assert [check["carried"] for check in card["checks"]] == [False, True, True]
    assert card["b"]["measured_at"].startswith(f"{days_ago(3):%Y-%m-%d}")
    assert card["b"]["metric"] == 3
    assert "From earlier runs: 2 results, the oldest 3 days ago." in shop.text()
    assert "ran 3 days ago" in shop.text("--show", "issues")
    for flag in ("--this-run", "--no-history"):
        assert results(shop.card(flag)) == ["warning", "not_evaluated", "not_evaluated"]


def test_no_history_leaves_no_file_and_this_run_still_records(shop, run):
    run(1, "--no-history", a="pass")
    assert not (shop.folder / ".dq").exists()
    run(0, "--this-run", a="pass")
    assert len(shop.history()["runs"]) == 1
    assert (shop.folder / ".dq/.gitignore").read_text() == "*\n"


def test_a_pass_lapses_and_is_not_renewed_by_being_shown(shop, run):
    run(8, a="pass", b="pass", c="fail")
    assert results(run(1, a="pass")) == ["passed", "passed", "failed"]
    card = run(0, a="pass")
    assert results(card) == ["passed", "not_evaluated", "failed"]
    assert card["b"]["reason"] == "its last result, 8 days before this run, is too old"
    (shop.folder / "dq.yml").write_text("max_age_days: 8")
    assert results(shop.card()) == ["passed", "passed", "failed"]


def test_a_skip_or_an_error_is_shown_and_then_carried_without_its_values(shop, run):
    run(2, a="pass", b="pass", c="pass")
    shop.new_run(days_ago(1))
    shop.result(run.ids["a"], "skipped")
    shop.result(run.ids["b"], "error", message="Conversion Error: Original Line: Ann,ann@example.com")
    assert results(shop.card()) == ["not_evaluated", "error", "passed"]
    card = run(0, c="pass")
    assert results(card) == ["not_evaluated", "error", "passed"]
    assert card["b"]["reason"] == "a conversion error; the message is in dbt's log, as it can quote the data"


def test_a_deleted_check_is_gone_and_named_as_a_cause(shop, run):
    run(1, a="pass", b="fail", c="pass")
    del shop.manifest["nodes"][run.ids["b"]]
    card = run(0, a="pass")
    assert (results(card), card["issues"], card["resolved"]) == (["passed", "passed"], [], [])
    assert [(cause["name"], cause["before"], cause["now"]) for cause in card["change"]["checks"]] == [
        ("b", "failed", None)
    ]
    assert "orders b: removed, was failed" in shop.text()


def move_to_schema(shop, schema, kinds=("model", "test")):
    for node in shop.manifest["nodes"].values():
        if node["resource_type"] in kinds:
            node["schema"] = f"{schema}_dbt_test__audit" if node["resource_type"] == "test" else schema


@pytest.mark.parametrize("difference", ["schema", "the schema of models alone", "target"])
def test_dev_never_stands_in_for_prod(shop, run, difference):
    def switch(name):
        if difference == "target":
            shop.run_results["args"]["target"] = name if name == "prod" else None
        else:
            move_to_schema(shop, name, ("model", "test") if difference == "schema" else ("model",))

    switch("prod")
    run(2, a="pass", b="fail")
    switch("dev")
    run(1, a="pass", b="pass", c="pass")
    switch("prod")
    card = run(0, a="pass")
    assert results(card) == ["passed", "failed", "not_evaluated"]
    assert card["b"]["state"] == "ongoing"


def test_a_schema_macro_that_drops_the_targets_name_still_keeps_them_apart(shop, run):
    singular = shop.test([shop.model("orders"), shop.model("lines")], None, None, "singular")
    for name in ("dev", "prod"):
        for node in shop.manifest["nodes"].values():
            node["schema"] = name if node["resource_type"] == "model" else "dbt_test__audit"
        run.ids["singular"] = singular
        card = run(1, singular="pass") if name == "dev" else run(0, a="pass")
    assert (card["run"]["environment"], card["singular"]["result"]) == ("prod", "not_evaluated")


def test_results_are_not_recorded_under_a_later_manifests_target(shop, run):
    shop.manifest["nodes"]["model.shop.orders"]["relation_name"] = '"db"."prod"."orders"'
    for schema, recorded in (("dev", 0), ("prod", 1)):
        shop.new_run(days_ago(0))
        shop.manifest["metadata"]["invocation_id"] = "later"
        shop.result(run.ids["a"], "pass", compiled_code=f'select * from "db"."{schema}"."orders"')
        assert ("another target" in shop.card()["notices"][-1]) == (not recorded)
        assert len(shop.history()["runs"]) == recorded


def test_sources_json_of_dev_does_not_count_for_prod(shop, run):
    source_id = shop.source("x", freshness=FRESHNESS_CRITERIA)
    sources_metadata = metadata("sources/v3", generated_at=days_ago(1).isoformat(), invocation_id="dev")
    shop.sources = {"metadata": sources_metadata, "results": [{"unique_id": source_id, "status": "pass"}]}
    assert results(run(1, a="pass"))[-1] == "passed"
    shop.run_results["args"]["target"] = "prod"
    assert results(run(0, a="pass"))[-1] == "not_evaluated"


def test_a_source_that_differs_by_target_needs_the_manifest_of_its_own_run(shop, run):
    source_id = shop.source("x", freshness=FRESHNESS_CRITERIA, unrendered_schema="raw_{{ target.name }}")
    run(3, a="pass")
    shop.run_results["args"]["target"] = "prod"
    sources_metadata = metadata("sources/v3", generated_at=days_ago(1).isoformat(), invocation_id="unknown")
    shop.sources = {"metadata": sources_metadata, "results": [{"unique_id": source_id, "status": "pass"}]}
    assert "may be another target's" in run(1, a="pass")["checks"][-1]["reason"]
    shop.manifest["metadata"]["invocation_id"] = "unknown"
    assert results(shop.card())[-1] == "passed"


def test_another_schema_for_stored_failures_is_the_same_environment(shop, run):
    run(1, b="fail")
    for test_id in run.ids.values():
        shop.manifest["nodes"][test_id]["schema"] = "prod_audit"
        shop.manifest["nodes"][test_id]["config"]["schema"] = "audit"
    assert results(run(0, a="pass"))[:2] == ["passed", "failed"]


@pytest.mark.parametrize(
    "change",
    [{"config": {"where": "id > 0"}}, {"config": {"error_if": ">9"}}, {"checksum": {"checksum": "other"}}],
)
def test_a_changed_check_keeps_an_issue_but_not_a_pass(shop, run, change):
    run(1, a="pass", b="fail", c="pass")
    for name in "ab":
        shop.manifest["nodes"][run.ids[name]] |= change
    assert results(run(0, c="pass")) == ["not_evaluated", "failed", "passed"]


def test_each_environment_has_its_own_trend(shop, run):
    run(2, a="fail")
    move_to_schema(shop, "dev")
    assert "Those on prod do not count here" in run(1, a="pass")["notices"][0]
    assert [recorded["score"] for recorded in shop.history()["runs"]] == [100]
    assert [recorded["score"] for recorded in shop.history("--target", "prod")["runs"]] == [0]


def test_issues_are_new_ongoing_or_resolved(shop, run):
    run(5, a="fail", b="fail", c="fail")
    run(4, a="pass", b="warn", c="fail")
    run(3, a="pass", b="error", c="skipped")
    card = run(2, a="fail", b="fail", c="pass")
    states = [(check["state"], check["since"][:10]) for check in card["checks"]]
    assert states == [
        (state, f"{days_ago(days_back):%Y-%m-%d}")
        for state, days_back in (("new", 2), ("ongoing", 5), ("resolved", 5))
    ]
    assert card["resolved"] == [run.ids["c"]]
    assert shop.card() == {key: value for key, value in card.items() if key not in "abc"}
    assert [check["state"] for check in run(1, c="pass")["checks"]] == ["ongoing", "ongoing", None]


def test_the_change_follows_the_selection_and_todays_weights(shop, run):
    shop.manifest["nodes"][run.ids["a"]]["config"]["meta"] = {"severity": "critical"}
    run(1, a="pass", b="pass", c="fail")
    change = run(0, a="fail", b="pass", c="pass")["change"]
    assert (change["score"], change["points"]) == (78, -34)
    assert [(cause["name"], round(cause["points"])) for cause in change["checks"]] == [("a", -56), ("c", 22)]
    change = shop.card("--select", "c")["change"]
    assert (change["score"], change["points"], len(change["checks"])) == (0, 100, 1)
    (shop.folder / "dq.yml").write_text("weights: {critical: 2}")
    assert shop.card()["change"]["points"] == 0
    assert shop.text("--show", "changes", "--format", "csv").count("\n") == 3


def test_an_older_run_is_shown_as_it_stood(run):
    run(0, a="fail", b="fail", c="fail")
    card = run(3, a="pass")
    assert (results(card), card["change"]) == (["passed", "not_evaluated", "not_evaluated"], None)
    assert "later runs" in card["notices"][0]


@pytest.mark.parametrize(
    ("macro", "before", "after", "is_same_check"),
    [
        ("dq.completeness", {"failure": "5%"}, {"failure": "1%", "warning": 0}, True),
        ("dq.row_count", {"min": 1}, {"min": 9}, True),
        ("dbt_utils.accepted_range", {"max_value": 1}, {"max_value": 2}, True),
        ("dq.completeness", {"column_name": "a"}, {"column_name": "b"}, False),
        ("dq.regex", {"pattern": "a"}, {"pattern": "b"}, False),
    ],
)
def test_identity_survives_thresholds_severity_and_dimension(shop, macro, before, after, is_same_check):
    orders = shop.model("orders")
    shop.test(orders, name="other")
    old_test_id = shop.test(orders, "fail", macro, macro.replace(".", "_") + "_orders_1", kwargs=before)
    shop.card()
    del shop.manifest["nodes"][old_test_id]
    shop.new_run(days_ago(0))
    meta = {"severity": "high", "dimension": "accuracy"}
    shop.test(orders, "fail", macro, macro.replace(".", "_") + "_orders_2", meta, after)
    assert shop.card()["checks"][1]["state"] == ("ongoing" if is_same_check else "new")


def test_measurements_and_details_are_carried_whole(shop):
    orders = shop.model("orders")
    limits = [{"result": "warning", "side": "above", "value": "0", "unit": "columns"}]
    details = {"removed": [{"column": "é", "was": "text", "now": None}]}
    compiled_sql = measurement(unit="columns", counts_rows=False, limits=limits, metric=1, details=details)
    shop.new_run(days_ago(1))
    shop.test(orders, "fail", "dq.schema_compliance", result={"compiled_code": compiled_sql})
    first = shop.check()
    attempt = {"result": "not_evaluated", "reason": "not selected in this run", "at": None}
    shop.new_run(days_ago(0))
    assert shop.check() == first | {"carried": True, "state": "ongoing", "last_attempt": attempt}
    assert first["problem"] == "removed: é"


def test_source_freshness_ages_too_and_is_no_run_of_its_own(shop, run):
    source_ids = [shop.source(name, freshness=FRESHNESS_CRITERIA) for name in ("x", "y")]

    def measure(days_back, *statuses):
        source_results = [
            {"unique_id": source_id, "status": status}
            for source_id, status in zip(source_ids, statuses, strict=False)
        ]
        measured_at = days_ago(days_back, hour=1).isoformat()
        shop.sources = {
            "metadata": metadata("sources/v3", generated_at=measured_at, invocation_id=measured_at),
            "results": source_results,
        }

    measure(12, "pass", "error")
    assert results(run(12, a="pass"))[3:] == ["passed", "failed"]
    shop.sources = None
    (shop.target / "sources.json").unlink()
    assert results(run(11, a="pass"))[3:] == ["passed", "failed"]
    # dbt leaves a source out of sources.json when its query fails.
    measure(10)
    assert results(run(10, a="pass"))[3:] == ["not_evaluated", "failed"]
    assert results(run(9, a="pass"))[3:] == ["not_evaluated", "failed"]
    measure(8, "pass", "pass")
    assert results(run(0, a="pass"))[3:] == ["not_evaluated", "not_evaluated"]
    assert [day["score"] for day in shop.history()["days"] if day["checks"]] == [67, 67, 50, 50, 100]
    assert len(shop.history()["runs"]) == 5


def test_a_sampled_run_is_not_recorded(shop, run):
    shop.run_results["args"]["sample"] = {"start": "2020-01-01"}
    assert "not recorded" in run(0, a="pass")["notices"][-1]
    assert shop.history()["runs"] == []


RESULTS_BY_STATUS = {
    "pass": "passed",
    "warn": "warning",
    "fail": "failed",
    "error": "error",
    "skipped": "not_evaluated",
}
# A result stands through later runs in which the test has one of these statuses.
OUTLASTED_STATUSES = {"warning": ("error", "skipped"), "failed": ("error", "skipped"), "error": ("skipped",)}
RUNS = st.dictionaries(
    st.integers(0, 80),
    st.dictionaries(st.sampled_from("abc"), st.sampled_from(list(RESULTS_BY_STATUS)), min_size=1),
    min_size=1,
    max_size=7,
)


@settings(max_examples=60)
@given(RUNS)
def test_runs_in_any_order_give_what_a_plain_replay_gives(runs):
    """The keys of `runs` are ticks: times in quarters of a day, so 28 ticks are the default max_age_days."""
    with tempfile.TemporaryDirectory() as folder:
        shop = Artifacts(Path(folder))
        orders = shop.model("orders")
        ids = {name: shop.test(orders, None, name=name) for name in "abc"}

        def score(tick):
            shop.new_run(days_ago(21) + timedelta(hours=6 * tick))
            for name, status in runs[tick].items():
                shop.result(ids[name], status)
            return shop.card()

        for tick in runs:
            score(tick)
        # The replay keeps each test's (tick, result), and the tick at which its open issue began.
        latest, since = {}, {}
        scores, exact_scores = [], []
        for tick in sorted(runs):
            for name, status in runs[tick].items():
                previous_result = latest.get(name, (0, None))[1]
                if status not in OUTLASTED_STATUSES.get(previous_result, ()):
                    latest[name] = (tick, RESULTS_BY_STATUS[status])
                if status == "pass":
                    since.pop(name, None)
                elif status in ("warn", "fail"):
                    since.setdefault(name, tick)
            card = score(tick)
            standing = {
                name: result
                for name, (judged_tick, result) in latest.items()
                if tick - judged_tick <= 28 or result != "passed"
            }
            assert results(card) == [standing.get(name, "not_evaluated") for name in "abc"]
            for check in card["checks"]:
                if check["id"] in card["issues"]:
                    assert check["state"] == ("new" if since[check["name"]] == tick else "ongoing")
            scores.append(card["project"]["score"] if card["project"]["scored"] else None)
            earned = [
                {"passed": 100, "warning": 50}.get(result, 0)
                for result in standing.values()
                if result in ("passed", "warning", "failed")
            ]
            exact_scores.append(sum(earned) / len(earned) if earned else None)
            if len(exact_scores) > 1 and None not in exact_scores[-2:]:
                assert sum(cause["points"] for cause in card["change"]["checks"]) == pytest.approx(
                    exact_scores[-1] - exact_scores[-2]
                )
        assert [recorded["score"] for recorded in shop.history()["runs"]] == scores
