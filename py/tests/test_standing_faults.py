"""Only a pass ends a fault. These tests try each other way in which one could vanish."""

import json
import shutil
import tracemalloc
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from builders import Artifacts, days_ago, dq, measurement, metadata
from dq.config.settings import Settings
from dq.dbt.artifacts import read_run, row_counts_comment
from dq.history import database
from dq.history.recordings import definitions_of, recordings
from dq.history.store import Store

FRESHNESS_RULE = {"error_after": {"count": 1, "period": "day"}}


class Week:
    """A project with the test `key` on orders and `full` on people, whose runs are a minute apart."""

    def __init__(self, shop):
        self.shop = shop
        self.last_run_at = datetime.now(UTC) - timedelta(hours=2)
        self.ids = {name: shop.model(name, schema="main") for name in ("orders", "people")}
        self.ids["key"] = shop.test(self.ids["orders"], None, "dbt.unique", "key")
        self.ids["full"] = shop.test(self.ids["people"], None, name="full")

    def start(self, at=None, target=None, **statuses):
        """Write a run without scoring it. A node's name gives its status, or a status and compiled SQL."""
        self.last_run_at += timedelta(minutes=1)
        self.shop.new_run(at or self.last_run_at)
        self.shop.run_results["args"] = {"which": "build", "target": target}
        for name, status in statuses.items():
            status, sql = status if isinstance(status, tuple) else (status, None)
            self.shop.result(self.ids[name], status, compiled_code=sql, message="Conversion Error: s3cret")

    def run(self, *arguments, **statuses):
        """Write a run and score it, which records it."""
        self.start(*arguments, **statuses)
        return self.card()

    def card(self):
        """Return the JSON scorecard, with extra keys for the project's score and for each check's name."""
        card = self.shop.card()
        return card | {check["name"]: check for check in card["checks"]} | {"score": card["project"]["score"]}

    def configure(self, name, **config):
        self.shop.manifest["nodes"][self.ids[name]]["config"] |= config

    def measure_freshness(self, status, invocation="freshness-1", **result):
        source = self.shop.source("events", freshness=FRESHNESS_RULE, loaded_at_field="at")
        self.shop.sources = {
            "metadata": metadata(
                "sources/v3", generated_at=self.last_run_at.isoformat(), invocation_id=invocation
            ),
            "results": [{"unique_id": source, "status": status, **result}] if status else [],
        }


@pytest.fixture
def week(shop):
    return Week(shop)


@pytest.mark.parametrize(
    ("status", "reason", "conditions"),
    [
        ("skipped", "skipped by dbt", ["severity"]),
        ("error", "a conversion error", ["error", "severity"]),
        ("pondering", "unknown status 'pondering'", ["error", "severity"]),
        (None, "not selected in this run", ["severity"]),
    ],
)
def test_a_failure_stands_and_says_why_it_was_not_judged(shop, week, status, reason, conditions):
    first_card = week.run(key="fail", full="pass")
    card = week.run(full="pass", **({"key": status} if status else {}))
    assert (card["score"], card["issues"], card["change"]["checks"]) == (50, [week.ids["key"]], [])
    assert (card["key"]["result"], card["key"]["measured_at"]) == ("failed", first_card["key"]["measured_at"])
    assert reason in card["key"]["last_attempt"]["reason"]
    assert shop.gate() == conditions and "s3cret" not in json.dumps(shop.verdict)
    for flags in (
        ["--show", "issues"],
        ["--format", "markdown"],
        ["--format", "junit"],
        ["--format", "github"],
    ):
        text = " ".join(shop.text(*flags).split())
        assert f"last checked {week.last_run_at - timedelta(minutes=1):%Y-%m-%d}" in text and reason in text
    assert [run["score"] for run in shop.history()["runs"]] == [50, 50]
    assert week.run(key="pass")["resolved"] == [week.ids["key"]] and shop.gate() == []


def test_a_failure_and_an_error_outlast_the_age_limit_and_pruning(shop, week):
    week.run(days_ago(50), key="pass", full="pass")
    week.run(days_ago(40), key="fail", full="error")
    week.run(days_ago(30), full="skipped")
    assert week.run(people="success", orders="success")["full"]["result"] == "error"
    process = dq("history", "prune", "--keep-days", "7", "--project-dir", shop.folder)
    assert process.stdout.startswith("Deleted 1 run") and "Kept 2 older runs" in process.stdout
    assert week.run(full="pass")["score"] == 50 and shop.gate() == ["severity"]


