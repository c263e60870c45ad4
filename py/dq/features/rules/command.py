"""The steps that `dq rules validate`, `preview` and `apply` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.features.rules.plan import RuleChange, plan
from dq.features.rules.source import Problem
from dq.features.rules.validation import ResolvedRuleset, RulesetValidator, read_rulesets
from dq.project.workspace import read_workspace
from dq.project.writer.writer import Writer
from dq.warehouse.tables import open_warehouse


class Reconciliation(NamedTuple):
    """How the project's tests compare with its rulesets."""

    rulesets: list[ResolvedRuleset]
    problems: list[Problem]
    changes: list[RuleChange]
    written_files: list[str]


def reconcile_rulesets(
    connection: Connection, files: Sequence[Path], *, writes_yaml: bool, shows_database_messages: bool
) -> Reconciliation:
    """Validate the rulesets in `files`, or else all of them, and work out how the tests must change.

    With `writes_yaml`, the changes go into the project's YAML, unless any ruleset has a problem.
    """
    with open_session(connection) as session:
        workspace = read_workspace(session.project, session.artifacts)
        rulesets = read_rulesets(workspace, files)
        with open_warehouse(session, shows_database_messages=shows_database_messages) as warehouse:
            resolved = RulesetValidator(workspace, warehouse).resolve(rulesets)
        writer = Writer(session, workspace)
        changes = plan(workspace, writer, resolved, has_every_ruleset=not files)
        # Planning can report problems too, so they are collected after it.
        problems = [problem for ruleset in rulesets for problem in sorted(ruleset.source.problems)]
        written_files = writer.commit() if writes_yaml and not problems else []
    return Reconciliation(resolved, problems, changes, written_files)
