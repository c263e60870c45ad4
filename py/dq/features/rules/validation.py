"""Validates rulesets against the project and the warehouse's columns, and turns their rules into tests."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dq.features.rules.checks import RuleCheck
from dq.features.rules.library import KINDS_BY_COLUMN_TYPE, Library
from dq.features.rules.ruleset import Rule, Ruleset, read_ruleset
from dq.features.rules.schema import LEVELS, SQL_ARGUMENTS
from dq.features.rules.source import Field, SourceFile, find_yaml_files
from dq.model.checks import CHECK_TYPES
from dq.model.errors import DqError, closest_match
from dq.model.records import RULE_META_KEY, RULESET_META_KEY, Asset
from dq.project.workspace import Workspace
from dq.project.writer.spelling import InlineMap, dbt_arguments
from dq.project.writer.writer import NewTest, short_name
from dq.warehouse.tables import Question, Relation, Warehouse


class ResolvedRuleset(NamedTuple):
    """A ruleset with its asset, and with the tests that its valid rules become."""

    ruleset: Ruleset
    # The model, seed, snapshot or source that the file names. None if that has a problem.
    asset: Asset | None
    tests: list[tuple[Rule, NewTest]]


def read_rulesets(workspace: Workspace, paths: Sequence[Path]) -> list[Ruleset]:
    """Read these files and folders, or the project's folder of rulesets if there are none."""
    folder = workspace.folder / workspace.settings.rulesets
    if not paths and not folder.is_dir():
        raise DqError(
            f"There is no folder {folder}. Put a YAML file for each dataset there, or name the files. "
            "If it is empty, `apply` removes the tests of all rules."
        )
    files = [
        file for path in paths or [folder] for file in (find_yaml_files(path) if path.is_dir() else [path])
    ]
    library = Library(workspace.folder)
    return [read_ruleset(SourceFile(file, workspace.folder), library) for file in dict.fromkeys(files)]


class RulesetValidator:
    """Resolves rulesets, and reports each problem to its ruleset's source file. It reads no table's rows."""

    def __init__(self, workspace: Workspace, warehouse: Warehouse) -> None:
        self._workspace = workspace
        self._warehouse = warehouse
        # (file, field, SQL) for each query that tries out a rule. If it fails, that field gets the problem.
        self._trial_queries: list[tuple[SourceFile, Field, str]] = []
        self._other_test_names = {
            test.name.lower() for test in workspace.documents.tests if RULE_META_KEY not in test.meta
        }
        self._rule_test_names: set[str] = set()
        self._file_by_asset: dict[str, str] = {}

    def resolve(self, rulesets: Sequence[Ruleset]) -> list[ResolvedRuleset]:
        assets = [self._find_asset(ruleset) for ruleset in rulesets]
        relations = self._warehouse.relations([asset.id for asset in assets if asset])
        resolved = []
        for ruleset, asset in zip(rulesets, assets, strict=True):
            tests = []
            if asset:
                relation = relations[asset.id]
                if isinstance(relation, str):
                    ruleset.source.report(
                        (next(iter(ruleset.asset_names)),),
                        f"its columns cannot be read; is it built? {relation}",
                    )
                else:
                    tests = list(self._build_tests(ruleset, asset, relation))
            resolved.append(ResolvedRuleset(ruleset, asset, tests))
        self._run_trial_queries()
        return resolved

    def _find_asset(self, ruleset: Ruleset) -> Asset | None:
        asset = None
        try:
            for key, name in ruleset.asset_names.items():
                field = (key,)
                # Beside an id, a name may fit other assets too.
                if asset and asset not in self._workspace.assets_named(name):
                    raise DqError(f"is '{name}', but `entity_id` names {asset.label}. Give one of them.")
                if key == "entity_id" and not self._workspace.assets_named(name):
                    raise DqError(self._unknown_id_message(name))
                asset = asset or self._workspace.asset_named(name)
            if asset is None:
                return None
            first_file = self._file_by_asset.setdefault(asset.id, ruleset.source.name)
            if first_file != ruleset.source.name:
                raise DqError(f"{asset.label} has a ruleset already, in {first_file}. Join the two.")
            if not self._workspace.is_in_root_project(asset.id):
                raise DqError(f"{asset.label} belongs to another package, whose YAML dq does not change.")
        except DqError as error:
            ruleset.source.report(field, str(error))
            return None
        return asset

    def _unknown_id_message(self, asset_id: str) -> str:
        guess = closest_match(asset_id, self._workspace.run.assets, cutoff=0.6)
        example = guess or f"model.{self._workspace.run.project}.NAME"
        return f"dbt has no '{asset_id}'. Give a unique_id, such as {example}, or give `entity_alias`."

    def _build_tests(
        self, ruleset: Ruleset, asset: Asset, relation: Relation
    ) -> Iterator[tuple[Rule, NewTest]]:
        document = self._workspace.documents.assets[asset.id]
        for rule in ruleset.rules:
            for index, check in enumerate(rule.checks):
                # Freshness defaults to the asset's declared loaded_at column.
                if check.name == "freshness" and not check.column and relation.find(document.loaded_at or ""):
                    check = check._replace(column=document.loaded_at)
                if not self._validate_check(ruleset.source, rule, check, relation):
                    continue
                # The first check has no suffix, so it keeps its name if the template later gains another.
                suffixes = [check.name] if index else []
                test_name = short_name(f"{asset.label}__{rule.alias}", *suffixes)
                self._claim_name(ruleset.source, rule, test_name)
                column = relation.find(check.column or "")
                test = NewTest(
                    asset=asset.id,
                    column=relation.spelling(column.name, document) if column else check.column,
                    check=check.name,
                    name=test_name,
                    arguments=check.arguments,
                    config=_test_config(ruleset, asset, rule, check),
                    description=rule.name,
                )
                yield rule, test

    def _claim_name(self, source: SourceFile, rule: Rule, test_name: str) -> None:
        """Reserve the name for the rule's test, and report a problem if another test has it."""
        # In a file with problems, a clash between rules is most likely a repeated alias, reported already.
        clashes_with_rule = test_name in self._rule_test_names and not source.problems
        if clashes_with_rule or test_name.lower() in self._other_test_names:
            source.report((*rule.field, "alias"), f"there is a test called {test_name} already. Rename one.")
        self._rule_test_names.add(test_name)

    def _validate_check(self, source: SourceFile, rule: Rule, check: RuleCheck, relation: Relation) -> bool:
        """Return whether the check's column and arguments are valid. If so, queue its trial queries."""
        if problem := _column_problem(rule, check, relation):
            source.report((*check.field, "column"), problem)
            return False
        # A check without a name has a problem that was reported when it was read.
        if not check.name:
            return False
        arguments = dbt_arguments({"column_name": check.column} | check.arguments)
        try:
            definition = self._warehouse.check(Question(relation, check.name, arguments))
        except DqError as error:
            message = self._warehouse.explain(error, arguments).removeprefix(f"dq.{check.name}: ")
            source.report(_field_to_blame(rule, check, message), message)
            return False

        macros, scope = self._warehouse.macros, self._warehouse.scope
        if check.name == "regex":
            # PostgreSQL compiles a pattern only when it matches something against it, so `limit 0` is no use.
            text, pattern = self._warehouse.as_text("1"), check.arguments["pattern"]
            query_by_key = {"pattern": f"select {macros.call('matches_sql', scope, text, pattern)}"}
        else:
            query = f"select * from ({macros.call('measure_sql', definition)}) dq_trial limit 0"
            key_to_blame = next((key for key in SQL_ARGUMENTS if key in arguments), "type")
            query_by_key = {key_to_blame: query}
        # A filter with Jinja cannot be tried, since only dbt can render it.
        if check.where and "{" not in check.where:
            query_by_key["where"] = f"select 1 from {relation.source} where {check.where}\nlimit 0"
        self._trial_queries += ((source, (*check.field, key), sql) for key, sql in query_by_key.items())
        return True

    def _run_trial_queries(self) -> None:
        answers = self._warehouse.executor.fetch(
            "Trying the rules", [sql for _, _, sql in self._trial_queries]
        )
        for (source, field, sql), answer in zip(self._trial_queries, answers, strict=True):
            if isinstance(answer, DqError):
                message = f"the warehouse refuses it: {self._warehouse.explain(answer, sql)}"
                if field[-1] == "sql":
                    message += ". The query must give rows_scanned, failed_rows and metric_value."
                source.report(field, message)


