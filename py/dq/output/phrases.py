"""Short phrases, without styles, that the terminal's views and the HTML report share.

`Scorecard` in scoring/scorecard.py explains the records that they describe.
"""

from collections.abc import Mapping
from datetime import UTC, datetime

from dq.model import words
from dq.model.records import Check, Definition, Result, Status
from dq.scoring import handles
from dq.scoring.change import ChangeCause
from dq.scoring.good_rows import GoodRows, good_rows_percent
from dq.scoring.graph import Reach
from dq.scoring.scorecard import Scorecard

# Readers know one state, "not checked". page/results.js has the same words.
_NOT_CHECKED_WORDS: dict[Status, str] = {
    "error": "not checked (error)",
    "no_data": "not checked (no rows)",
    "not_evaluated": "not checked",
}
_NOT_CHECKED_CAUSES: dict[Result, str] = {"error": "had an error", "no_data": "had no rows"}


def result_words(result: Status) -> str:
    return _NOT_CHECKED_WORDS.get(result, result)


def not_checked_breakdown(counts: Mapping[Result, int]) -> str:
    """Count the kinds of "not checked" that have a name, as in "1 had an error, 2 had no rows"."""
    return ", ".join(
        f"{counts[result]:,} {cause}" for result, cause in _NOT_CHECKED_CAUSES.items() if counts.get(result)
    )


def time_ago(moment: datetime) -> str:
    hours = (datetime.now(UTC) - moment).total_seconds() / 3600
    return f"{words.age(hours)} ago" if hours >= 1 / 60 else "just now"


def target_words(card: Scorecard, check: Check) -> str:
    """Name the asset and column that the check tests."""
    return handles.asset_and_columns_label(card.run, check) or "(no single asset)"


def severity_words(check: Check | Definition) -> str:
    return check.severity if check.scored else "not scored"


def good_rows_figure(share: GoodRows, at_most: str = "at most ") -> str:
    """Return a figure such as "98%" or "at most 97.5%", or "" if the share is unknown."""
    if share.percent is None:
        return ""
    return f"{at_most if share.is_maximum else ''}{share.percent:g}%"


def good_rows_phrases(check: Check) -> list[str]:
    """Give the check's share of good rows, if it is known."""
    percent = good_rows_percent(check.outcome)
    return [] if percent is None else [f"good rows {percent:g}%"]


def history_phrases(card: Scorecard, check: Check) -> list[str]:
    """Say since when the check has been an issue, and how old its result is if an earlier run gave it."""
    phrases = []
    # Without an earlier run to compare with, nothing says that an issue is new.
    if card.change and check.state:
        phrases.append(f"since {check.since:%Y-%m-%d}" if check.state == "ongoing" else check.state)
    if check.carried and check.outcome.measured_at:
        phrases.append(f"ran {time_ago(check.outcome.measured_at)}")
    return phrases


def cause_words(cause: ChangeCause) -> str:
    """Say how a check changed between two runs, such as "passed to failed"."""
    before = cause.result_before and result_words(cause.result_before)
    if cause.result is None:
        return f"{'paused' if cause.is_paused else 'removed'}, was {before}"
    now = result_words(cause.result)
    if cause.check_before is None:
        return f"added, {now}"
    if cause.loosening:
        return f"{before} to {now}, as it was loosened"
    changes = []
    if before != now:
        is_still_not_checked = {cause.result_before, cause.result} <= _NOT_CHECKED_WORDS.keys()
        changes.append(f"still {now}" if is_still_not_checked else f"{before} to {now}")
    old_severity, severity = severity_words(cause.check_before), severity_words(cause.check)
    if old_severity != severity:
        changes.append(f"{old_severity} to {severity}")
    return "; ".join(changes)


def reach_words(reach: Reach, name_exposures: bool = False) -> str:
    """Say what lies downstream, such as "feeds 3 models, 1 exposure"."""
    counts = [words.count(reach.models, "model")] if reach.models else []
    if reach.exposures:
        exposures = words.count(reach.exposures, "exposure")
        if name_exposures:
            more = ", ..." if reach.exposures > len(reach.exposure_names) else ""
            exposures += f" ({', '.join(reach.exposure_names)}{more})"
        counts.append(exposures)
    return "feeds " + (", ".join(counts) or "nothing")


def owner_words(owners: tuple[str, ...]) -> str:
    return ", ".join(owners) or "no owner"


def selection_and_non_alert_notices(card: Scorecard) -> list[str]:
    """Return a notice of any --select or --exclude, then the notices that do not warn of a problem."""
    selection_notices = [f"Only {card.selection}"] if card.selection else []
    return [*selection_notices, *card.non_alert_notices]


def carried_notices(card: Scorecard, *, is_read_later: bool = False) -> list[str]:
    """Count the results that earlier runs gave. A text that is read later dates the oldest of them."""
    times = [
        check.outcome.measured_at for check in card.checks if check.carried and check.outcome.measured_at
    ]
    if not times:
        return []
    oldest = f"of {min(times):%Y-%m-%d}" if is_read_later else time_ago(min(times))
    return [f"From earlier runs: {words.count(len(times), 'result')}, the oldest {oldest}."]
