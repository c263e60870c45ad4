"""Writes checks as rules: as a template where one fits, and otherwise as the check itself."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from dq.features.rules.library import Template
from dq.features.rules.schema import LEVELS
from dq.features.statements import dimension_of, where_of, yaml_arguments
from dq.features.suggest.records import Suggestion
from dq.model import names
from dq.model.checks import CHECK_TYPES
from dq.model.records import Dimension
from dq.sentences import Statement, Table
from dq.warehouse.tables import Relation, Warehouse

Rule = dict[str, Any]

_MAX_ALIAS_LENGTH = 50


class WantedCheck(NamedTuple):
    type: str
    column: str | None
    arguments: dict[str, Any]
    where: str | None
    thresholds: dict[str, Any]
    # Only an expression needs one.
    dimension: Dimension | None = None


def check_for_statement(
    statement: Statement, table: Table, relation: Relation, warehouse: Warehouse
) -> WantedCheck:
    arguments = yaml_arguments(statement, table, warehouse)
    column = statement.columns[0] if len(statement.columns) == 1 else None
    if len(statement.columns) > 1:
        arguments["columns"] = list(statement.columns)
    if statement.check == "completeness" and column:
        is_text = any(known.name == column and known.kind == "text" for known in table.columns)
        # The check counts blank text by default, and only text can be blank.
        arguments = {"empty_is_missing": False} if is_text and not arguments["empty_is_missing"] else {}
    conditions = list(filter(None, (where_of(statement, warehouse), relation.where)))
    where = (
        " and ".join(f"({condition})" for condition in conditions)
        if len(conditions) > 1
        else next(iter(conditions), None)
    )
    thresholds = {} if statement.check == "row_count" else {"failure": _as_level(statement.tolerance)}
    dimension = dimension_of(statement) if statement.check == "expression" else None
    return WantedCheck(statement.check, column, arguments, where, thresholds, dimension)


def _as_level(tolerance: str) -> int | float | str:
    if tolerance.endswith("%"):
        return tolerance
    return int(tolerance) if tolerance.isdecimal() else float(tolerance)


def check_for_suggestion(suggestion: Suggestion) -> WantedCheck:
    """Return a suggested check. One that is only inferred from the data warns, and never fails."""
    candidate, only_warns = suggestion.candidate, suggestion.severity == "warn"
    arguments = {name: value for name, value in candidate.arguments.items() if name not in LEVELS}
    levels = {name: value for name, value in candidate.arguments.items() if name in LEVELS} or {"failure": 0}
    if candidate.check == "row_count":
        levels = {}
        if only_warns and "min" in arguments:
            arguments.setdefault("warn_min", arguments.pop("min"))
    elif only_warns:
        levels = {"warning": levels.get("warning", levels.get("failure"))}
    dimension = candidate.dimension if candidate.check == "expression" else None
    return WantedCheck(candidate.check, suggestion.column, arguments, suggestion.where, levels, dimension)


def as_rules(
    checks: Sequence[WantedCheck], name: str, templates: Sequence[Template], relation: Relation
) -> list[Rule]:
    """Return one rule if a template has all the checks, and otherwise one for each."""
    for template in templates:
        if (binding := _binding_for(template, checks, relation)) is not None:
            rule: Rule = {
                "alias": _alias(checks[0].column, template.name),
                "name": name,
                "template": f"{template.name}@{template.version}",
                "binding": binding,
            }
            has_own_thresholds = checks[0].thresholds and checks[0].thresholds != template.thresholds.levels
            return [rule | ({"thresholds": checks[0].thresholds} if has_own_thresholds else {})]
    if len(checks) > 1:
        return [rule for check in checks for rule in as_rules([check], name, templates, relation)]
    (check,) = checks
    # data_type has an argument of its own that is called `type`.
    arguments = {"arguments": check.arguments} if "type" in check.arguments else check.arguments
    keys = {"type": check.type, "column": check.column, **arguments, "where": check.where}
    subject = check.column or "_".join(check.arguments.get("columns", ()))
    rule = {
        "alias": _alias(subject, check.type) if check.type != "expression" else _alias(None, name),
        "name": name,
        "dimension": check.dimension,
        "check": {key: value for key, value in keys.items() if value is not None},
        "thresholds": check.thresholds,
    }
    return [{key: value for key, value in rule.items() if value}]


def _binding_for(
    template: Template, checks: Sequence[WantedCheck], relation: Relation
) -> dict[str, Any] | None:
    """Return what a rule must bind for the template to give just these checks, or None if it cannot."""
    first = checks[0]
    column = relation.find(first.column or "")
    is_same_subject = all(
        (check.column, check.where, check.thresholds) == (first.column, first.where, first.thresholds)
        for check in checks
    )
    is_for_table = template.column_types == ["table"]
    fits = is_for_table if column is None else template.fits(column.kind) and not is_for_table
    wanted = {check.type: check.arguments for check in checks}
    if not (is_same_subject and fits) or sorted(check["type"] for check in template.checks) != sorted(
        check.type for check in checks
    ):
        return None
    # A template is named after its thresholds if they are hours, as daily_freshness is.
    if (
        CHECK_TYPES[first.type].threshold_units == ("hours",)
        and first.thresholds != template.thresholds.levels
    ):
        return None
    binding = {"column": first.column} if column else {}
    for template_check in template.checks:
        idle_keys = ("type",) if column and column.kind == "text" else ("type", "empty_is_missing")
        fixed = {key: value for key, value in template_check.items() if key not in idle_keys}
        arguments = wanted[template_check["type"]]
        free = {key: value for key, value in arguments.items() if key not in fixed}
        if any(arguments.get(key) != value for key, value in fixed.items()) or not free.keys() <= set(
            template.parameters
        ):
            return None
        binding |= free
    return binding | ({"where": first.where} if first.where else {})


def _alias(subject: str | None, rest: str) -> str:
    words = dict.fromkeys(word for word in names.split_words(f"{subject or ''} {rest}") if word.isascii())
    alias = "_".join(words)
    return (
        re.sub("_[^_]*$", "", alias[: _MAX_ALIAS_LENGTH + 1]) if len(alias) > _MAX_ALIAS_LENGTH else alias
    ) or "rule"
