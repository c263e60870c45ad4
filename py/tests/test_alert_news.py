"""`dq alert` tells each change once, and never says that something was mended unless it was."""

import random
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from dq.features.alert.endings import Ending
from dq.features.alert.news import Situation, find_news
from dq.features.alert.records import Member, Topic

START = datetime(2030, 1, 1, tzinfo=UTC)


def test_each_change_is_told_at_once_and_only_once(alerting):
    statuses = ["pass", "warn", "warn", 3, 5, 7, 9, 9, "pass", "pass"]
    summaries = [alerting.step(orders=status) for status in statuses]
    assert summaries == ["", "1 new", "", "1 worse", "", "", "1 worse", "", "1 resolved", ""]


def test_a_message_says_what_is_wrong_and_what_to_do(alerting):
    alerting.configure({"to": alerting.webhook.url(), "report_url": "https://example.com/report.html"})
    alerting.shop.run_results["args"] |= {"vars": {"password": "from-the-vars"}, "target": "prod"}
    assert alerting.step(revenue=3, customers="error") == "2 new"
    for text in ("no value in 3 rows", "cause: revenue", "Owner: finance", "(board)", "could not run"):
        assert text in alerting.message
    assert "dq rows revenue_filled --target prod" in alerting.message
    assert alerting.message.endswith("Report: https://example.com/report.html")
    assert "from-the-vars" not in alerting.message and "a value from a row" not in alerting.message


@pytest.mark.parametrize("status", ["skipped", None, "error"])
def test_only_a_pass_ends_an_incident(alerting, status):
    alerting.step(orders=3)
    assert alerting.step(orders=status) == ("1 new" if status == "error" else "")
    assert alerting.step().startswith("1 resolved")


def test_a_sample_ends_nothing(alerting):
    alerting.step(orders=3, customers="error")
    alerting.shop.run_results["args"]["sample"] = {"start": "2026-01-01", "end": "2026-01-02"}
    assert alerting.step() == ""


def test_a_deleted_or_loosened_check_is_not_a_fix(alerting):
    alerting.step(orders=3, customers=3)
    nodes = alerting.shop.manifest["nodes"]
    del nodes[alerting.checks.pop("orders")]
    nodes[alerting.checks["customers"]]["config"] |= {"warn_if": ">10", "error_if": ">10"}
    # The history calls a check loosened for one run only, and no alert sees that run.
    alerting.run()
    alerting.shop.card()
    assert alerting.step() == "2 closed without a fix"
    assert "resolved" not in alerting.message.lower()


def test_a_broken_model_is_told_until_it_is_built(alerting):
    assert "new" in alerting.step({"customers": "error"}, customers="skipped")
    assert alerting.step() == ""
    assert alerting.step({"customers": "success"}) == "1 resolved"


def test_an_incident_that_spreads_is_worse_and_ends_as_one(alerting):
    assert alerting.step({"raw_orders": "error", "orders": "skipped"}) == "1 new"
    assert alerting.step({"raw_orders": "error", "orders": "skipped", "revenue": "skipped"}) == "1 worse"
    assert "spread to revenue" in alerting.message and "cause: raw_orders" in alerting.message
    assert alerting.step({"raw_orders": "success"}) == ""
    assert alerting.step({"orders": "success", "revenue": "success"}) == "1 resolved"


def test_an_error_is_told_once_and_when_the_check_runs_again(alerting):
    summaries = [alerting.step(orders=status) for status in ("error", "error", "skipped", 3)]
    assert summaries == ["1 new", "", "", "1 new, 1 running again"]


def test_flapping_is_told_once_and_ends_when_it_has_settled(alerting):
    summaries = [alerting.step(orders=status) for status in [3, "pass"] * 4]
    assert summaries == ["1 new", "1 resolved", "1 flapping", "", "", "", "", ""]
    # Alerts without a new run are not passes.
    assert [alerting.told(), alerting.told(), alerting.step(), alerting.step()] == ["", "", "", "1 resolved"]
    assert alerting.step(orders=3) == "1 flapping"


def test_a_fault_between_two_alerts_is_told_once(alerting):
    alerting.step()
    for expected in ("1 resolved", ""):
        alerting.run(orders=3)
        alerting.shop.card()
        assert alerting.step() == expected


