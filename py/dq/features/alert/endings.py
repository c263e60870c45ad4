"""Judges whether a member that is no longer among the open topics was really mended."""

from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from dq.features.alert.records import Member, NewsKind
from dq.model.records import ISSUE_STATUSES, VERDICTS, Check, Run
from dq.output.phrases import result_words
from dq.scoring.strictness import describe_loosening, strictness_of


class Ending(NamedTuple):
    kind: NewsKind
    text: str
    # When the result that shows the ending was measured, if that is not the time of the run.
    measured_at: datetime | None = None


class EndingJudge:
    """Looks for members in a run that was completed from the history."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._checks_by_key = {check.key: check for check in run.checks}
        self._checks_by_id = {check.id: check for check in run.checks}
        self._builds_by_id = {build.id: build for build in run.builds}

    def with_current_key(self, member: Member) -> Member:
        """Follow a check whose key has changed, as it does when the check gains or loses a twin."""
        is_check = member.kind in ("issue", "error")
        if is_check and member.key not in self._checks_by_key and member.id in self._checks_by_id:
            return replace(member, key=self._checks_by_id[member.id].key)
        return member

    def ending_of(self, member: Member) -> Ending | None:
        """Return how the member ended, or None if the run does not show that it did."""
        if self._run.unfit_reason:
            return None
        if member.kind == "stale":
            return Ending("recovered", "the results are fresh")
        if member.kind == "no results":
            return Ending("recovered", "dbt has left new results")
        if member.kind == "one-off":
            return Ending("recovered", f"the last run had no failure of {member.label}")
        if member.kind == "build":
            build = self._builds_by_id.get(member.key)
            if build is None:
                return Ending("unfixed", f"{member.label} was removed, disabled or renamed")
            # The history keeps a build failed until it is built, which may have been in an earlier run.
            return None if build.outcome.result == "failed" else Ending("resolved", f"{member.label} builds")

        check = self._checks_by_key.get(member.key)
        if check is None and any(paused.key == member.key for paused in self._run.paused):
            return Ending("unfixed", f"{member.label} was paused")
        if check is None:
            return Ending("unfixed", f"{member.label} was removed, disabled or renamed")
        return _ending_of_error(member, check) if member.kind == "error" else _ending_of_issue(member, check)


def _ending_of_error(member: Member, check: Check) -> Ending | None:
    attempt = check.last_attempt
    if attempt.result not in (*VERDICTS, "no_data"):
        return None
    result = result_words(attempt.result)
    return Ending("recovered", f"{member.label} ran, with the result '{result}'", attempt.measured_at)


def _ending_of_issue(member: Member, check: Check) -> Ending | None:
    if check.status in ISSUE_STATUSES:
        return None
    was_loosened = member.strictness and describe_loosening(
        member.strictness, strictness_of(check, check.version)
    )
    # The words for a loosening are left out, because they quote settings, which --vars may have filled in.
    if was_loosened or check.loosening or (check.outcome.details or {}).get("accepted"):
        return Ending("unfixed", f"{member.label} was loosened, paused or accepted as it is")
    if check.status != "passed":
        return None
    return Ending("resolved", f"{member.label} passes", check.outcome.measured_at)
