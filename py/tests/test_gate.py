"""Each condition of `dq gate`, both when it fails and when it passes."""

import json
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from builders import days_ago, dq

TOMORROW, YESTERDAY = days_ago(-1).date(), days_ago(1).date()


class GatedProject:
    """A project with three checks that have all just passed.

    `orders` has the critical check `key` and the check `full`. `lines` has `known`, whose severity is low.
    """

    def __init__(self, shop):
        self.shop = shop
        self.orders = shop.model("orders", tags=["finance"], schema="prod")
        self.lines = shop.model("lines", original_file_path="models/marts/lines.sql")
        self.ids = {
            "key": shop.test(self.orders, None, "dbt.unique", "key", {"severity": "critical"}),
            "full": shop.test(self.orders, None, name="full", column_name="email"),
            "known": shop.test(self.lines, None, name="known", meta={"severity": "low"}),
        }
        self.new_run()

    def new_run(self, hours_ago=0, **statuses):
        """Start a run in which each check has the status given by its name, or passes. None leaves it out."""
        self.shop.new_run(datetime.now(UTC) - timedelta(hours=hours_ago))
        for name, test_id in self.ids.items():
            if status := statuses.get(name, "pass"):
                self.shop.result(test_id, status, message="Conversion Error: s3cret")

    def write_rules(self, **section):
        (self.shop.folder / "dq.yml").write_text(yaml.safe_dump({"gate": section}))

    def save_baseline(self, *arguments):
        """Save the scorecard as a baseline, and return the arguments that compare against it."""
        path = self.shop.folder / "baseline.json"
        self.shop.text("--no-history", "--format", "json", "--output", path, *arguments)
        return "--baseline", path

    def run(self, *arguments):
        self.shop.write()
        return dq("gate", "--no-history", "--project-dir", self.shop.folder, *arguments)

    def breaches(self, *arguments):
        """Return the conditions that the gate fails on."""
        process = self.run("--format", "json", *arguments)
        verdict = json.loads(process.stdout)
        assert process.exit_code == (1 if verdict["breaches"] else 0) == verdict["verdict"].startswith("FAIL")
        return [breach["condition"] for breach in verdict["breaches"]]

    def summary_line(self, *arguments):
        return self.run(*arguments).stdout.splitlines()[-1]


@pytest.fixture
def gate(shop):
    return GatedProject(shop)


def test_the_verdict_says_what_was_established(gate):
    assert (gate.breaches(), gate.summary_line()) == ([], "PASS: score 100, no baseline compared")
    gate.shop.model("bare")
    gate.new_run(full="warn", known="skipped")
    assert (
        gate.summary_line()
        == "PASS: score 86, 1 warning, 1 NOT CHECKED, 1 asset with no check, no baseline compared"
    )
    gate.new_run(key="fail")
    assert gate.run("-s", "orders").stdout.splitlines() == [
        "severity       orders key: failed, critical: duplicates of 3 distinct values; none allowed",
        "FAIL: 1 blocking failure, score 29, 1 failed, only --select orders, no baseline compared",
    ]


@pytest.mark.parametrize(
    ("minimum", "breach_count"),
    [
        *[("75", 0), ("76", 1), ("75.5", 1), ("76%", 1), ("project=76", 1), ("0", 0)],
        *[("orders=71", 0), ("orders=72", 1), ("tag:finance=72", 1), ("*=72", 1), ("*=100", 1)],
        *[("uniqueness=100", 0), ("Completeness=34", 1), ("accuracy=1", 1)],
    ],
)
def test_a_score_under_the_minimum_fails(gate, minimum, breach_count):
    gate.new_run(full="fail")
    assert gate.breaches("--fail-on", "none", "--min-score", minimum) == ["min-score"] * breach_count


def test_an_asset_with_no_check_is_under_any_minimum(gate):
    gate.shop.model("bare")
    gate.write_rules(min_score={"*": 50})
    assert "bare has nothing scored; the minimum is 50" in gate.run().stdout