def test_older_artifacts_bring_nothing_back(alerting):
    alerting.step(orders=3)
    shutil.copytree(alerting.shop.target, alerting.shop.folder / "old")
    alerting.step()
    assert [alerting.told("--target-path", "old"), alerting.told()] == ["", ""]


def test_a_waived_incident_is_quiet_until_its_waiver_lapses(alerting):
    def waive(expires):
        waivers = [
            {"check": f"{name}_filled", "reason": "known", "expires": expires} for name in alerting.MODELS
        ]
        alerting.configure({"to": alerting.webhook.url()}, gate={"waivers": waivers})

    alerting.step(orders=3)
    waive("2099-01-01")
    assert alerting.step(orders=3, customers=3, revenue="error") == ""
    waive("2020-01-01")
    assert [alerting.step(orders=3, customers=3), alerting.told()] == ["1 new, 1 no longer waived", ""]


def test_an_ambiguous_waiver_silences_nothing(alerting):
    alerting.shop.test(alerting.ids["orders"], None, "dbt.unique", column_name="orders_id")
    waiver = {"check": "orders.orders_id", "reason": "known", "expires": "2099-01-01"}
    alerting.configure({"to": alerting.webhook.url()}, gate={"waivers": [waiver]})
    assert alerting.step(orders=3) == "1 new"


def test_stale_results_are_told_once_and_when_they_end(alerting):
    alerting.clock -= timedelta(hours=12)
    assert alerting.step() == ""
    alerting.configure({"to": alerting.webhook.url()}, gate={"stale_after_hours": 12})
    assert alerting.told() == "1 new" and "13 hours old" in alerting.message
    assert alerting.told() == ""
    alerting.clock += timedelta(hours=12)
    assert alerting.step() == "1 running again"


@pytest.mark.parametrize("has_run_before", [False, True])
def test_missing_results_are_told_once_and_end_nothing(alerting, has_run_before):
    if has_run_before:
        alerting.step(orders=3)
        shutil.rmtree(alerting.shop.target)
    assert alerting.told() == "1 new" and "no results" in alerting.message
    assert alerting.told() == ""
    assert alerting.step(orders=3) == ("1 running again" if has_run_before else "1 new, 1 running again")


def test_a_crash_of_dbt_is_told(alerting):
    alerting.step()
    alerting.shop.log("test")
    alerting.shop.log("build", invocation="crashed", finished=False)
    assert alerting.told() == "1 new" and "out of date" in alerting.message
    assert alerting.told() == ""


def test_selectors_and_severities_route_the_news(alerting):
    webhook = alerting.webhook
    alerting.shop.manifest["nodes"][alerting.checks["customers"]]["config"]["meta"]["severity"] = "critical"
    alerting.shop.test(alerting.ids["customers"], None, name="another")
    alerting.configure(
        {"to": webhook.url("typo"), "select": "owner:finanse"},
        {"to": webhook.url("finance"), "select": "owner:finance"},
        {"to": webhook.url("urgent"), "min_severity": "Critical"},
        {"to": webhook.url("check"), "select": ["another", "raw_orders_filled"]},
    )
    alerting.run(raw_orders=3, customers=3)
    assert "Destination 1: select 'owner:finanse' matches no" in alerting.alert(exit_code=2).stderr
    for name, expected in {"finance": "raw_orders", "urgent": "customers", "check": "raw_orders"}.items():
        text = webhook.text(name)
        assert "1 new\n" in text and expected in text
    assert webhook.take() == []


def tell(told_topics, groups, hour=0, remind_after=None):
    """Return the kinds of news, and the told topics. Each group is a topic, and each letter a member."""
    topics = [Topic(group, "high", [Member("issue", letter, letter) for letter in group]) for group in groups]
    now = START + timedelta(hours=hour)

    def ending_of(member):
        return None if member.key in "".join(groups) else Ending("resolved", "it passes")

    news, told_topics = find_news(told_topics, Situation(topics, [], bool, ending_of, now, now, remind_after))
    return [f"{piece.kind} {piece.title}" for piece in news], told_topics


def test_incidents_that_merge_and_split_are_not_new():
    told_topics = []
    for groups, expected in [
        (["a", "b"], ["new a", "new b"]),
        (["ab"], []),
        (["cab"], ["worse cab"]),
        (["ca"], []),
        (["cab"], []),
        (["ca", "b"], []),
        (["b"], ["resolved ca"]),
        ([], ["resolved b"]),
    ]:
        news, told_topics = tell(told_topics, groups)
        assert news == expected


