"""Makes the decision of `dq gate`: it runs the conditions, applies the waivers and sums up in one line.

A breach is one reason to fail, and a waiver is an entry in dq.yml that excuses a breach for a time.
"""

from collections import Counter
from datetime import datetime

from msgspec import Struct

from dq.config.gate import GateRules
from dq.config.waivers import Waiver
from dq.model import words
from dq.model.errors import DqError
from dq.model.records import SAMPLED
from dq.scoring.builds import was_skipped
from dq.scoring.change import describe_unfixed
from dq.scoring.gate.baseline import Baseline
from dq.scoring.gate.comparison import BaselineComparison, baseline_as_run, compare_with_baseline
from dq.scoring.gate.conditions import CONDITIONS, Breach, GateContext
from dq.scoring.graph import AssetGraph
from dq.scoring.problems import full_label
from dq.scoring.scorecard import Scorecard
from dq.scoring.waivers import apply_waivers

# The conditions whose breaches the summary line counts. ("check", " REMOVED") gives "2 checks REMOVED".
_COUNTED_CONDITIONS = {
    "error": ("errored check", ""),
    "min-score": ("score", " under the minimum"),
    "severity": ("blocking failure", ""),
    "required": ("required dimension", " uncovered"),
    "new-issue": ("new issue", ""),
    "grown-issue": ("known issue", " grown"),
    "removed-check": ("check", " REMOVED"),
    "loosened-check": ("check", " LOOSENED"),
    "new-gap": ("new gap", ""),
}


class Verdict(Struct, frozen=True):
    """The gate's decision. It passes when every breach is waived."""

    passed: bool
    # The summary, which starts with PASS or FAIL.
    line: str
    # The breaches that no waiver covers.
    breaches: list[Breach]
    waived: list[tuple[Breach, Waiver]]
    notices: list[str]


def judge(card: Scorecard, rules: GateRules, baseline: Baseline | None, now: datetime) -> Verdict:
    """Decide whether a scorecard passes. `now` decides which waivers have expired and what is stale."""
    baseline_run = baseline_as_run(card.run, baseline) if baseline and rules.waivers else None
    waivers = apply_waivers(card.run, rules.waivers, now.date(), baseline_run)
    if waivers.ambiguities:
        raise DqError(waivers.ambiguities[0])
    comparison = compare_with_baseline(card, baseline, waivers.holding) if baseline else None
    # The scorecard's alerts are left out, because the conditions report them as breaches.
    notices = [*card.non_alert_notices, *waivers.notices]
    notices += comparison.notices if comparison else unfixed_notices(card)

    context = GateContext(card, rules, comparison, now, AssetGraph(card.run.graph))
    breaches, waived = [], []
    for condition in CONDITIONS:
        for breach in condition(context):
            gap = (breach.asset, breach.dimension)
            if waiver := waivers.holding.get(breach.check) if breach.check else waivers.gaps.get(gap):
                waived.append((breach, waiver))
                continue
            breaches.append(breach)
            if breach.condition == "dbt-failure" and (waiver := waivers.holding.get(breach.asset or "")):
                notices.append(
                    f"The waiver for {waiver} (until {waiver.expires}: {waiver.reason}) quiets alerts, "
                    "but a broken build still fails the gate."
                )
    return Verdict(not breaches, _summary_line(context, breaches, len(waived)), breaches, waived, notices)


def unfixed_notices(card: Scorecard) -> list[str]:
    """Return a sentence for each issue that ended because its check was removed or loosened."""
    return [
        f"The issue of {full_label(cause.check)} ended without a fix: {describe_unfixed(cause)}."
        for cause in card.unfixed
    ]


def summary_phrases(card: Scorecard) -> list[str]:
    """Return the score and all that qualifies it, as phrases such as "score 86" and "1 NOT CHECKED"."""
    total = card.total
    skipped_builds = sum(map(was_skipped, card.broken))
    failed_builds = len(card.broken) - skipped_builds
    not_checked = total.not_checked
    assets_without_checks = sum(asset_score.unchecked for asset_score in card.assets)
    carried_results = sum(check.carried for check in card.checks)
    # Each phrase is shown only if the value before it is true.
    phrases = [
        (True, "nothing scored" if total.score is None else f"score {total.score}"),
        (card.run.out_of_date_alerts, "results OUT OF DATE"),
        (failed_builds, f"{failed_builds:,} of dbt's models, unit tests or hooks FAILED"),
        (skipped_builds, f"{words.count(skipped_builds, 'model')} NOT BUILT after a failure"),
        (total.results["failed"], f"{total.results['failed']:,} failed"),
        (total.results["warning"], words.count(total.results["warning"], "warning")),
        (total.emptied, f"{total.emptied:,} EMPTIED"),
        (not_checked, f"{not_checked:,} NOT CHECKED"),
        (assets_without_checks, f"{words.count(assets_without_checks, 'asset')} with no check"),
        (carried_results, f"{words.count(carried_results, 'result')} from earlier runs"),
        (card.run.unfit_reason == SAMPLED, "only a SAMPLE of the data"),
        (card.selection, f"only {card.selection}"),
    ]
    return [phrase for applies, phrase in phrases if applies]


def _summary_line(context: GateContext, breaches: list[Breach], waived_count: int) -> str:
    rules = context.rules
    breach_counts = Counter(breach.condition for breach in breaches)
    phrases = [
        words.count(breach_counts[condition], noun) + ending
        for condition, (noun, ending) in _COUNTED_CONDITIONS.items()
        if breach_counts[condition]
    ]
    if breach_counts["min-checked"]:
        phrases.append("too little was checked")
    if breach_counts["stale"]:
        phrases.append("stale results")
    phrases += summary_phrases(context.card)
    if stale_checks := context.stale_checks():
        phrases.append(f"{len(stale_checks):,} over {words.count(rules.stale_after_hours, 'hour')} old")
    if waived_count:
        phrases.append(f"{waived_count:,} waived")
    if rules.allow:
        phrases.append(f"allowing {' and '.join(sorted(rules.allow))}")
    phrases += _baseline_phrases(context.card, context.comparison)
    return f"{'FAIL' if breaches else 'PASS'}: {', '.join(phrases)}"


def _baseline_phrases(card: Scorecard, comparison: BaselineComparison | None) -> list[str]:
    """Say how the score stands against the baseline, and how many of the issues it had already."""
    if comparison is None:
        return ["no baseline compared"]
    if comparison.old_score is None or comparison.new_score is None:
        phrases = ["no score to compare with the baseline"]
    else:
        points = comparison.new_score - comparison.old_score
        movement = f"{points:+} against the baseline" if points else "level with the baseline"
        phrases = [movement + comparison.partial_note]
    new_issue_ids = {check.id for check in comparison.new_issues}
    if known_issue_count := sum(issue.check.id not in new_issue_ids for issue in card.issues):
        phrases.append(f"{words.count(known_issue_count, 'issue')} known from it")
    return phrases