def test_an_expired_critical_pass_is_as_stale_as_an_old_one(shop, week):
    week.configure("key", meta={"severity": "critical"})
    week.run(days_ago(9), key="pass", full="pass")
    week.start(full="pass")
    assert shop.gate() == ["stale"]


@pytest.mark.parametrize("status", ["error", "partial success", "a status of dbt 3", "skipped"])
def test_a_model_is_an_open_problem_until_it_builds(shop, week, status):
    week.run(orders=status, key="skipped", people="success", full="fail")
    card = week.run(people="success", full="pass")
    assert [(build["id"], build["carried"]) for build in card["broken"]] == [(week.ids["orders"], True)]
    assert shop.gate() == ["dbt-failure"] and shop.gate("--select", "people") == []
    for flags in ([], ["--show", "issues"], ["--format", "markdown"], ["--format", "github"]):
        assert "model orders" in shop.text(*flags)
    assert ElementTree.fromstring(shop.text("--format", "junit")).get("errors") == "1"
    assert [day["broken"] for day in shop.history()["days"] if day["checks"]][-1] == 1
    assert week.run(key="pass")["broken"] and not week.run(orders="success")["broken"]
    assert shop.gate() == []


def test_a_deleted_or_ephemeral_model_is_no_problem_and_nor_is_a_skip_without_a_failure(shop, week):
    assert week.run(orders="skipped", full="pass")["broken"] == []
    assert len(week.run(orders="error", people="error")["broken"]) == 2
    shop.manifest["nodes"][week.ids["people"]]["config"] = {"materialized": "ephemeral"}
    del shop.manifest["nodes"][week.ids["orders"]], shop.manifest["nodes"][week.ids["key"]]
    assert week.run(full="pass")["broken"] == []


def test_a_failed_unit_test_stands(shop, week):
    week.ids["adds"] = "unit_test.shop.orders.adds"
    shop.manifest["unit_tests"] = {
        week.ids["adds"]: {"name": "adds", "resource_type": "unit_test", "checksum": "abc"}
    }
    for status, expected in (("fail", ["dbt-failure"]), ("skipped", ["dbt-failure"]), ("pass", [])):
        week.start(adds=status, full="pass")
        assert shop.gate() == expected


def test_the_log_tells_what_an_unscored_dbt_run_built(shop, week):
    shop.manifest["nodes"][week.ids["orders"]] |= {"version": 1, "alias": "orders"}
    shop.model("orders", version=2, alias="orders_v2", schema="main")
    for number, (step, target, is_broken) in enumerate(
        [
            ("ERROR creating", "prod", False),
            ("ERROR creating", "dev", True),
            ("OK created", "prod", True),
            ("OK created", "dev", False),
            ("START", "dev", True),
        ]
    ):
        shop.log(
            "run", f"1 of 1 {step} sql view model main.orders ... [X]", invocation=f"r{number}", target=target
        )
        (shop.folder / "logs/dbt.log").replace(shop.folder / "logs/dbt.log.1")
        week.start(key="pass")
        shop.log("test")
        assert shop.gate() == ["dbt-failure"] * is_broken


def test_a_failure_in_a_run_that_dq_did_not_see_outdates_a_pass(shop, week):
    week.start(key="pass", full="pass")
    shop.log("build")
    assert shop.gate() == []
    shop.log("build", "1 of 1 FAIL 3 key ..... [FAIL 3]", invocation="unseen")
    week.start(full="pass")
    shop.log("build")
    assert shop.gate() == ["error"] and "did not see" in shop.verdict["breaches"][0]["message"]


def test_a_crash_is_seen_with_the_projects_own_target_path(shop, week):
    (shop.folder / "dbt_project.yml").write_text("target-path: built")
    shop.target = shop.folder / "built"
    week.start(key="pass")
    shop.log("build")
    shop.log("test", invocation="crashing", finished=False)
    assert shop.gate() == ["out-of-date"]


@pytest.mark.parametrize("known_from", ["the log", "the profile", None])
@pytest.mark.parametrize("targets", [(None, "dev"), ("dev", None)])
def test_naming_the_default_target_hides_no_failure(shop, week, known_from, targets):
    if known_from == "the profile":
        (shop.folder / "dbt_project.yml").write_text("profile: shop")
        (shop.folder / "profiles.yml").write_text("shop: {target: dev}")
    week.ids["other"] = shop.test(week.ids["people"], None, name="other")
    for target, statuses in zip(targets, ({"key": "fail", "other": "pass"}, {"full": "pass"}), strict=True):
        week.start(target=target, **statuses)
        if known_from == "the log":
            shop.log("build")
        card = week.card()
    assert card["key"]["result"] == "failed" and shop.gate() == ["severity"]
    assert card["other"]["result"] == ("passed" if known_from else "not_evaluated")
    assert week.run(target=targets[1], key="pass")["issues"] == []


