"""Problems, changes and templates, as text and as JSON."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from dq.features.rules.library import Template
from dq.features.rules.plan import RuleChange
from dq.features.rules.source import Problem
from dq.features.rules.validation import Resolved
from dq.model.words import count
from dq.output.as_json import write_json
from dq.output.layout import line, paragraph
from dq.project.writer.spelling import flow

_MARKS = {"create": ("+ create", "green"), "update": ("~ update", "yellow"), "remove": ("- remove", "red")}


def to_json(problems: Sequence[Problem], changes: Sequence[RuleChange] | None, files: Sequence[str]) -> bytes:
    listed = [
        each._asdict()
        | {"fields": {name: {"before": old, "after": new} for name, (old, new) in each.fields.items()}}
        for each in changes or ()
    ]
    return write_json(
        {"format": 1, "valid": not problems, "problems": [each._asdict() for each in problems]}
        | ({} if changes is None else {"changes": listed, "files": files})
    )


def to_lines(
    rulesets: Sequence[Resolved], changes: Sequence[RuleChange] | None, width: int
) -> Iterator[Text]:
    for change in changes or ():
        fields = change.fields
        yield line(
            _MARKS[change.action], " ", (f"{change.ruleset}: {change.rule}", "bold"), f"  ({change.test})"
        )
        if change.action == "create":
            shown = {name: new for name, (_, new) in fields.items() if not name.startswith("meta.dq_")}
            yield from paragraph(flow(shown)[1:-1], width, 4, "dim")
        else:
            yield from (
                line(f"    {name}: {flow(old)} -> {flow(new)}") for name, (old, new) in fields.items()
            )

    for ruleset, _, tests in rulesets:
        name = ruleset.source.name
        if unjudged := list(
            dict.fromkeys(rule.alias for rule, test in tests if "evaluate" in test.arguments)
        ):
            yield from paragraph(
                f"{name}: no thresholds, so not_evaluated: {', '.join(unjudged)}", width, style="yellow"
            )
        if ruleset.status != "active":
            yield from paragraph(f"{name}: {ruleset.status}, so its rules do not run.", width, style="yellow")
        elif ruleset.cron and changes is not None:
            yield line(f"{name}: at '{ruleset.cron}', run `dbt test --select tag:{ruleset.tags[-1]}`")

    if changes is None:
        rules = sum(len(each.ruleset.rules) for each in rulesets)
        yield line((f"No problem in {count(len(rulesets), 'file')} with {count(rules, 'rule')}.", "bold"))
    else:
        totals = ", ".join(
            f"{sum(each.action == action for each in changes)} to {action}" for action in _MARKS
        )
        yield line(
            (f"Tests: {totals}." if changes else "The tests match the rulesets: nothing to change.", "bold")
        )


def templates_to_json(templates: Sequence[Template]) -> bytes:
    keys = ("name", "version", "description", "origin", "dimensions", "column_types", "parameters", "checks")
    listed = [
        {key: getattr(each, key) for key in keys}
        | {"thresholds": each.thresholds.levels | {"unit": each.thresholds.unit}}
        for each in templates
    ]
    return write_json({"format": 1, "templates": listed})


def templates_to_lines(templates: Sequence[Template], width: int) -> Iterator[Text]:
    for each in templates:
        facts = (", ".join(each.dimensions) or "unclassified", ", ".join(each.column_types), each.origin)
        yield line((f"{each.name}@{each.version}", "bold"), ("  " + " | ".join(facts), "dim"))
        bound = [*([] if each.column_types == ["table"] else ["column"]), *each.parameters]
        yield from paragraph(each.description + (f" Binding: {', '.join(bound)}." if bound else ""), width, 4)
    if not templates:
        yield line("No template matches. `dq rules library` alone lists them all.")
