"""Words the notes of each table (model, source, seed or snapshot) in dbt's docs site.

An issue is a check that failed, warned or lost all its rows. A gap is a quality dimension without a check.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dq.dbt.artifacts.docs_site import TableNotes
from dq.features.docs.site_text import plain
from dq.model import words
from dq.model.records import SAMPLED, VERDICTS, Check
from dq.output.gap_phrases import not_applicable_words, same_table_words
from dq.output.incident_phrases import describe_with_waiver
from dq.output.phrases import good_rows_figure, result_words
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import label
from dq.scoring.scorecard import AssetScore, Scorecard

NO_CHECK = "no check"
# A package's table is an asset only if it has a check.
PACKAGE_TABLE_NOTES = TableNotes(
    headline={"score": NO_CHECK},
    summary=f"dq: {NO_CHECK}.",
    details=["It belongs to a package, so it does not count in the project's coverage."],
    has_check=False,
)

# The site shows meta on one line that does not wrap. This many characters fit in a window of 1280 px.
_HEADLINE_WIDTH = 104
_MIN_ISSUE_NAMES_WIDTH = 16


class _Caution(NamedTuple):
    """A reason why a table may be worse than its score, in a few words and in full."""

    brief: str
    full: str


class TableDescriber:
    """Describes the tables of one scorecard."""

    def __init__(self, card: Scorecard) -> None:
        self._card = card
        self._issues_by_asset: dict[str | None, list[Check]] = defaultdict(list)
        for issue in card.issues:
            self._issues_by_asset[issue.check.asset].append(issue.check)
        self._broken_builds = {build.id: build for build in card.broken}
        self._incidents = {incident.id: incident for incident in card.incidents}
        # In reverse, so that the first in rank is the one that stays.
        self._incident_by_suspect = {
            incident.cause: incident for incident in reversed(card.incidents) if incident.is_suspected
        }

    def notes(self, asset_score: AssetScore) -> TableNotes:
        headline = self._headline(asset_score)
        issues = self._issues_by_asset[asset_score.asset.id]
        return TableNotes(
            headline=headline,
            summary=f"dq: {self.state_words(asset_score)}.",
            details=[plain(sentence) for sentence in self._details(asset_score)],
            issue_names=_issue_names(issues, _HEADLINE_WIDTH - _width_of(headline)),
            has_check=bool(asset_score.coverage.covered),
        )

    def state_words(self, asset_score: AssetScore) -> str:
        """Give the score and all that qualifies it, as in "80 of 100; 1 open issue; warning: not built"."""
        phrases = [_score_words(asset_score)]
        if issue_count := asset_score.tally.issues:
            phrases.append(words.count(issue_count, "open issue"))
        if cautions := self._cautions(asset_score):
            phrases.append(f"warning: {cautions[0].brief}")
        return "; ".join(phrases)

    def _headline(self, asset_score: AssetScore) -> dict[str, str]:
        headline = {"score": _score_words(asset_score)}
        if cautions := self._cautions(asset_score):
            headline["warning"] = f"\N{WARNING SIGN} {cautions[0].brief}"
        if asset_score.table_checks:
            headline["checked"] = days_checked(asset_score.table_checks)
            # A count of 0 would be misleading if no check passed, warned or failed.
            has_result = any(check.status in VERDICTS for check in asset_score.table_checks)
            issue_count = asset_score.tally.issues + asset_score.same_table_issue_count
            headline["open issues"] = f"{issue_count:,}" if issue_count or has_result else "unknown"
        return headline

    def _cautions(self, asset_score: AssetScore) -> list[_Caution]:
        """Return the reasons not to trust the table's score, the gravest first."""
        card, asset_id, fed_by = self._card, asset_score.asset.id, asset_score.fed_by
        cautions = []
        if build := self._broken_builds.get(asset_id):
            cautions.append(_Caution("not built", describe_with_waiver(card, build)))
        if incident := self._incident_by_suspect.get(asset_id):
            full = f"it is the suspected cause of an open incident: {_incident_name(incident)}"
            cautions.append(_Caution("suspected of an incident", full))
        if asset_score.same_table_issue_count:
            issues = words.count(asset_score.same_table_issue_count, "open issue")
            full = f"it is {same_table_words(card, asset_score)}, with {issues} there"
            cautions.append(_Caution("issues under another name", full))
        # `fed_by` also counts the incident of which the table is the suspected cause.
        if fed_by.count > bool(incident):
            brief = f"fed by {words.count(fed_by.count, 'open incident')}"
            names = [_incident_name(self._incidents[incident_id]) for incident_id in fed_by.ids]
            if fed_by.count > len(names):
                names.append(f"and {fed_by.count - len(names):,} more")
            cautions.append(_Caution(brief, f"it is {brief}: {'; '.join(names)}"))
        if asset_score.checks:
            alerts = card.run.out_of_date_alerts
            cautions += [_Caution("results out of date", alert.removesuffix(".")) for alert in alerts]
            if card.run.unfit_reason == SAMPLED:
                cautions.append(_Caution("only a sample", "the checks saw only a sample of the data"))
        return cautions

    def _details(self, asset_score: AssetScore) -> list[str]:
        card = self._card
        sentences = [f"Warning: {caution.full}." for caution in self._cautions(asset_score)]
        for check in self._issues_by_asset[asset_score.asset.id]:
            result = result_words(check.status).upper()
            finding = describe_with_waiver(card, check)
            sentences.append(f"{result} {check.severity}, {_check_name(check)}: {finding}")
        facts = {
            "Checks": _result_counts(asset_score.checks),
            "Good rows": good_rows_figure(asset_score.good_rows),
            "Gaps": ", ".join(sorted(asset_score.coverage.missing)) or "none",
            "Not applicable": not_applicable_words(asset_score),
        }
        if asset_score.same_table_ids and not asset_score.same_table_issue_count:
            sentences.append(f"It is {same_table_words(card, asset_score)}.")
        return [*sentences, " ".join(f"{name}: {fact}." for name, fact in facts.items() if fact)]