def test_a_target_that_is_known_to_be_another_does_not_count(shop, week):
    week.start(key="fail")
    shop.log("build", target="dev")
    week.card()
    assert week.run(target="prod", full="pass")["issues"] == []


def test_a_pass_on_a_target_that_may_be_another_ends_only_its_own_failure(week):
    week.run(target="prod", key="fail", full="pass")
    week.run(key="pass", full="fail")
    assert len(week.run(target="prod", orders="success")["issues"]) == 2
    week.run(key="pass", full="pass")
    assert week.run(target="prod", orders="success")["issues"] == [week.ids["key"]]


def test_a_crash_fails_the_gate_until_the_next_run(shop, week):
    week.start(key="pass")
    shop.log("build")
    shop.log("parse", invocation="parsing", finished=False)
    assert shop.gate() == []
    shop.log("test", invocation="crashing", finished=False)
    shop.log("compile", invocation="compiling")
    assert shop.gate("--allow", "errors,stale") == ["out-of-date"]
    assert "A later run of `dbt test` left no results" in shop.text()
    shutil.copytree(shop.target, shop.folder / "saved")
    assert shop.gate("--target-path", "saved") == []
    (shop.folder / "logs/dbt.log").rename(shop.folder / "logs/dbt.log.1")
    shop.log("debug", invocation="after-rotation")
    assert shop.gate() == ["out-of-date"]
    week.start(key="pass")
    shop.log("build")
    assert shop.gate() == []


def test_results_from_the_future_fail_and_hide_no_later_failure(shop, week):
    week.start(datetime.now(UTC) + timedelta(days=2), key="pass")
    assert shop.gate() == ["stale"] and "future" in shop.verdict["breaches"][0]["message"]
    week.run(datetime.now(UTC) + timedelta(seconds=1), key="fail")
    assert [run["score"] for run in shop.history("--days", "2")["runs"]] == [100, 0]


def test_an_older_run_does_not_pass_while_a_later_one_fails(shop, week):
    week.run(key="fail")
    week.start(week.last_run_at - timedelta(minutes=5), key="pass")
    assert shop.gate() == ["out-of-date"]


def test_a_pass_on_a_sample_ends_nothing(shop, week):
    week.run(key="fail", full="pass")
    week.start(key="pass", full="pass")
    shop.run_results["args"]["sample"] = {"start": "2020-01-01"}
    card = week.card()
    assert (card["key"]["result"], card["full"]["result"], shop.gate()) == ("failed", "passed", ["severity"])
    assert len(shop.history()["runs"]) == 1


@pytest.mark.parametrize(
    ("logged", "result", "conditions"),
    [
        ("1 of 1 ERROR freshness of raw.events ... [ERROR]", "error", ["error"]),
        ("1 of 1 PASS freshness of raw.other ... [PASS]", "not_evaluated", []),
        (None, "not_evaluated", ["error"]),
    ],
)
def test_a_source_missing_from_sources_json_fails_unless_the_log_shows_it_was_not_selected(
    shop, week, logged, result, conditions
):
    week.measure_freshness(None)
    if logged:
        shop.log("source freshness", logged, invocation="freshness-1")
    assert week.run(key="pass")["source_freshness_raw_events"]["result"] == result
    assert shop.gate() == conditions


def test_freshness_on_dev_says_nothing_of_prod(shop, week):
    week.measure_freshness("pass")
    shop.log("source freshness", invocation="freshness-1", target="dev")
    assert week.run(target="prod", key="pass")["source_freshness_raw_events"]["result"] == "not_evaluated"
    assert shop.gate() == ["error"]
    assert week.run(target="dev", key="pass")["source_freshness_raw_events"]["result"] == "passed"
    week.start(target="prod", key="pass")
    assert shop.gate() == []


def test_a_load_time_in_the_future_is_no_pass(shop, week):
    week.measure_freshness("pass", max_loaded_at_time_ago_in_s=-1e11)
    assert "future" in week.run(key="pass")["source_freshness_raw_events"]["reason"]
    assert shop.gate() == ["error"]


WITH_ROWS = ("pass", "select" + row_counts_comment(9, 0, has_own_filter=False))
WITHOUT_ROWS = ("pass", "select" + row_counts_comment(0, 0, has_own_filter=False))