@pytest.mark.parametrize(
    ("statuses", "flags", "breach_count"),
    [
        ({"key": "fail"}, [], 1),
        ({"key": "warn"}, [], 0),
        ({"full": "fail", "known": "fail"}, [], 2),
        ({"full": "fail"}, ["--fail-on", "critical"], 0),
        ({"full": "fail", "known": "fail"}, ["--fail-on", "Medium"], 1),
        ({"full": "fail", "known": "fail"}, ["--fail-on", "low"], 2),
        ({"key": "fail"}, ["--fail-on", "none"], 0),
    ],
)
def test_a_failure_of_a_blocking_severity_fails(gate, statuses, flags, breach_count):
    gate.new_run(**statuses)
    assert gate.breaches(*flags) == ["severity"] * breach_count


def test_a_gap_in_a_required_dimension_fails(gate):
    assert gate.breaches("--require", "completeness") == []
    assert gate.breaches("--require", "completeness,uniqueness") == ["required"]
    gate.write_rules(require={"tag:finance": ["uniqueness"], "models/marts": "completeness"})
    assert gate.breaches() == []
    gate.write_rules(require={"tag:finance": ["validity"], "models/marts": ["uniqueness", "timeliness"]})
    assert gate.breaches() == ["required"] * 3
    assert gate.breaches("--select", "orders") == ["required"]
    gate.shop.manifest["nodes"][gate.orders]["meta"] = {"dq_not_applicable": ["validity"]}
    assert gate.breaches("--select", "orders") == []


def test_an_error_fails_and_quotes_no_value(gate):
    gate.new_run(known="error")
    assert gate.breaches() == ["error"] and "s3cret" not in gate.run().stdout
    assert (
        gate.summary_line("--allow", "errors")
        == "PASS: score 100, 1 NOT CHECKED, allowing errors, no baseline compared"
    )


def test_a_run_with_nothing_scored_fails(gate):
    gate.new_run(key="skipped", full=None, known=None)
    assert gate.breaches() == ["nothing-scored"]
    assert gate.breaches("--allow", "nothing-scored") == []


def test_stale_results_fail(gate):
    gate.new_run(hours_ago=23)
    assert (gate.breaches(), gate.breaches("--stale-after", "22")) == ([], ["stale"])
    gate.new_run(hours_ago=25)
    assert (gate.breaches(), gate.breaches("--allow", "stale")) == (["stale"], [])
    gate.write_rules(stale_after_hours=48)
    assert gate.breaches() == []
    del gate.shop.run_results["metadata"]["generated_at"]
    assert gate.breaches() == ["stale"]


def test_a_run_of_no_test_does_not_renew_old_results(gate):
    gate.new_run(hours_ago=72)
    gate.shop.card()
    gate.new_run(key=None, full=None, known=None)
    gate.shop.write()
    process = dq("gate", "--project-dir", gate.shop.folder)
    assert process.stdout.endswith(
        "FAIL: stale results, score 100, 3 results from earlier runs, "
        "3 over 24 hours old, no baseline compared\n"
    )


@pytest.mark.parametrize(("rerun", "exit_code"), [("known", 1), ("key", 0)])
def test_one_fresh_result_does_not_renew_a_critical_one(gate, rerun, exit_code):
    gate.new_run(hours_ago=72)
    gate.shop.card()
    gate.new_run(**{name: None for name in gate.ids if name != rerun})
    gate.shop.write()
    process = dq("gate", "--project-dir", gate.shop.folder)
    assert process.exit_code == exit_code and "2 over 24 hours old" in process.stdout


def test_a_failed_model_or_unit_test_fails(gate):
    gate.new_run(key="skipped", full="skipped")
    gate.shop.result(gate.orders, "error")
    assert (gate.breaches(), gate.breaches("--allow", "errors")) == (["dbt-failure"], [])
    gate.new_run()
    gate.shop.result("unit_test.shop.orders.adds_up", "fail")
    assert gate.summary_line().startswith("FAIL: score 100, 1 of dbt's models, unit tests or hooks FAILED")


