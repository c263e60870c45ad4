"""Short names by which a user can point at one check."""

import shlex
from collections import defaultdict

from dq.model.errors import DqError, nearest
from dq.model.records import SOURCE_FRESHNESS, Check, Run
from dq.model.words import shorten
from dq.scoring.problems import label

MOST_CHOICES = 12


def place(run: Run, check: Check) -> str | None:
    if check.asset is None:
        return None
    return run.assets[check.asset].label + ("." + ",".join(check.columns) if check.columns else "")


class Handles:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._checks: dict[str, list[Check]] = defaultdict(list)
        for check in run.checks:
            for handle in {each.lower() for each in self._spellings(check)}:
                self._checks[handle].append(check)
        # A check with a name is also found by its type, unless that is how an unnamed check is called.
        by_type: dict[str, list[Check]] = defaultdict(list)
        for check in run.checks:
            if check.test and check.asset and label(check) == shorten(check.name, 60):
                by_type[f"{place(run, check)}:{check.test.partition('.')[2]}".lower()].append(check)
        self._named_by_type = by_type

    def _spellings(self, check: Check) -> list[str]:
        where = place(self._run, check)
        short = [where, f"{where}:{label(check).removeprefix('dq.')}"] if where else []
        return [*short, check.name, check.id]

    def shortest(self, check: Check) -> str:
        return min(
            (each for each in self._spellings(check) if len(self._checks[each.lower()]) == 1),
            key=len,
            default=check.id,
        )

    def command(self, check: Check, *, with_vars: bool = False) -> str | None:
        """Return what to run next on an issue, so that it reads the tables that the test read.

        The run's --vars can hold anything, so they are left out of what is passed around.
        """
        if check.test == SOURCE_FRESHNESS:
            return None
        options, accepts = self._run.options, check.test == "dq.schema_compliance"
        target = self._run.environment.target if check.other_target is None else check.other_target
        command = ["dq", *(["history", "accept"] if accepts else ["rows"]), self.shortest(check)]
        for flag, value in (
            ("--target", target),
            ("--profile", options.profile),
            ("--vars", with_vars and options.vars),
        ):
            command += [flag, value] if value else []
        if options.defer_to and not accepts:
            command += ["--defer", "--state", options.defer_to, *["--favor-state"] * options.favor_state]
        return shlex.join(command)

    def matching(self, handle: str) -> list[Check]:
        spelling = handle.lower().replace(":dq.", ":")
        found = self._checks.get(spelling) or self._named_by_type.get(spelling, [])
        return [check for check in found if handle in (check.id, check.name)] or found

    def find(self, handle: str) -> Check:
        found = self.matching(handle)
        if len(found) == 1:
            return found[0]
        if found:
            choices = "".join(f"\n  {self.shortest(check)}" for check in found[:MOST_CHOICES])
            raise DqError(f"{len(found)} checks match '{handle}'. Give one of them:{choices}")
        guess = nearest(handle.lower(), self._checks, cutoff=0.7)
        hint = (
            f"Did you mean '{guess}'?"
            if guess
            else "`dq score --show issues` gives the command for each issue."
        )
        raise DqError(f"No check is called '{handle}'. {hint}")
