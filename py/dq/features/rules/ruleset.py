"""Reading a ruleset. A problem is noted and the rest is read on, so that all are reported at once."""

import re
from string import Template as Placeholders
from typing import Any, NamedTuple

from dq.config.vocabulary import read_dimension, read_severity
from dq.features.rules.checks import RuleCheck, Thresholds, read_check, read_thresholds
from dq.features.rules.library import Library, Template
from dq.features.rules.source import Field, Source
from dq.model.errors import DqError
from dq.model.records import Dimension, Severity

STATUSES = ("active", "paused", "draft")
TRIGGERS = ("after_dataset_transaction", "on_schedule", "manual_only")
KEYS = ("entity_alias", "version", "status", "trigger", "rules", "name", "description")
RULE_KEYS = (
    "alias",
    "name",
    "description",
    "severity",
    "dimension",
    "thresholds",
    "check",
    "template",
    "binding",
)
ALIAS = "^[a-zA-Z0-9_-]+$"

_CRON_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_CRON_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"


class Rule(NamedTuple):
    field: Field
    alias: str
    name: str
    # What goes into the test's meta. An explicit null makes it unclassified.
    meta: dict[str, Dimension | Severity | None]
    checks: list[RuleCheck]
    template: Template | None


class Ruleset(NamedTuple):
    source: Source
    entity: str | None
    status: str
    trigger: str
    cron: str | None
    rules: list[Rule]

    @property
    def tags(self) -> list[str]:
        """A selector cannot hold a space, a comma or a star."""
        spelling = str.maketrans({" ": "_", "*": "x", "?": "x", "/": "by", ",": "and", "@": ""})
        return [f"dq_{self.trigger}", *([f"dq_cron_{self.cron.translate(spelling)}"] if self.cron else [])]


def read_ruleset(source: Source, library: Library) -> Ruleset:
    if source.data is None:
        return Ruleset(source, None, STATUSES[0], TRIGGERS[0], None, [])
    body = source.mapping((), source.data, KEYS)
    entity = str(body["entity_alias"]) if isinstance(body.get("entity_alias"), str | int) else None
    if entity is None:
        source.report(
            ("entity_alias",), "is missing. Name the model, seed or snapshot, or give SOURCE.TABLE."
        )
    if not isinstance(body.get("version", 1), str | int | float):
        source.report(("version",), "must be a number or a word.")
    status = source.choice(("status",), body.get("status", STATUSES[0]), STATUSES)
    listed = body.get("rules")
    if not isinstance(listed, list):
        source.report(("rules",), "must be a list, each item starting with `- alias:`. For none, give [].")
        listed = []

    rules = []
    first: dict[str, int] = {}
    for index, each in enumerate(listed):
        rule = _rule(source, ("rules", index), each, library)
        if rule.alias and first.setdefault(rule.alias, index) != index:
            source.report(
                (*rule.field, "alias"),
                f"'{rule.alias}' is that of rules[{first[rule.alias]}] too. Rename one.",
            )
        rules.append(rule)
    return Ruleset(
        source, entity, status or STATUSES[0], *_trigger(source, body.get("trigger", TRIGGERS[0])), rules
    )


def _trigger(source: Source, given: object) -> tuple[str, str | None]:
    body = source.mapping(
        ("trigger",), {"type": given} if isinstance(given, str) else given, ("type", "expression")
    )
    trigger = source.choice(("trigger", "type"), body.get("type"), TRIGGERS)
    cron = " ".join(str(body.get("expression", "")).lower().split())
    if trigger == "on_schedule" and not _is_cron(cron):
        what = f"is '{cron}', which is no cron expression" if cron else "is missing"
        source.report(("trigger", "expression"), f"{what}. Give five fields in quotes, such as '0 6 * * *'.")
    elif cron and trigger not in (None, "on_schedule"):
        source.report(("trigger", "expression"), f"is for on_schedule, not for {trigger}. Remove it.")
    return trigger or TRIGGERS[0], cron or None