def test_reminders_and_returns_go_by_the_time():
    told_topics, reminder = [], timedelta(hours=5)
    for hour, groups, expected in [
        (0, ["a"], ["new a"]),
        (4, ["a"], []),
        (5, ["a"], ["reminder a"]),
        (9, ["a"], []),
        (20, [], ["resolved a"]),
        (45, ["a"], ["new a"]),
    ]:
        news, told_topics = tell(told_topics, groups, hour, reminder)
        assert news == expected


@pytest.mark.parametrize("seed", range(30))
def test_a_destination_always_knows_of_every_failure_and_hears_of_the_end(seed):
    generator = random.Random(seed)
    told_topics = []
    for hour in range(90):
        letters = generator.sample("abcde", generator.randrange(5)) if hour < 60 else []
        cut = generator.randrange(5)
        groups = list(filter(None, ["".join(letters[:cut]), "".join(letters[cut:])]))
        known = {member.key for told in told_topics if not told.ended_at for member in told.members}
        news, told_topics = tell(told_topics, groups, hour)
        announced = "".join(line.split()[1] for line in news if not line.startswith("resolved"))
        assert set(letters) <= known | set(announced)
        assert tell(told_topics, groups, hour)[0] == []
    assert all(told.ended_at for told in told_topics)


def test_a_skipped_model_that_then_fails_itself_is_news(alerting):
    alerting.step({"raw_orders": "error", "orders": "skipped"})
    assert alerting.step({"raw_orders": "success", "orders": "error"}) == "1 new, 1 resolved"
    assert "orders failed to build" in alerting.message


def test_a_run_without_a_verdict_is_told_even_without_a_history(alerting):
    alerting.run(**dict.fromkeys(alerting.MODELS, "skipped"))
    assert alerting.told("--no-history") == "1 new" and "nothing was checked" in alerting.message


def test_a_job_that_alerts_after_a_later_one_still_tells_its_fault(alerting):
    alerting.step()
    alerting.clock += timedelta(minutes=10)
    assert alerting.step(orders=None) == ""
    alerting.clock -= timedelta(minutes=5)
    assert alerting.step(orders=3) == "1 new"
    assert alerting.told() == ""


def test_the_errors_of_one_table_are_one_piece_of_news(alerting):
    alerting.checks["second"] = alerting.shop.test(
        alerting.ids["orders"], None, "dbt.unique", column_name="id"
    )
    assert alerting.step(orders="error", second="error") == "1 new"


def test_a_mistake_elsewhere_in_dq_yml_does_not_silence_the_alert(alerting):
    alerting.configure({"to": alerting.webhook.url()}, weights={"high": "much"})
    alerting.run(orders=3)
    assert "weights.high" in alerting.alert(exit_code=2).stderr
    assert alerting.webhook.text().startswith("dq shop: 1 new")


def test_two_faults_that_skip_the_same_model_are_two_pieces_of_news(alerting):
    alerting.step({"orders": "success", "revenue": "success"})
    assert alerting.step({"orders": "success", "revenue": "skipped"}, orders=3, revenue="skipped") == "1 new"
    assert "NEW (medium)" in alerting.message
    builds = {"raw_orders": "success", "orders": "success", "revenue": "skipped"}
    assert alerting.step(builds, raw_orders=3, revenue="skipped") == "1 new, 1 resolved"
    assert alerting.shop.card()["incidents"][0]["new"]


@pytest.mark.parametrize(
    ("command", "status", "summary"),
    [("generate", "success", ""), ("run", "success", ""), ("run", "error", "1 new")],
)
def test_after_a_command_without_tests_the_recorded_results_stand(alerting, command, status, summary):
    alerting.step(orders=3)
    alerting.run(
        {"customers": status}, **dict.fromkeys(alerting.MODELS, "success" if command == "generate" else None)
    )
    alerting.shop.run_results["args"]["which"] = command
    alerting.shop.write()
    assert alerting.told() == summary
    assert alerting.step({"customers": "success"}) == ("2 resolved" if summary else "1 resolved")


def test_a_greeting_is_not_sent_to_a_destination_whose_selector_is_wrong(alerting):
    alerting.run()
    alerting.configure({"to": alerting.webhook.url(), "select": "owner:finanse"})
    assert "Did you mean 'owner:finance'?" in alerting.alert("--test", exit_code=2).stderr
