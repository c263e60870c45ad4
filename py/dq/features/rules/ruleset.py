"""Reads a ruleset, the YAML file of one table's rules. It carries on after a problem, to report them all."""

import re
import string
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cronsim import CronSim, CronSimError

from dq.features.rules.checks import RuleCheck, translate_check
from dq.features.rules.library import Library, Template
from dq.features.rules.schema import (
    CHECK,
    COLUMN_AND_WHERE_KEYS,
    CRON_FIX,
    RULESET_FILE,
    SQL_ARGUMENTS,
    RuleThresholds,
)
from dq.features.rules.shapes import anything, mapping
from dq.features.rules.source import Field, SourceFile
from dq.model.checks import CHECK_TYPES
from dq.model.errors import DqError

_CRON_NICKNAMES = ("@hourly", "@daily", "@weekly", "@monthly", "@yearly")
# A cron expression becomes a tag, and a dbt selector cannot hold these characters.
_CRON_TO_TAG = str.maketrans({" ": "_", "*": "x", "?": "x", "/": "by", ",": "and", "@": ""})


class Rule(NamedTuple):
    # Where the rule is in its file.
    field: Field
    # The alias identifies the rule in its file, and the name becomes its tests' description.
    alias: str
    name: str
    # For the test's meta: its severity, and any dimension, owner and `scored`. A dimension of None makes the
    # test unclassified.
    meta: dict[str, Any]
    status: str
    checks: list[RuleCheck]
    template: Template | None

    @property
    def meaning(self) -> str:
        """A text that is the same for two rules that give the same checks."""
        checks = [
            (check.name, (check.column or "").lower(), sorted(check.arguments.items()), check.where)
            for check in self.checks
        ]
        return repr(checks)


class Ruleset(NamedTuple):
    source: SourceFile
    # What `entity_alias` and `entity_id` give, by these keys. Each names a model, seed, snapshot or source.
    asset_names: dict[str, str]
    status: str
    trigger: str
    cron: str | None
    rules: list[Rule]

    @property
    def asset_name(self) -> str | None:
        return next(iter(self.asset_names.values()), None)

    @property
    def tags(self) -> list[str]:
        """The tags by which a scheduler selects the ruleset's tests."""
        cron_tags = [f"dq_cron_{self.cron.translate(_CRON_TO_TAG)}"] if self.cron else []
        return [f"dq_{self.trigger}", *cron_tags]


def read_ruleset(source: SourceFile, library: Library) -> Ruleset:
    values = {} if source.values is None else RULESET_FILE.read(source, (), source.values)
    rules = []
    index_by_alias: dict[str, int] = {}
    for index, rule_values in enumerate(values.get("rules", [])):
        rule = _build_rule(source, ("rules", index), {"owner": values.get("owner")} | rule_values, library)
        first_index = index_by_alias.setdefault(rule.alias, index)
        if rule.alias and first_index != index:
            source.report(
                (*rule.field, "alias"),
                f"'{rule.alias}' duplicates the alias of rules[{first_index}]. Rename one.",
            )
        rules.append(rule)
    trigger = values.get("trigger", {})
    return Ruleset(
        source=source,
        asset_names={key: values[key] for key in ("entity_id", "entity_alias") if values.get(key)},
        status=values.get("status") or "active",
        trigger=trigger.get("type") or "after_dataset_transaction",
        cron=_read_cron(source, trigger),
        rules=rules,
    )


def _read_cron(source: SourceFile, trigger: dict[str, Any]) -> str | None:
    if trigger.get("expression") is None:
        return None
    cron = " ".join(trigger["expression"].lower().split())
    field = ("trigger", "expression")
    if trigger["type"] == "on_schedule" and not _is_cron(cron):
        source.report(field, f"is '{cron}', which is not a cron expression. {CRON_FIX}")
    elif cron and trigger["type"] not in (None, "on_schedule"):
        source.report(field, f"is for on_schedule, not for {trigger['type']}. Remove it.")
    return cron or None


