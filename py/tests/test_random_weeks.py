"""Plays random weeks of a team's work, and compares dq with a simple record of the faults that dbt showed."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from builders import Artifacts, measurement

PARENT_BY_MODEL = {"orders": None, "lines": "orders", "totals": "lines", "people": None}


@dataclass(eq=False)
class FakeCheck:
    """One test of the project. The tests on one column are twins, which differ in their thresholds alone."""

    model: str
    column: str
    threshold: int = 0
    warns: bool = False
    is_broken: bool = False

    @property
    def name(self):
        return f"dq_completeness_{self.model}_{self.column}__{self.threshold}"

    @property
    def id(self):
        return f"test.shop.{self.name}.abc123"


class Team:
    """Changes a project at random and writes the artifacts that dbt would.

    It keeps what dq should report in `faults`, `errors`, `unbuilt` and `crashed`.
    """

    def __init__(self, folder, rng):
        self.shop, self.rng = Artifacts(folder), rng
        self.checks = [
            FakeCheck(model, column, warns=rng.random() < 0.25)
            for model in PARENT_BY_MODEL
            for column in "ab"
        ]
        self.bad_rows = Counter()
        self.broken_models, self.empty_models = set(), set()
        self.now = datetime.now(UTC) - timedelta(days=400)
        self.to_retry = []
        # The result of each test that is an issue.
        self.faults = {}
        # The tests whose last run was an error, and those that have ever had rows to judge.
        self.errors, self.had_rows = set(), set()
        # The ids of the models that failed or were skipped, and have not been built since.
        self.unbuilt = set()
        self.crashed = False
        # Whether something has happened that may raise the score.
        self.may_rise = True

    def break_data(self):
        self.bad_rows[self.rng.choice(list(PARENT_BY_MODEL)), self.rng.choice("ab")] = 5

    def break_model(self):
        self.broken_models.add(self.rng.choice(list(PARENT_BY_MODEL)))

    def break_check(self):
        self.rng.choice(self.checks).is_broken = True

    def empty_table(self):
        self.empty_models.add(self.rng.choice(list(PARENT_BY_MODEL)))

    def fix(self):
        self.broken_models.clear()
        if self.rng.random() < 0.6:
            self.bad_rows.clear()
            self.empty_models.clear()
            for check in self.checks:
                check.is_broken = False

    def wait(self):
        self.now += timedelta(days=self.rng.choice([1, 3, 8]))

    def _twins(self, check):
        return [other for other in self.checks if (other.model, other.column) == (check.model, check.column)]

    def change_check(self):
        check = self.rng.choice(self.checks)
        if len(self._twins(check)) == 1:
            check.threshold = self.rng.choice([0, 1, 9])
            self.run("test", [])

    def add_twin(self):
        check = self.rng.choice(self.checks)
        self.checks.append(FakeCheck(check.model, check.column, threshold=self.rng.randrange(10, 10**9)))
        self.run("test", [])

    def remove_check(self):
        if len(self.checks) > 4:
            check = self.checks.pop(self.rng.randrange(len(self.checks)))
            self.may_rise |= self.faults.pop(check, None) is not None
            self.errors.discard(check)
            self.run("test", [])

    def crash(self):
        self.shop.log("build", invocation=f"crash-{self.rng.random()}".replace(".", ""), finished=False)
        self.crashed = True

    def build_all(self):
        self.run("build", list(PARENT_BY_MODEL))

    def build_some(self):
        self.run("build", self.rng.sample(list(PARENT_BY_MODEL), 2))

    def test_some(self):
        self.run("test", self.rng.sample(list(PARENT_BY_MODEL), 2))

    def retry(self):
        self.run("build", self.to_retry)

    def run(self, command, models):
        shop = self.shop
        self.now += timedelta(minutes=10)
        shop.manifest["nodes"] = {}
        shop.new_run(self.now)
        shop.run_results["args"] = {"which": command, "target": self.rng.choice([None, "dev"])}
        # dbt skips the children of these models.
        stopped = set()
        for model, parent in PARENT_BY_MODEL.items():
            model_id = shop.model(model, [f"model.shop.{parent}"] if parent else [], schema="main")
            if command == "build" and model in models:
                if parent in stopped:
                    status = "skipped"
                else:
                    status = "error" if model in self.broken_models else "success"
                shop.result(model_id, status)
                if status == "success":
                    self.unbuilt.discard(model_id)
                else:
                    self.unbuilt.add(model_id)
                    stopped.add(model)
            is_skipped = model in stopped
            for check in (check for check in self.checks if check.model == model):
                arguments = {"column_name": check.column, "failure": check.threshold}
                shop.test(model_id, None, "dq.completeness", check.name, kwargs=arguments)
                if model in models and is_skipped:
                    shop.result(check.id, "skipped")
                elif model in models and self._judge(check) in ("fail", "error") and command == "build":
                    stopped.add(model)
        # Every run also has a check that always passes, so that each is recorded.
        shop.test("model.shop.people", name="always")
        shop.log(command)
        self.to_retry = [model for model in models if model in stopped]
        self.crashed = False

    def _judge(self, check):
        """Write the test's result, update what dq should report, and return dbt's status."""
        if check.is_broken:
            self.errors.add(check)
            self.shop.result(check.id, "error", message="it broke")
            return "error"
        self.errors.discard(check)
        limits = [{"result": "failed", "side": "above", "value": str(check.threshold), "unit": "rows"}]
        if check.model in self.empty_models:
            self.shop.result(check.id, "pass", compiled_code=measurement(limits=limits, on_pass="no_data"))
            if check in self.had_rows:
                self.faults[check] = "no_data"
            return "pass"
        self.had_rows.add(check)
        bad_rows = self.bad_rows[check.model, check.column]
        status = "pass"
        if bad_rows > check.threshold:
            status = "warn" if check.warns else "fail"
        self.shop.result(
            check.id, status, compiled_code=measurement(limits=limits, rows_scanned=9, failed_rows=bad_rows)
        )
        self.may_rise |= status != "fail"
        self.faults.pop(check, None)
        if status != "pass":
            self.faults[check] = {"warn": "warning", "fail": "failed"}[status]
        return status


STEPS = [
    *[Team.break_data, Team.fix, Team.build_some, Team.test_some, Team.retry, Team.wait] * 2,
    *(Team.break_model, Team.break_check, Team.empty_table, Team.build_all, Team.crash),
    *(Team.change_check, Team.add_twin, Team.remove_check),
]


def play(folder, seed):
    """Play 40 random steps, and check dq after each. Return how often the gate failed (True) and passed."""
    rng = random.Random(seed)
    team = Team(folder, rng)
    team.build_all()
    scores, verdicts = {}, Counter()
    for _ in range(40):
        card = team.shop.card()
        results = {check["id"]: check["result"] for check in card["checks"]}
        assert {issue: results[issue] for issue in card["issues"]} == {
            check.id: result for check, result in team.faults.items()
        }
        assert {build["id"] for build in card["broken"]} == team.unbuilt

        has_failure = set(team.faults.values()) - {"warning"}
        must_fail = bool(has_failure or team.errors or team.unbuilt or team.crashed)
        assert bool(team.shop.gate("--allow", "stale")) == must_fail
        verdicts[must_fail] += 1

        score = card["project"]["score"]
        assert (score == 100) == (not team.faults)
        assert team.may_rise or score <= [*scores.values()][-1]
        scores[card["run"]["invocation_id"]] = score
        team.may_rise = False
        rng.choice(STEPS)(team)
    team.shop.card()
    recorded_runs = team.shop.history("--days", "500")["runs"]
    assert [run["score"] for run in recorded_runs][: len(scores)] == list(scores.values())
    return verdicts


@pytest.mark.parametrize("seeds", [range(8), range(8, 16)])
def test_the_gate_fails_and_the_score_does_not_rise_while_a_fault_stands(tmp_path_factory, seeds):
    verdicts = sum((play(tmp_path_factory.mktemp("week"), seed) for seed in seeds), Counter())
    assert min(verdicts[True], verdicts[False]) > 30