def test_an_emptied_table_is_an_issue_until_it_has_rows(shop, week):
    week.run(key=WITH_ROWS, full=WITHOUT_ROWS)
    assert shop.gate() == []
    baseline = shop.folder / "baseline.json"
    shop.text("--format", "json", "--output", baseline)
    card = week.run(key=WITHOUT_ROWS, full=WITHOUT_ROWS)
    assert (card["key"]["result"], card["issues"], card["score"]) == ("no_data", [week.ids["key"]], 0)
    assert shop.gate() == ["severity"]
    assert "new-issue" in shop.gate("--baseline", baseline, "--no-history")
    assert week.run(key="skipped", full=WITH_ROWS)["score"] == 50
    assert "does not count rows" in week.run(key="pass")["key"]["last_attempt"]["reason"]
    assert [run["score"] for run in shop.history()["runs"]][-2:] == [50, 50]
    assert week.run(key=WITH_ROWS)["resolved"] == [week.ids["key"]]


def test_a_check_with_a_where_may_have_no_rows_but_keeps_its_failure(shop, week):
    for name in ("key", "full"):
        week.configure(name, where="day = current_date")
    week.run(key=WITH_ROWS, full="fail")
    card = week.run(key=WITHOUT_ROWS, full=WITHOUT_ROWS)
    assert (card["key"]["result"], card["issues"]) == ("no_data", [week.ids["full"]])


@pytest.mark.parametrize(
    ("config", "state"),
    [({"where": "1=0"}, "loosened"), ({"error_if": ">100"}, "loosened"), ({"error_if": ">0"}, "resolved")],
)
def test_an_issue_that_ends_by_loosening_is_not_called_resolved(shop, week, config, state):
    week.run(key="fail", full="pass")
    week.configure("key", **config)
    week.run(full="pass")
    card = week.run(key="pass")
    is_loosened = state == "loosened"
    assert (card["key"]["state"], bool(card["resolved"])) == (state, not is_loosened)
    assert [ended["how"] for ended in card["ended_unfixed"]] == ["loosened"] * is_loosened
    for flags in (["--show", "changes"], ["--format", "markdown"], ["--format", "github"]):
        assert ("nded without a fix" in shop.text(*flags)) == is_loosened


def test_switching_a_check_off_or_removing_it_ends_its_issue_and_says_so(shop, week):
    week.run(key="fail", full="fail")
    del shop.manifest["nodes"][week.ids["full"]]
    card = week.run(key=("pass", measurement(on_pass="not_evaluated", reason="evaluate is false")))
    assert (card["issues"], card["resolved"]) == ([], [])
    assert sorted(ended["how"] for ended in card["ended_unfixed"]) == ["loosened", "removed"]


def test_100_means_no_issue(shop):
    orders = shop.model("orders")
    for status in ["warn", *["pass"] * 300]:
        shop.test(orders, status)
    card = shop.card()
    assert (card["project"]["score"], card["assets"][0]["score"]) == (99, 99)


@pytest.mark.parametrize(("minimum", "fails"), [("50", False), ("50.1", True), ("100%", True)])
def test_too_few_checks_with_a_verdict_fail_the_gate(shop, week, minimum, fails):
    week.run(key="pass")
    week.start(people="success")
    assert shop.gate("--min-checked", minimum) == ["min-checked"] * fails
    (shop.folder / "dq.yml").write_text(f"gate: {{min_checked: {minimum}}}")
    assert shop.gate() == ["min-checked"] * fails


@pytest.mark.parametrize("changing", ["where", "key"])
def test_memory_grows_no_faster_than_the_runs(tmp_path, changing):
    def peak_memory_after(run_count):
        shop = Artifacts(tmp_path / str(run_count))
        shop.folder.mkdir()
        orders = shop.model("orders")
        with database.writing(shop.folder / ".dq/history.sqlite") as connection:
            store = Store(connection)
            for number in range(run_count):
                shop.manifest["nodes"] = {orders: shop.manifest["nodes"][orders]}
                shop.new_run(days_ago(1) - timedelta(hours=run_count - number))
                for check_number in range(50):
                    name = f"check_{check_number}_{number if changing == 'key' else ''}"
                    shop.test(orders, name=name, config={"where": f"batch = {number}"})
                shop.write()
                run = read_run(shop.target, Settings())
                store.add(*recordings(run, definitions_of(run), ()))
        tracemalloc.start()
        try:
            assert shop.card()["project"]["score"] == 100
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_memory_after(2)
    assert peak_memory_after(400) < 4.5 * peak_memory_after(100)
