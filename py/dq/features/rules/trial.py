"""Validates rules that are in no file yet, and runs them on their table. It writes nothing."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dq.features.rules.library import Library
from dq.features.rules.ruleset import read_ruleset
from dq.features.rules.source import SourceFile
from dq.features.rules.validation import RulesetValidator
from dq.model.records import VERDICTS, Asset, Outcome
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments, flow
from dq.project.writer.writer import NewTest
from dq.warehouse.tables import Question, Relation, Warehouse

_RULE_FIELD = re.compile(r"rules\[(\d+)\]\.?")


class Trial(NamedTuple):
    """What became of one rule. A rule with problems was not run."""

    # The rule as it would stand under `rules` in a ruleset.
    rule: Mapping[str, Any]
    problems: list[str]
    # None if the rule has a problem or cannot be judged today. `reason` then says why not.
    holds: bool | None = None
    rows_scanned: int | None = None
    failed_rows: int | None = None
    reason: str | None = None
    # The same for two rules that give the same checks.
    meaning: str = ""


def try_rules(
    workspace: Workspace, warehouse: Warehouse, asset: Asset, rules: Sequence[Mapping[str, Any]]
) -> list[Trial]:
    """Validate the rules as `dq rules validate` would, and run the valid ones. Their SQL is trusted."""
    # The rules get aliases of their own, so that two of them may have the same.
    numbered = [{**rule, "alias": _trial_alias(rule, index)} for index, rule in enumerate(rules)]
    text = flow({"entity_alias": asset.id, "rules": numbered})
    source = SourceFile(workspace.folder / "rules", workspace.folder, text)
    ruleset = read_ruleset(source, Library(workspace.folder))
    (resolved,) = RulesetValidator(workspace, warehouse).resolve([ruleset])

    # The key None holds the problems of the asset itself.
    problems: dict[int | None, list[str]] = defaultdict(list)
    for problem in sorted(source.problems):
        match = _RULE_FIELD.match(problem.field)
        field = problem.field[match.end() :] if match else ""
        problems[int(match[1]) if match else None].append(
            f"{field}: {problem.message}" if field else problem.message
        )
    tests = [(int(rule.field[1]), test) for rule, test in resolved.tests if not problems[int(rule.field[1])]]
    meanings = {rule.field[1]: rule.meaning for rule in ruleset.rules}
    outcomes: dict[int, list[Outcome]] = defaultdict(list)
    for (index, _), outcome in zip(tests, _run(warehouse, asset, [test for _, test in tests]), strict=True):
        outcomes[index].append(outcome)
    return [
        _trial(rule, problems[None] + problems[index], outcomes[index])._replace(
            meaning=meanings.get(index, "")
        )
        for index, rule in enumerate(rules)
    ]


def _trial_alias(rule: Mapping[str, Any], index: int) -> Any:
    alias = rule.get("alias")
    return f"{alias}_{index}" if isinstance(alias, str) and alias else alias


def _run(warehouse: Warehouse, asset: Asset, tests: Sequence[NewTest]) -> list[Outcome]:
    relation = warehouse.relations([asset.id])[asset.id]
    questions = {}
    for index, test in enumerate(tests):
        where = test.config.get("where")
        if isinstance(relation, Relation) and not re.search(r"\{[{%#]", where or ""):
            arguments = dbt_arguments(({"column_name": test.column} if test.column else {}) | test.arguments)
            questions[index] = Question(relation.narrowed(where), test.check, arguments)
    outcomes = dict(zip(questions, warehouse.ask("Trying the rules", list(questions.values())), strict=True))
    not_run = Outcome("not_evaluated", "its `where` has Jinja, which only dbt can render")
    return [outcomes.get(index, not_run) for index in range(len(tests))]


def _trial(rule: Mapping[str, Any], problems: list[str], outcomes: Sequence[Outcome]) -> Trial:
    """Sum up a rule by its worst check, since a template may have several."""
    errors = [outcome.reason or "its check could not run" for outcome in outcomes if outcome.is_error]
    if problems or errors or not outcomes:
        return Trial(rule, problems + errors)
    results = ("failed", "warning", "no_data", "not_evaluated", "passed")
    worst = min(outcomes, key=lambda outcome: results.index(outcome.result))
    holds = worst.result == "passed" if worst.result in VERDICTS else None
    return Trial(
        rule, [], holds, worst.rows_scanned, worst.failed_rows, worst.reason if holds is None else None
    )
