"""What must change for the project's tests to match its rulesets."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from dq.features.rules.validation import Resolved
from dq.model.records import RULE, RULESET
from dq.project.workspace import Workspace
from dq.project.writer.writer import NoPlace, Writer


class RuleChange(NamedTuple):
    action: Literal["create", "update", "remove"]
    ruleset: str
    rule: str
    test: str
    # By field: its value before and after.
    fields: dict[str, tuple[Any, Any]]


def plan(
    workspace: Workspace, writer: Writer, rulesets: Sequence[Resolved], *, is_all: bool
) -> list[RuleChange]:
    """Tells the writer too. If these are all rulesets, the tests of any other are removed."""
    assets = {each.asset.id for each in rulesets if each.asset}
    old = {
        (test.asset, test.name): test
        for test in workspace.documents.tests
        if RULE in test.meta and test.package == workspace.run.project and (is_all or test.asset in assets)
    }
    changes = []
    for ruleset, asset, tests in rulesets:
        for rule, test in tests:
            before = old.pop((test.asset, test.name), None)
            try:
                fields = writer.differences(before, test)
                if before is None:
                    writer.add(test)
                elif fields:
                    writer.update(before, test)
            except NoPlace as error:
                ruleset.source.report((*rule.field, "alias"), f"its test cannot be written: {error}.")
                continue
            if asset and fields:
                changes.append(
                    RuleChange("update" if before else "create", asset.label, rule.alias, test.name, fields)
                )
    for gone in old.values():
        writer.remove(gone)
        changes.append(RuleChange("remove", str(gone.meta.get(RULESET)), str(gone.meta[RULE]), gone.name, {}))
    return changes