def _is_cron(expression: str) -> bool:
    # Many schedulers take two forms that cronsim refuses: `?` for `*`, and a range that wraps around,
    # such as sat-sun. So each range a-b is checked as the list a,b.
    simplified = re.sub(r"(?<![^ ,])(\w+)-(\w+)(?![^ ,/])", r"\1,\2", expression.replace("?", "*"))
    try:
        CronSim(simplified, datetime.now(UTC))
    except (CronSimError, ValueError):
        return expression in _CRON_NICKNAMES
    # cronsim also takes a sixth field, for seconds.
    return len(expression.split()) == 5


def _build_rule(source: SourceFile, field: Field, values: dict[str, Any], library: Library) -> Rule:
    thresholds = values.get("thresholds", RuleThresholds({}, None))
    checks = []
    template = None
    if "check" in values and "template" not in values:
        if "binding" in values:
            source.report((*field, "binding"), "is for a template. Put the column into `check`.")
        check_type, arguments = values["check"]
        checks = [translate_check(source, (*field, "check"), check_type, arguments, thresholds)]
    elif "template" in values and "check" not in values:
        template = _find_template(source, (*field, "template"), values["template"], library)
        if template:
            checks = _bind_template(source, (*field, "binding"), template, values.get("binding"), thresholds)

    meta = {"severity": values.get("severity", "medium")}
    if "dimension" in values:
        meta["dimension"] = values["dimension"]
    elif template and template.dimension:
        meta["dimension"] = template.dimension
    elif any(check.is_range_in_sql for check in checks):
        meta["dimension"] = CHECK_TYPES["range"].dimension
    if values["owner"]:
        meta["owner"] = values["owner"]
    if values.get("scored") is False:
        meta["scored"] = False
    return Rule(
        field=field,
        alias=values["alias"] or "",
        name=values.get("name", "").strip(),
        meta=meta,
        status=values.get("status") or "active",
        checks=checks,
        template=template,
    )


def _find_template(
    source: SourceFile, field: Field, reference: dict[str, Any], library: Library
) -> Template | None:
    written_name = reference.get("id") or reference.get("name")
    if written_name is None:
        return None
    name, _, version = written_name.partition("@")
    version = str(reference.get("version", version))
    try:
        return library.find(name, version.strip().removeprefix("v") or None)
    except DqError as error:
        source.report(field, str(error))
        return None


def _bind_template(
    source: SourceFile, field: Field, template: Template, written_binding: object, thresholds: RuleThresholds
) -> list[RuleCheck]:
    """Return the template's checks, completed by the rule's `binding`: its column, `where` and parameters.

    The rule's thresholds, if it has any, replace the template's.
    """
    binding_keys = ["where", *template.parameters]
    if template.column_types != ["table"]:
        binding_keys.append("column")
    binding_shape = mapping({key: COLUMN_AND_WHERE_KEYS.get(key, anything()) for key in binding_keys})
    binding = binding_shape.read(source, field, written_binding)
    # A value whose problem has been reported reads as None.
    if None in binding.values():
        return []
    # A template's threshold for row_count is a minimum too, and would contradict the binding's.
    binds_minimum = template.checks[0]["type"] == "row_count" and "min" in binding
    if not thresholds.levels and not thresholds.comparison and not binds_minimum:
        thresholds = template.thresholds
        # A problem with the template's comparison is reported at the rule that uses it.
        if thresholds.comparison:
            thresholds = thresholds._replace(comparison=thresholds.comparison._replace(field=field))

    checks = []
    for template_check in template.checks:
        check = template_check | binding
        for sql_key in (key for key in SQL_ARGUMENTS if isinstance(template_check.get(key), str)):
            query = string.Template(template_check[sql_key])
            placeholders = set(query.get_identifiers()) & set(binding_keys)
            for name in sorted(placeholders - check.keys()):
                source.report((*field, name), f"is missing. The template {template.name} needs it.")
            check[sql_key] = query.safe_substitute(
                {name: check[name] for name in placeholders & check.keys()}
            )
            # A parameter that the query uses is not an argument of the check.
            check = {key: value for key, value in check.items() if key == "column" or key not in placeholders}
        check_type, arguments = CHECK.read(source, field, check)
        checks.append(translate_check(source, field, check_type, arguments, thresholds))
    return checks