def _is_cron(text: str) -> bool:
    point = f"([0-9]+|{_CRON_NAMES})"
    part = f"([*?]|{point}(-{point})?)(/[1-9][0-9]?)?"
    fields = text.split()
    return re.fullmatch("@(hourly|daily|weekly|monthly|yearly)", text) is not None or (
        len(fields) == len(_CRON_RANGES)
        and all(re.fullmatch(f"{part}(,{part})*", each) for each in fields)
        and all(
            low <= int(number) <= high
            for each, (low, high) in zip(fields, _CRON_RANGES, strict=True)
            for number in re.findall("(?<![/0-9])[0-9]+", each)
        )
    )


def _rule(source: Source, field: Field, given: object, library: Library) -> Rule:
    body = source.mapping(field, given, RULE_KEYS)
    alias = source.text_at((*field, "alias")) if "alias" in body else ""
    if not re.fullmatch(ALIAS, alias):
        what = f"is '{alias}'" if alias else "is missing"
        source.report((*field, "alias"), f"{what}. Give a name of letters, digits, _ and -.")
    severity = source.read((*field, "severity"), read_severity, body.get("severity", "medium"))
    dimension = (
        source.read((*field, "dimension"), read_dimension, body["dimension"]) if "dimension" in body else None
    )
    thresholds = read_thresholds(source, (*field, "thresholds"), body.get("thresholds"))

    checks: list[RuleCheck] = []
    template = None
    if ("check" in body) == ("template" in body):
        what = "has both `check` and `template`" if "check" in body else "has no `check` and no `template`"
        source.report(
            (*field, "template") if "check" in body else field, f"the rule {what}. Give one of them."
        )
    elif "check" in body:
        if "binding" in body:
            source.report((*field, "binding"), "is for a template. Put the column into `check`.")
        check = {"type": body["check"]} if isinstance(body["check"], str) else body["check"]
        checks = [read_check(source, field, "check", source.mapping((*field, "check"), check), thresholds)]
    elif template := _template(source, (*field, "template"), body["template"], library):
        checks = _bound(source, field, template, body.get("binding"), thresholds)
    name = str(body.get("name", "")).strip()
    meta: dict[str, Dimension | Severity | None] = {"severity": severity}
    if isinstance(given, dict) and "dimension" in given:
        meta["dimension"] = dimension
    elif template and template.dimension:
        meta["dimension"] = template.dimension
    return Rule(field, alias, name, meta, checks, template)


def _template(source: Source, field: Field, given: object, library: Library) -> Template | None:
    if isinstance(given, dict):
        body = source.mapping(field, given, ("name", "version"))
        given = f"{body.get('name', '')}@{body.get('version', '')}"
    name, _, version = str(given).partition("@")
    try:
        return library.find(name, version.strip().removeprefix("v") or None)
    except DqError as error:
        source.report(field, str(error))
        return None


def _bound(
    source: Source, field: Field, template: Template, given: object, thresholds: Thresholds
) -> list[RuleCheck]:
    keys = ["where", *template.parameters, *([] if template.column_types == ["table"] else ["column"])]
    binding = source.mapping((*field, "binding"), given, keys)
    if not thresholds.levels and not (template.checks[0]["type"] == "row_count" and "min" in binding):
        thresholds = template.thresholds
    checks = []
    for check in template.checks:
        arguments: dict[str, Any] = check | binding
        # A parameter that the query uses is no argument of the check.
        if isinstance(check.get("sql"), str):
            query = Placeholders(check["sql"])
            used = set(query.get_identifiers()) & set(keys)
            for name in sorted(used - arguments.keys()):
                source.report(
                    (*field, "binding", name), f"is missing. The template {template.name} needs it."
                )
            arguments["sql"] = query.safe_substitute(
                {name: arguments[name] for name in used & arguments.keys()}
            )
            arguments = {
                name: each for name, each in arguments.items() if name == "column" or name not in used
            }
        checks.append(read_check(source, field, "binding", arguments, thresholds))
    return checks