def _column_problem(rule: Rule, check: RuleCheck, relation: Relation) -> str | None:
    column = relation.find(check.column or "")
    # A name with a dot may be a field of a struct column.
    if check.column and not column and not relation.find(check.column.partition(".")[0]):
        return f"the table has no column '{check.column}'.{relation.hint(check.column)}"
    if not check.name:
        return None
    if check.is_range_in_sql and not check.column:
        return "is missing. A range checks a column."
    if check.is_range_in_sql and column and column.kind not in (*KINDS_BY_COLUMN_TYPE["number"], "unknown"):
        return f"{column.name} is {column.type}, but this comparator is for numbers."
    if not check.column and "columns" not in check.arguments and CHECK_TYPES[check.name].needs_column:
        return f"is missing. {check.name} checks a column."
    if column and rule.template and not rule.template.fits(column.kind):
        column_types = " or ".join(rule.template.column_types)
        return f"{column.name} is {column.type}, but {rule.template.name} is for {column_types}."
    return None


def _test_config(ruleset: Ruleset, asset: Asset, rule: Rule, check: RuleCheck) -> dict[str, Any]:
    config: dict[str, Any] = {} if ruleset.status == rule.status == "active" else {"enabled": False}
    if check.where:
        config["where"] = check.where
    return config | {
        "tags": ruleset.tags,
        "meta": InlineMap({**rule.meta, RULESET_META_KEY: asset.label, RULE_META_KEY: rule.alias}),
    }


def _field_to_blame(rule: Rule, check: RuleCheck, message: str) -> Field:
    """Return the field that a macro's error is about. Macros put the name of a bad argument in backticks."""
    if match := re.search(r"`(\w+)`", message):
        argument = match[1]
        if argument in check.moved_arguments:
            return check.moved_arguments[argument]
        return (*rule.field, "thresholds", argument) if argument in LEVELS else (*check.field, argument)
    return (*check.field, "column") if "column" in message else check.field
