"""Waives a check, or each member of an incident, and says what that does."""

from datetime import UTC, date, datetime
from typing import NamedTuple

from dq.config.settings import settings_file
from dq.config.waivers import Waiver, read_date
from dq.features.score.last_run import ScoredRun
from dq.features.waive.settings_file import write_waivers
from dq.model import words
from dq.model.catalogue import KNOWN_TESTS
from dq.model.errors import DqError, closest_match
from dq.model.records import ISSUE_STATUSES, Build, Check
from dq.output.phrases import result_words
from dq.scoring.builds import describe_broken_build
from dq.scoring.handles import Handles
from dq.scoring.incidents.records import leading_or_failed
from dq.scoring.problems import describe_result, full_label
from dq.scoring.scorecard import Scorecard
from dq.scoring.waiver_levels import level_of
from dq.scoring.waivers import builds_named

MAX_MEMBERS_LISTED = 20


class WaiverTerms(NamedTuple):
    reason: str
    expires: date


def read_terms(reason: str, until: str) -> WaiverTerms:
    """Validate the options --reason and --until."""
    # A shell can pass bytes that are not text, which no output could hold.
    reason = reason.encode(errors="replace").decode().strip()
    if not words.printable(reason).strip():
        raise DqError("--reason is empty. Say why the issue is acceptable for now.")
    expires = read_date(until, "--until")
    today = datetime.now(UTC).date()
    if expires < today:
        raise DqError(f"--until is {expires}, which is in the past. Give {today} (today in UTC) or later.")
    return WaiverTerms(reason, expires)


def waive(scored: ScoredRun, name: str, terms: WaiverTerms) -> list[str]:
    """Write the waivers for a check or an incident into dq.yml, and return the lines to print."""
    card = scored.card
    checks, builds = _find_members(card, name.strip())
    # Of a check's handles, only its id can never come to match a second check.
    waivers = [Waiver(*terms, check=check.id, level=level_of(check)) for check in checks]
    waivers += [Waiver(*terms, build=build.id) for build in builds]
    path = settings_file(scored.project_dir)
    written, updated_count = write_waivers(path, card.run, waivers)

    members = [_describe_check(card, check) for check in checks] + list(map(describe_broken_build, builds))
    counts = (("added", len(waivers) - updated_count), ("updated", updated_count))
    edits = " and ".join(f"{verb} {words.count(count, 'waiver')}" for verb, count in counts if count)
    lines = [f"{edits.capitalize()} in {path}, until the end of {terms.expires} (UTC):"]
    lines += [f"  - {member}" for member in members[:MAX_MEMBERS_LISTED]]
    if unlisted := members[MAX_MEMBERS_LISTED:]:
        lines.append(f"  - and {len(unlisted):,} more")
    if any(waiver.level for waiver in written):
        lines.append("A waived issue still counts in the score, and comes back sooner if it gets much worse.")
    if any(waiver.check and not waiver.level for waiver in written):
        lines.append("The check has no issue at present, so the waiver excuses whatever it finds until then.")
    if any(map(_counts_only_distinct_values, checks)):
        lines.append("dbt counts distinct values here, so only `dq run` and `dq build` see more rows go bad.")
    if any(incident.builds and incident.lead in checks for incident in card.incidents):
        lines.append("`dbt build` still skips the models after a failed test, and `dq gate` fails on those.")
    if builds:
        lines.append('A broken build leaves "Fix first" and the alerts, but `dq gate` still fails on it.')
    return lines


def _counts_only_distinct_values(check: Check) -> bool:
    known_test = KNOWN_TESTS.get(check.test or "")
    is_uncounted_issue = check.status in ISSUE_STATUSES and check.outcome.failed_rows is None
    return bool(is_uncounted_issue and known_test and "{values}" in known_test.fault)


def _describe_check(card: Scorecard, check: Check) -> str:
    result = result_words(check.status)
    return ": ".join(
        filter(None, [full_label(card.run.definition_of(check)), result, describe_result(check)])
    )


def _find_members(card: Scorecard, name: str) -> tuple[list[Check], list[Build]]:
    """Return the checks and broken builds that a name stands for."""
    incidents = [incident for incident in card.incidents if incident.id == name] or [
        incident for incident in card.incidents if incident.id.lower() == name.lower()
    ]
    if len(incidents) == 1:
        return incidents[0].checks, leading_or_failed(incidents[0].builds, incidents[0].lead)
    handles = Handles(card.run)
    checks = handles.matching(name)
    # A model's name is also the handle of a check on its whole table, which comes first if it is an issue.
    builds = builds_named(card.broken, name)
    if len(builds) == 1 and not any(check.status in ISSUE_STATUSES for check in checks):
        return [], builds
    if checks:
        return [handles.find(name)], []

    names = [
        *(incident.id for incident in card.incidents),
        *(build.id for build in card.broken),
        *handles.all(),
    ]
    spellings = {known_name.lower(): known_name for known_name in names}
    guess = closest_match(name.lower(), spellings, cutoff=0.7)
    hint = (
        f"Did you mean '{spellings[guess]}'?" if guess else "`dq score --show incidents` lists the open ones."
    )
    raise DqError(f"No check or open incident is called '{name}'. {hint}")
