"""Handles are the names by which a user points at one check, such as `orders.email:length`.

A check has up to four handles, in which letter case does not matter:

- its table and columns: `orders.email`
- those and its label, which is the name that the user gave it or else its type: `orders.email:length`
- its name in dbt
- its unique_id in dbt
"""

import shlex
from collections import defaultdict

from dq.model.errors import DqError, closest_match
from dq.model.records import SOURCE_FRESHNESS, Check, Run
from dq.model.words import shorten
from dq.scoring.problems import MAX_LABEL_LENGTH, label

# An error message lists at most this many checks to choose from.
MAX_CHOICES_LISTED = 12


def asset_and_columns_label(run: Run, check: Check) -> str | None:
    """Return the check's asset and columns, such as "orders.email", or None if it has no asset."""
    if check.asset is None:
        return None
    return run.assets[check.asset].label + ("." + ",".join(check.columns) if check.columns else "")


class Handles:
    """Finds a run's checks by their handles, and the shortest handle of each check."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._checks_by_handle: dict[str, list[Check]] = defaultdict(list)
        for check in run.checks:
            for handle in {spelling.lower() for spelling in self._handles_of(check)}:
                self._checks_by_handle[handle].append(check)
        # A check that the user named is also found by its type, unless an unnamed check has that handle.
        self._named_checks_by_type: dict[str, list[Check]] = defaultdict(list)
        for check in run.checks:
            if check.test and check.asset and label(check) == shorten(check.name, MAX_LABEL_LENGTH):
                handle = f"{asset_and_columns_label(run, check)}:{check.test.partition('.')[2]}"
                self._named_checks_by_type[handle.lower()].append(check)

    def _handles_of(self, check: Check) -> list[str]:
        asset_and_columns = asset_and_columns_label(self._run, check)
        if not asset_and_columns:
            return [check.name, check.id]
        with_label = f"{asset_and_columns}:{label(check).removeprefix('dq.')}"
        return [asset_and_columns, with_label, check.name, check.id]

    def all(self) -> list[str]:
        """Return every handle of every check, in lower case."""
        return list(self._checks_by_handle)

    def shortest(self, check: Check) -> str:
        """Return the check's shortest handle that no other check has."""
        unique_handles = (
            handle for handle in self._handles_of(check) if len(self._checks_by_handle[handle.lower()]) == 1
        )
        return min(unique_handles, key=len, default=check.id)

    def command(self, check: Check, *, with_vars: bool = False) -> str | None:
        """Return the command with which to follow up a check that warned or failed, or None if there is none.

        It repeats the run's dbt options, so that it reads the same tables. The run's --vars can hold secrets,
        so pass `with_vars` only for output that is not shared.
        """
        if check.test == SOURCE_FRESHNESS:
            return None
        options = self._run.options
        is_schema_monitor = check.test == "dq.schema_compliance"
        command = ["dq", "history", "accept"] if is_schema_monitor else ["dq", "rows"]
        command.append(self.shortest(check))
        target = self._run.environment.target if check.other_target is None else check.other_target
        if target:
            command += ["--target", target]
        if options.profile:
            command += ["--profile", options.profile]
        if with_vars and options.vars:
            command += ["--vars", options.vars]
        if options.defer_to and not is_schema_monitor:
            command += ["--defer", "--state", options.defer_to]
            if options.favor_state:
                command.append("--favor-state")
        return shlex.join(command)

    def matching(self, handle: str) -> list[Check]:
        """Return the checks that have this handle. If it is the exact name or id of any, keep only those."""
        normalized = handle.lower().replace(":dq.", ":")
        matches = self._checks_by_handle.get(normalized) or self._named_checks_by_type.get(normalized, [])
        return [check for check in matches if handle in (check.id, check.name)] or matches

    def find(self, handle: str) -> Check:
        """Return the one check that has this handle, or raise a DqError that suggests others."""
        matches = self.matching(handle)
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = "".join(f"\n  {self.shortest(check)}" for check in matches[:MAX_CHOICES_LISTED])
            raise DqError(f"{len(matches)} checks match '{handle}'. Give one of them:{choices}")
        guess = closest_match(handle.lower(), self._checks_by_handle, cutoff=0.7)
        hint = (
            f"Did you mean '{guess}'?"
            if guess
            else "`dq score --show issues` gives the command for each issue."
        )
        raise DqError(f"No check is called '{handle}'. {hint}")
