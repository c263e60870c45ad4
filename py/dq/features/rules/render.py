"""Writes the problems in rulesets, the changes that they make and the templates, as text and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from dq.features.rules.library import Template
from dq.features.rules.plan import RuleChange
from dq.features.rules.source import Problem
from dq.features.rules.validation import ResolvedRuleset
from dq.model.words import count
from dq.output.as_json import encode_json
from dq.output.margins import paragraph
from dq.output.safe_text import BLANK, line
from dq.project.writer.spelling import Indentation, InlineMap, flow

_ACTION_LABELS = {
    "create": ("+ create", "green"),
    "update": ("~ update", "yellow"),
    "remove": ("- remove", "red"),
}


def _change_json(change: RuleChange) -> dict[str, Any]:
    fields = {name: {"before": before, "after": after} for name, (before, after) in change.fields.items()}
    return change._asdict() | {"fields": fields}


def to_json(problems: Sequence[Problem], changes: Sequence[RuleChange] | None, files: Sequence[str]) -> bytes:
    """Return the problems and the changes. `changes` is None if the rulesets were only validated."""
    document = {"format": 1, "valid": not problems, "problems": [problem._asdict() for problem in problems]}
    if changes is not None:
        document |= {"changes": list(map(_change_json, changes)), "files": files}
    return encode_json(document)


def _change_lines(change: RuleChange, width: int) -> Iterator[Text]:
    rule = (f"{change.ruleset}: {change.rule}", "bold")
    yield line(_ACTION_LABELS[change.action], " ", rule, f"  ({change.test})")
    if change.action == "create":
        settings = {
            name: after for name, (_, after) in change.fields.items() if not name.startswith("meta.dq_")
        }
        without_braces = flow(settings)[1:-1]
        yield from paragraph(without_braces, width, indent=4, style="dim")
    else:
        for name, (before, after) in change.fields.items():
            yield line(f"    {name}: {flow(before)} -> {flow(after)}")


def _ruleset_notices(resolved: ResolvedRuleset, with_schedule: bool, width: int) -> Iterator[Text]:
    """Say which of a ruleset's rules will not be evaluated, and how to run it on its schedule."""
    ruleset, _, tests = resolved
    name = ruleset.source.name
    # A rule without thresholds becomes a test with `evaluate: false`.
    if unjudged_aliases := dict.fromkeys(rule.alias for rule, test in tests if "evaluate" in test.arguments):
        notice = f"{name}: no thresholds, so not checked: {', '.join(unjudged_aliases)}"
        notice += ". To allow no bad row, add `thresholds: {failure: 0}`."
        yield from paragraph(notice, width, style="yellow")
    if ruleset.status != "active":
        yield from paragraph(f"{name}: {ruleset.status}, so its rules do not run.", width, style="yellow")
        return
    if paused_aliases := [rule.alias for rule in ruleset.rules if rule.status != "active"]:
        yield from paragraph(
            f"{name}: paused, so not run: {', '.join(paused_aliases)}", width, style="yellow"
        )
    if ruleset.cron and with_schedule:
        yield line(f"{name}: at '{ruleset.cron}', run `dbt test --select tag:{ruleset.tags[-1]}`")


def _summary(rulesets: Sequence[ResolvedRuleset], changes: Sequence[RuleChange] | None) -> str:
    if changes is None:
        rule_count = sum(len(resolved.ruleset.rules) for resolved in rulesets)
        return f"No problem in {count(len(rulesets), 'file')} with {count(rule_count, 'rule')}."
    if not changes:
        return "The tests match the rulesets: nothing to change."
    totals = (
        f"{sum(change.action == action for change in changes)} to {action}" for action in _ACTION_LABELS
    )
    return f"Tests: {', '.join(totals)}."


def to_lines(
    rulesets: Sequence[ResolvedRuleset], changes: Sequence[RuleChange] | None, width: int
) -> Iterator[Text]:
    """List the changes and sum them up. `changes` is None if the rulesets were only validated."""
    for change in changes or ():
        yield from _change_lines(change, width)
    for resolved in rulesets:
        yield from _ruleset_notices(resolved, with_schedule=changes is not None, width=width)
    yield line((_summary(rulesets, changes), "bold"))


def _template_json(template: Template) -> dict[str, Any]:
    keys = ("name", "version", "description", "origin", "dimensions", "column_types", "parameters", "checks")
    thresholds = template.thresholds.levels | {"unit": template.thresholds.unit}
    return {key: getattr(template, key) for key in keys} | {
        "thresholds": thresholds,
        "rule": _rule_to_paste(template),
    }


def _rule_to_paste(template: Template) -> dict[str, Any]:
    """Return a rule that uses the template, with a word in capitals for each value to fill in."""
    binding_keys = (
        template.parameters if template.column_types == ["table"] else ["column", *template.parameters]
    )
    rule: dict[str, Any] = {"alias": template.name, "template": f"{template.name}@{template.version}"}
    if binding_keys:
        rule["binding"] = InlineMap({key: key.upper() for key in binding_keys})
    return rule


def templates_to_json(templates: Sequence[Template]) -> bytes:
    return encode_json({"format": 1, "templates": list(map(_template_json, templates))})


def templates_to_lines(templates: Sequence[Template], width: int) -> Iterator[Text]:
    """List the templates as YAML: a rule for each, under comments that describe it."""
    if not templates:
        yield line("# No template matches. `dq rules library` alone lists them all.")
        return
    yield line(("# Paste a rule under `rules:`, and replace the words in capitals.", "dim"))
    for template in templates:
        dimensions = ", ".join(template.dimensions) or "unclassified"
        facts = " | ".join([dimensions, ", ".join(template.column_types), template.origin])
        yield BLANK
        for comment in (template.description, facts):
            for comment_line in textwrap.wrap(" ".join(comment.split()), max(width - 4, 20)):
                yield line((f"  # {comment_line}", "dim"))
        yield from map(line, Indentation(maps=2, lists=2).lines([_rule_to_paste(template)], column=2))
