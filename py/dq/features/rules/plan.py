"""Works out which tests must be created, updated or removed for a project to match its rulesets."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from dq.features.rules.validation import ResolvedRuleset
from dq.model.records import RULE_META_KEY, RULESET_META_KEY
from dq.project.workspace import Workspace
from dq.project.writer.writer import UnsafeEditError, Writer


class RuleChange(NamedTuple):
    """A test to create, update or remove, so that it matches its rule."""

    action: Literal["create", "update", "remove"]
    # The label of the ruleset's asset, the rule's alias and the test's name.
    ruleset: str
    rule: str
    test: str
    # Each field that changes, with its values before and after.
    fields: dict[str, tuple[Any, Any]]


def plan(
    workspace: Workspace, writer: Writer, rulesets: Sequence[ResolvedRuleset], *, has_every_ruleset: bool
) -> list[RuleChange]:
    """Return the changes, and also queue their edits in the writer.

    A test whose rule is gone is removed. Without `has_every_ruleset`, only these rulesets' assets lose tests.
    """
    asset_ids = {resolved.asset.id for resolved in rulesets if resolved.asset}
    # The tests that were written from rules. Those that no rule claims below are removed.
    unmatched_tests = {
        (test.asset, test.name): test
        for test in workspace.documents.tests
        if RULE_META_KEY in test.meta
        and test.package == workspace.run.project
        and (has_every_ruleset or test.asset in asset_ids)
    }
    changes = []
    for ruleset, asset, tests in rulesets:
        for rule, test in tests:
            old_test = unmatched_tests.pop((test.asset, test.name), None)
            try:
                fields = writer.differences(old_test, test)
                if old_test is None:
                    writer.add(test)
                elif fields:
                    writer.update(old_test, test)
            except UnsafeEditError as error:
                ruleset.source.report((*rule.field, "alias"), f"its test cannot be written: {error}.")
                continue
            if asset and fields:
                changes.append(
                    RuleChange("update" if old_test else "create", asset.label, rule.alias, test.name, fields)
                )
    for old_test in unmatched_tests.values():
        writer.remove(old_test)
        label, alias = str(old_test.meta.get(RULESET_META_KEY)), str(old_test.meta[RULE_META_KEY])
        changes.append(RuleChange("remove", label, alias, old_test.name, fields={}))
    return changes
