"""Random weeks of a team's work, against a plain oracle of the faults that dbt has shown."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from builders import Artifacts, measurement

PARENT = {"orders": None, "lines": "orders", "totals": "lines", "people": None}


@dataclass(eq=False)
class Rule:
    """One test of the project. Those of one model and column differ in their thresholds alone."""

    model: str
    column: str
    allowed: int = 0
    warns: bool = False
    errors: bool = False

    @property
    def name(self):
        return f"dq_completeness_{self.model}_{self.column}__{self.allowed}"

    @property
    def id(self):
        return f"test.shop.{self.name}.abc123"


class Team:
    """Plays dbt, and keeps the oracle: `faults`, `errors`, `unbuilt` and `crashed`."""

    def __init__(self, folder, chance):
        self.shop, self.chance = Artifacts(folder), chance
        self.rules = [
            Rule(model, column, warns=chance.random() < 0.25) for model in PARENT for column in "ab"
        ]
        self.bad_rows, self.broken_sql, self.empty = Counter(), set(), set()
        self.now = datetime.now(UTC) - timedelta(days=400)
        self.to_retry = []
        self.faults, self.errors, self.had_rows, self.unbuilt, self.crashed = {}, set(), set(), set(), False
        # Whether something has happened that may raise the score.
        self.may_rise = True

    def break_data(self):
        self.bad_rows[self.chance.choice(list(PARENT)), self.chance.choice("ab")] = 5

    def break_model(self):
        self.broken_sql.add(self.chance.choice(list(PARENT)))

    def break_check(self):
        self.chance.choice(self.rules).errors = True

    def empty_table(self):
        self.empty.add(self.chance.choice(list(PARENT)))

    def fix(self):
        self.broken_sql.clear()
        if self.chance.random() < 0.6:
            self.bad_rows.clear()
            self.empty.clear()
            for rule in self.rules:
                rule.errors = False

    def wait(self):
        self.now += timedelta(days=self.chance.choice([1, 3, 8]))

    def _twins(self, rule):
        return [other for other in self.rules if (other.model, other.column) == (rule.model, rule.column)]

    def change_check(self):
        rule = self.chance.choice(self.rules)
        if len(self._twins(rule)) == 1:
            rule.allowed = self.chance.choice([0, 1, 9])
            self.run("test", [])

    def add_twin(self):
        rule = self.chance.choice(self.rules)
        self.rules.append(Rule(rule.model, rule.column, allowed=self.chance.randrange(10, 10**9)))
        self.run("test", [])

    def remove_check(self):
        if len(self.rules) > 4:
            rule = self.rules.pop(self.chance.randrange(len(self.rules)))
            self.may_rise |= self.faults.pop(rule, None) is not None
            self.errors.discard(rule)
            self.run("test", [])

    def crash(self):
        self.shop.log("build", invocation=f"crash-{self.chance.random()}".replace(".", ""), finished=False)
        self.crashed = True

    def build_all(self):
        self.run("build", list(PARENT))

    def build_some(self):
        self.run("build", self.chance.sample(list(PARENT), 2))

    def test_some(self):
        self.run("test", self.chance.sample(list(PARENT), 2))

    def retry(self):
        self.run("build", self.to_retry)

    def run(self, command, models):
        shop = self.shop
        self.now += timedelta(minutes=10)
        shop.manifest["nodes"] = {}
        shop.new_run(self.now)
        shop.run_results["args"] = {"which": command, "target": self.chance.choice([None, "dev"])}
        stopped = set()
        for model, parent in PARENT.items():
            model_id = shop.model(model, [f"model.shop.{parent}"] if parent else [], schema="main")
            if command == "build" and model in models:
                status = (
                    "skipped" if parent in stopped else "error" if model in self.broken_sql else "success"
                )
                shop.result(model_id, status)
                (self.unbuilt.discard if status == "success" else self.unbuilt.add)(model_id)
                stopped |= {model} if status != "success" else set()
            is_skipped = model in stopped
            for rule in (rule for rule in self.rules if rule.model == model):
                arguments = {"column_name": rule.column, "failure": rule.allowed}
                shop.test(model_id, None, "dq.completeness", rule.name, kwargs=arguments)
                if model in models and is_skipped:
                    shop.result(rule.id, "skipped")
                elif model in models and self._judge(rule) in ("fail", "error") and command == "build":
                    stopped.add(model)
        # Every run also has a check that always passes, so that each is recorded.
        shop.test("model.shop.people", name="always")
        shop.log(command)
        self.to_retry, self.crashed = [model for model in models if model in stopped], False

    def _judge(self, rule):
        if rule.errors:
            self.errors.add(rule)
            self.shop.result(rule.id, "error", message="it broke")
            return "error"
        self.errors.discard(rule)
        limits = [{"result": "failed", "side": "above", "value": str(rule.allowed), "unit": "rows"}]
        if rule.model in self.empty:
            self.shop.result(rule.id, "pass", compiled_code=measurement(limits=limits, on_pass="no_data"))
            if rule in self.had_rows:
                self.faults[rule] = "no_data"
            return "pass"
        self.had_rows.add(rule)
        bad = self.bad_rows[rule.model, rule.column]
        status = "pass" if bad <= rule.allowed else "warn" if rule.warns else "fail"
        self.shop.result(
            rule.id, status, compiled_code=measurement(limits=limits, rows_scanned=9, failed_rows=bad)
        )
        self.may_rise |= status != "fail"
        self.faults.pop(rule, None)
        if status != "pass":
            self.faults[rule] = {"warn": "warning", "fail": "failed"}[status]
        return status


STEPS = [
    *[Team.break_data, Team.fix, Team.build_some, Team.test_some, Team.retry, Team.wait] * 2,
    *(Team.break_model, Team.break_check, Team.empty_table, Team.build_all, Team.crash),
    *(Team.change_check, Team.add_twin, Team.remove_check),
]


def play(folder, seed):
    """Returns how often the gate passed and failed."""
    chance = random.Random(seed)
    team = Team(folder, chance)
    team.build_all()
    scores, verdicts = {}, Counter()
    for _ in range(40):
        card = team.shop.card()
        results = {check["id"]: check["result"] for check in card["checks"]}
        assert {issue: results[issue] for issue in card["issues"]} == {
            rule.id: result for rule, result in team.faults.items()
        }
        assert {build["id"] for build in card["broken"]} == team.unbuilt

        has_failure = set(team.faults.values()) - {"warning"}
        must_fail = bool(has_failure or team.errors or team.unbuilt or team.crashed)
        assert bool(team.shop.gate("--allow", "stale")) == must_fail
        verdicts[must_fail] += 1

        score = card["project"]["score"]
        assert (score == 100) == (not team.faults)
        assert team.may_rise or score <= [*scores.values()][-1]
        scores[card["run"]["invocation_id"]], team.may_rise = score, False
        chance.choice(STEPS)(team)
    team.shop.card()
    recorded = team.shop.history("--days", "500")["runs"]
    assert [run["score"] for run in recorded][: len(scores)] == list(scores.values())
    return verdicts


@pytest.mark.parametrize("seeds", [range(8), range(8, 16)])
def test_the_gate_fails_and_the_score_does_not_rise_while_a_fault_stands(tmp_path_factory, seeds):
    verdicts = sum((play(tmp_path_factory.mktemp("week"), seed) for seed in seeds), Counter())
    assert min(verdicts[True], verdicts[False]) > 30