@pytest.mark.parametrize("lost", ["key", "full"])
def test_a_lost_verdict_is_no_rise_and_no_drop(gate, lost):
    gate.new_run(key="fail")
    baseline = gate.save_baseline()
    gate.new_run(**{"key": "fail", lost: "skipped"})
    assert "1 NOT CHECKED, level with the baseline on 2 of its 3 scored checks" in gate.summary_line(
        *baseline
    )


def test_deleting_a_model_with_no_issue_is_no_drop(gate):
    gate.new_run(key="fail")
    baseline = gate.save_baseline()
    for node_id in (gate.lines, gate.ids.pop("known")):
        del gate.shop.manifest["nodes"][node_id]
    gate.new_run(key="fail")
    assert gate.breaches(*baseline) == []
    assert gate.run(*baseline, "--output", baseline[1]).exit_code == 2


def test_a_sample_is_named_and_commands_for_a_ci_runner_are_disarmed(gate):
    gate.shop.run_results["args"]["sample"] = {"start": "2020-01-01"}
    gate.shop.test([], "fail", None, "x", {"severity": "critical"}, description="##[error] ##vso[task]")
    assert "only a SAMPLE" in gate.summary_line() and "## [error] ##vso [task]" in gate.run().stdout


def test_known_issues_pass_against_a_baseline(gate):
    gate.new_run(key="fail", known="warn")
    baseline = gate.save_baseline()
    assert gate.breaches(*baseline, "--require", "validity") == []
    assert gate.summary_line(*baseline).endswith("level with the baseline, 2 issues known from it")
    assert gate.breaches(*baseline, "--min-score", "90") == ["min-score"]
    assert gate.breaches(*baseline, "--fail-on", "critical") == ["severity"]


@pytest.mark.parametrize("old_status", ["pass", "warn", "skipped"])
def test_a_new_or_worse_issue_fails_though_the_score_rose(gate, old_status):
    gate.new_run(key="fail", known=old_status)
    baseline = gate.save_baseline()
    gate.new_run(known="fail")
    assert gate.breaches(*baseline) == ["new-issue"]


def test_deleting_a_passing_check_drops_the_score(gate):
    extra = gate.shop.test(gate.orders, name="extra")
    gate.shop.run_results["results"][2]["status"] = "fail"
    baseline = gate.save_baseline()
    del gate.shop.manifest["nodes"][extra]
    gate.new_run(known="fail")
    assert gate.breaches(*baseline) == ["score-drop", "removed-check"]


def test_a_partial_run_or_new_weights_are_no_drop(gate):
    gate.new_run(known="fail")
    baseline = gate.save_baseline()
    assert gate.breaches(*baseline, "--select", "lines") == []
    (gate.shop.folder / "dq.yml").write_text("weights: {low: 9}")
    assert gate.breaches(*baseline) == []
    gate.new_run(key=None, full=None, known="fail")
    assert gate.breaches(*baseline) == []


def test_a_new_gap_fails(gate):
    gate.new_run(key="fail")
    baseline = gate.save_baseline()
    del gate.shop.manifest["nodes"][gate.ids.pop("key")]
    gate.new_run()
    assert gate.breaches(*baseline) == ["removed-check", "new-gap"]
    assert gate.summary_line(*baseline).startswith("FAIL: 1 check REMOVED, 1 new gap")
    baseline = gate.save_baseline()
    gate.shop.model("added")
    assert gate.breaches(*baseline) == ["new-gap"] * 7
    assert gate.breaches(*baseline, "--require", "completeness") == ["new-gap"]


@pytest.mark.parametrize(
    ("new_arguments", "expected"),
    [
        ({"failure": 0}, []),
        ({"failure": 2}, ["loosened-check"]),
        ({"pattern": "b"}, ["new-issue", "loosened-check"]),
    ],
)
def test_a_check_is_known_in_another_schema_with_other_thresholds(gate, new_arguments, expected):
    old_id = gate.shop.test(gate.orders, "fail", "dq.regex", "dq_regex_orders_1", kwargs={"pattern": "a"})
    baseline = gate.save_baseline()
    del gate.shop.manifest["nodes"][old_id]
    gate.shop.manifest["nodes"][gate.orders]["schema"] = "pull_request"
    gate.shop.test(
        gate.orders, "fail", "dq.regex", "dq_regex_orders_2", kwargs={"pattern": "a"} | new_arguments
    )
    assert gate.breaches(*baseline) == expected


