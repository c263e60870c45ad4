"""Holding rulesets against the project and the live columns, and making tests of their rules."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dq.features.rules.checks import LEVELS, RuleCheck
from dq.features.rules.library import Library
from dq.features.rules.ruleset import Rule, Ruleset, read_ruleset
from dq.features.rules.source import Field, Source, yaml_files
from dq.model.checks import CHECK_TYPES
from dq.model.errors import DqError
from dq.model.records import RULE, RULESET, Asset
from dq.project.workspace import Workspace
from dq.project.writer.spelling import Inline, dbt_arguments
from dq.project.writer.writer import NewTest, short_name
from dq.warehouse.tables import Question, Relation, Warehouse


class Resolved(NamedTuple):
    ruleset: Ruleset
    # None if the file has a problem with it.
    asset: Asset | None
    # Each with its rule.
    tests: list[tuple[Rule, NewTest]]


def read_rulesets(workspace: Workspace, given: Sequence[Path]) -> list[Ruleset]:
    folder = workspace.folder / workspace.settings.rulesets
    if not given and not folder.is_dir():
        raise DqError(
            f"There is no folder {folder}. Put a YAML file for each dataset there, or name the files. "
            "If it is empty, `apply` removes the tests of all rules."
        )
    paths = [path for each in given or [folder] for path in (yaml_files(each) if each.is_dir() else [each])]
    library = Library(workspace.folder)
    return [read_ruleset(Source(path, workspace.folder), library) for path in dict.fromkeys(paths)]


class Validator:
    """Problems go to each ruleset's source."""

    def __init__(self, workspace: Workspace, warehouse: Warehouse) -> None:
        self._workspace, self._warehouse = workspace, warehouse
        self._trials: list[tuple[Source, Field, str]] = []
        self._users = {each.name.lower() for each in workspace.documents.tests if RULE not in each.meta}
        self._names: set[str] = set()

    def resolve(self, rulesets: Sequence[Ruleset]) -> list[Resolved]:
        files: dict[str, str] = {}
        assets = [self._asset(each, files) for each in rulesets]
        relations = self._warehouse.relations([each.id for each in assets if each])
        found = []
        for ruleset, asset in zip(rulesets, assets, strict=True):
            relation = asset and relations[asset.id]
            if isinstance(relation, str):
                ruleset.source.report(
                    ("entity_alias",), f"its columns cannot be read; is it built? {relation}"
                )
            tests = self._tests(ruleset, asset, relation) if asset and isinstance(relation, Relation) else ()
            found.append(Resolved(ruleset, asset, list(tests)))

        answers = self._warehouse.executor.fetch("Trying the rules", [sql for _, _, sql in self._trials])
        for (source, field, sql), answer in zip(self._trials, answers, strict=True):
            if isinstance(answer, DqError):
                needs = ". The query must give rows_scanned, failed_rows and metric_value." * (
                    field[-1] == "sql"
                )
                source.report(
                    field, f"the warehouse refuses it: {self._warehouse.explain(answer, sql)}{needs}"
                )
        return found

    def _asset(self, ruleset: Ruleset, files: dict[str, str]) -> Asset | None:
        try:
            asset = self._workspace.asset_named(ruleset.entity) if ruleset.entity else None
            if asset and files.setdefault(asset.id, ruleset.source.name) != ruleset.source.name:
                raise DqError(f"{asset.label} has a ruleset already, in {files[asset.id]}. Join the two.")
            if asset and not self._workspace.is_own(asset.id):
                raise DqError(f"{asset.label} belongs to another package, whose YAML dq does not change.")
        except DqError as error:
            ruleset.source.report(("entity_alias",), str(error))
            return None
        return asset

    def _tests(self, ruleset: Ruleset, asset: Asset, relation: Relation) -> Iterator[tuple[Rule, NewTest]]:
        document = self._workspace.documents.assets[asset.id]
        for rule in ruleset.rules:
            for index, check in enumerate(rule.checks):
                if (
                    check.check == "freshness"
                    and not check.column
                    and relation.find(document.loaded_at or "")
                ):
                    check = check._replace(column=document.loaded_at)
                if not self._is_sound(ruleset.source, rule, check, relation):
                    continue
                column = relation.find(check.column or "")
                # The first check keeps its name if a later version of the template adds another.
                name = short_name(f"{asset.label}__{rule.alias}", *([check.check] if index else []))
                if name.lower() in self._users or (name in self._names and not ruleset.source.problems):
                    ruleset.source.report(
                        (*rule.field, "alias"), f"there is a test called {name} already. Rename one."
                    )
                self._names.add(name)
                config: dict[str, Any] = {} if ruleset.status == "active" else {"enabled": False}
                config |= {"where": check.where} if check.where else {}
                config |= {
                    "tags": ruleset.tags,
                    "meta": Inline({**rule.meta, RULESET: asset.label, RULE: rule.alias}),
                }
                spelt = relation.spelling(column.name, document) if column else check.column
                yield rule, NewTest(asset.id, spelt, check.check, name, check.arguments, config, rule.name)

    def _is_sound(self, source: Source, rule: Rule, check: RuleCheck, relation: Relation) -> bool:
        at_column, column = (*check.field, "column"), relation.find(check.column or "")
        if check.column and not relation.find(check.column.partition(".")[0]) and not column:
            source.report(
                at_column, f"the table has no column '{check.column}'.{relation.hint(check.column)}"
            )
            return False
        if not check.check:
            return False
        if not check.column and "columns" not in check.arguments and CHECK_TYPES[check.check].needs_column:
            source.report(at_column, f"is missing. {check.check} checks a column.")
            return False
        if column and rule.template and not rule.template.fits(column.kind):
            wanted = " or ".join(rule.template.column_types)
            source.report(
                at_column, f"{column.name} is {column.type}, but {rule.template.name} is for {wanted}."
            )
            return False
        arguments = dbt_arguments({"column_name": check.column} | check.arguments)
        try:
            built = self._warehouse.check(Question(relation, check.check, arguments))
        except DqError as error:
            message = self._warehouse.explain(error, arguments).removeprefix(f"dq.{check.check}: ")
            source.report(_field_of(rule, check, message), message)
            return False

        # These read no row. PostgreSQL looks at a pattern only when it matches something against it.
        macros, scope = self._warehouse.macros, self._warehouse.scope
        if check.check == "regex":
            text, pattern = self._warehouse.as_text("1"), check.arguments["pattern"]
            trials = {"pattern": f"select {macros.call('matches_sql', scope, text, pattern)}"}
        else:
            query = f"select * from ({macros.call('measure_sql', built)}) dq_trial limit 0"
            trials = {"sql" if "sql" in arguments else "type": query}
        if check.where and "{" not in check.where:
            trials["where"] = f"select 1 from {relation.source} where {check.where}\nlimit 0"
        self._trials += ((source, (*check.field, key), sql) for key, sql in trials.items())
        return True


def _field_of(rule: Rule, check: RuleCheck, message: str) -> Field:
    """A check's message names the argument that is wrong."""
    named = re.search(r"`(\w+)`", message)
    if named and named[1] in LEVELS:
        return (*rule.field, "thresholds", named[1])
    return (
        (*check.field, named[1])
        if named
        else (*check.field, "column")
        if "column" in message
        else check.field
    )