def days_checked(checks: Sequence[Check]) -> str:
    """Give the day on which the checks ran, or the first and the last day, or say that none did."""
    times = [
        check.outcome.measured_at
        for check in checks
        # A check that was skipped or crashed has a time too, but looked at nothing.
        if check.outcome.measured_at and check.outcome.result not in ("not_evaluated", "error")
    ]
    if not times:
        return "not in the last run" if any(check.outcome.measured_at for check in checks) else "not yet"
    first_day, last_day = f"{min(times):%Y-%m-%d}", f"{max(times):%Y-%m-%d}"
    return first_day if first_day == last_day else f"{first_day} to {last_day}"


def _score_words(asset_score: AssetScore) -> str:
    tally = asset_score.tally
    if not asset_score.coverage.covered:
        return NO_CHECK
    if not asset_score.checks:
        return "no check of its own"
    if tally.score is None and tally.undecided == tally.checks:
        return "not checked"
    score = "not scored" if tally.score is None else f"{tally.score} of 100"
    return f"{score}, {tally.not_checked:,} not checked" if tally.not_checked else score


def _result_counts(checks: list[Check]) -> str:
    counts = Counter(result_words(check.status) for check in checks)
    return ", ".join(f"{count:,} {result}" for result, count in counts.most_common())


def _incident_name(incident: Incident) -> str:
    return incident.title + (" (waived)" if incident.is_waived else "")


def _check_name(check: Check) -> str:
    return " ".join([*check.columns, label(check)])


def _width_of(headline: dict[str, str]) -> int:
    """Estimate in characters how wide the site draws the entries. It spaces out the capitals of a key."""
    padding = 4
    return sum(max(len(f"dq {key}") * 4 // 3, len(value)) + padding for key, value in headline.items())


def _issue_names(issues: list[Check], spare_width: int) -> str:
    """Name the issues in the room that the headline leaves. Return "" if that is too little."""
    # The names follow the count, which is far narrower than the key above it.
    width = spare_width + len("open issues")
    return (
        words.shorten("; ".join(map(_check_name, issues)), width) if width >= _MIN_ISSUE_NAMES_WIDTH else ""
    )