def test_waivers_hold_until_they_expire(gate):
    baseline = gate.save_baseline()
    gate.new_run(key="fail", full="error")
    subjects = [{"check": "key"}, {"check": "orders.email"}, {"asset": "lines", "dimension": "uniqueness"}]
    gate.write_rules(
        waivers=[subject | {"reason": "being fixed", "expires": days_ago(0).date()} for subject in subjects]
    )
    assert gate.breaches("--require", "uniqueness") == gate.breaches(*baseline) == []
    assert "2 waived" in gate.summary_line() and "being fixed" in gate.run().stdout
    gate.write_rules(
        waivers=[subject | {"reason": "being fixed", "expires": YESTERDAY} for subject in subjects]
    )
    assert gate.breaches("--require", "uniqueness") == ["error", "severity", "required"]
    assert f"The waiver for key expired on {YESTERDAY}." in gate.run().stdout


@pytest.mark.parametrize(
    "expires",
    ["2999/01/31", "31.01.2999", "1/31/2999", "31 Jan 2999", "January 31, 2999", datetime(2999, 1, 31, 9)],
)
def test_an_expiry_date_can_be_written_in_common_formats(gate, expires):
    gate.new_run(key="fail")
    gate.write_rules(
        waivers=[
            {"check": "key", "reason": "r", "expires": expires},
            {"check": "gone", "reason": "r", "expires": expires},
        ]
    )
    assert "until 2999-01-31" in gate.run().stdout and "gone matches nothing" in gate.run().stdout


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"waivers": [{"check": "key", "expires": TOMORROW}]}, "no `reason`"),
        ({"waivers": [{"check": "key", "reason": " ", "expires": TOMORROW}]}, "no `reason`"),
        ({"waivers": [{"check": "key", "reason": "r"}]}, "no `expires`"),
        ({"waivers": [{"check": "key", "reason": "r", "expires": "01/02/2999"}]}, "year first"),
        ({"waivers": [{"asset": "orders", "reason": "r", "expires": TOMORROW}]}, "either"),
        (
            {"waivers": [{"check": "key", "reason": "r", "until": TOMORROW}]},
            "unknown key 'until' in waiver 1",
        ),
        ({"waivers": {"check": "key"}}, "must be a list"),
        ({"minscore": 90}, "Did you mean 'min_score'"),
        ({"min_score": 0.9}, "from 0 to 100"),
        ({"min_score": {"ordres": 90}}, "Did you mean 'orders'"),
        ({"require": {"tag:finanse": ["validity"]}}, "matches no asset"),
        ({"require": ["valid"]}, "not a dimension"),
        ({"fail_on": "error"}, "not a severity"),
        ({"stale_after_hours": "1 day"}, "number of hours"),
        ({"allow": ["everything"]}, "errors, nothing-scored, stale"),
    ],
)
def test_a_mistaken_rule_is_refused(gate, section, message):
    gate.write_rules(**section)
    process = gate.run()
    assert (process.exit_code, process.stdout) == (2, "") and message in process.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "not a JSON scorecard"),
        (lambda text: '{"runs": []}', "not a JSON scorecard"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade dq"),
        (lambda text: text.replace('"name": "shop"', '"name": "other"'), "of the project other"),
        (lambda text: text.replace('"selection": null', '"selection": "--select x"'), "holds only"),
    ],
)
def test_an_unfit_baseline_is_refused(gate, change, message):
    flag, path = gate.save_baseline()
    path.write_text(change(path.read_text()))
    process = gate.run(flag, path)
    assert process.exit_code == 2 and message in process.stderr
    path.unlink()
    assert "does not exist" in gate.run(flag, path).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_that_a_windows_shell_saved_is_read(gate, encoding):
    flag, path = gate.save_baseline()
    path.write_text(path.read_text(), encoding=encoding)
    assert gate.breaches(flag, path) == []
