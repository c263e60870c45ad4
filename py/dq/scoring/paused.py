"""Describes the checks of paused rules, which are in no score but must not go unnoticed."""

from collections.abc import Sequence

from dq.model import words
from dq.model.records import ISSUE_STATUSES, Check

_MAX_NAMED_RULES = 3


def rule_labels(checks: Sequence[Check]) -> list[str]:
    """Return a label such as "orders: valid_email" for each rule. A rule may have several checks."""
    return list(dict.fromkeys(f"{check.ruleset}: {check.rule}" for check in checks))


def paused_notices(paused: Sequence[Check]) -> tuple[str, ...]:
    """Return a sentence that names the paused rules, with those that had an issue first."""
    if not paused:
        return ()
    with_issues = rule_labels([check for check in paused if check.status in ISSUE_STATUSES])
    labels = [f"{label} (its issue is not fixed)" for label in with_issues]
    labels += [label for label in rule_labels(paused) if label not in with_issues]
    named = "; ".join(labels[:_MAX_NAMED_RULES]) + words.and_more(max(len(labels) - _MAX_NAMED_RULES, 0))
    return (f"{words.count(len(labels), 'paused rule')}, in no score: {named}.",)
