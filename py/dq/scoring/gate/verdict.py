"""The gate's decision, with waivers applied, and the line that sums it up."""

from collections import Counter
from datetime import datetime

from msgspec import Struct

from dq.config.gate import GateRules, Waiver
from dq.model import words
from dq.model.errors import DqError
from dq.model.records import SAMPLED
from dq.scoring.builds import was_skipped
from dq.scoring.change import unfixed_words
from dq.scoring.gate.baseline import Baseline
from dq.scoring.gate.comparison import compare, saved_run
from dq.scoring.gate.conditions import CONDITIONS, Breach, Facts
from dq.scoring.graph import AssetGraph
from dq.scoring.handles import Handles
from dq.scoring.problems import full_label
from dq.scoring.scorecard import Scorecard

# A check's id, or an asset's id and a dimension.
_Subject = str | tuple[str | None, str | None]
_COUNTED = {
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
    passed: bool
    line: str
    breaches: list[Breach]
    waived: list[tuple[Breach, Waiver]]
    notices: list[str]


def judge(card: Scorecard, rules: GateRules, baseline: Baseline | None, now: datetime) -> Verdict:
    # The alerts are breaches here.
    notices = list(card.mild_notices)
    waivers: dict[_Subject, Waiver] = {}
    # A waiver may name a check that only the baseline still has.
    runs = [card.run, *([saved_run(card.run, baseline)] if baseline else [])] if rules.waivers else []
    handles = [Handles(run) for run in runs]
    for waiver in rules.waivers:
        if waiver.expires < now.date():
            notices.append(f"The waiver for {waiver} expired on {waiver.expires}.")
        elif subject := _subject(card, handles, waiver):
            waivers[subject] = waiver
        else:
            notices.append(f"The waiver for {waiver} matches nothing in the project.")

    check_ids = {subject for subject in waivers if isinstance(subject, str)}
    comparison = compare(card, baseline, check_ids) if baseline else None
    notices += comparison.notices if comparison else unfixed_notices(card)
    facts = Facts(card, rules, comparison, now, AssetGraph(card.run.graph))
    breaches, waived = [], []
    for breach in (each for condition in CONDITIONS for each in condition(facts)):
        if found := waivers.get(breach.check or (breach.asset, breach.dimension)):
            waived.append((breach, found))
        else:
            breaches.append(breach)
    return Verdict(not breaches, _line(facts, breaches, len(waived)), breaches, waived, notices)


def _subject(card: Scorecard, handles: list[Handles], waiver: Waiver) -> _Subject | None:
    if waiver.check:
        try:
            return next(
                (known.find(waiver.check).id for known in handles if known.matching(waiver.check)), None
            )
        except DqError as error:
            raise DqError(f"A waiver is for one check. {error}") from None
    name = (waiver.asset or "").lower()
    ids = (key for key, asset in card.run.assets.items() if name in (key.lower(), asset.label.lower()))
    return next(((key, waiver.dimension) for key in ids), None)


def unfixed_notices(card: Scorecard) -> list[str]:
    return [
        f"The issue of {full_label(cause.check)} ended without a fix: {unfixed_words(cause)}."
        for cause in card.unfixed
    ]


def tally_words(card: Scorecard) -> list[str]:
    """The score and all that qualifies it."""
    total, bare = card.total, sum(each.unchecked for each in card.assets)
    carried = sum(check.carried for check in card.checks)
    skipped = sum(map(was_skipped, card.broken))
    failed, unchecked = len(card.broken) - skipped, total.undecided - total.emptied
    found = [
        (True, "nothing scored" if total.score is None else f"score {total.score}"),
        (card.run.doubts, "results OUT OF DATE"),
        (failed, f"{failed:,} of dbt's models, unit tests or hooks FAILED"),
        (skipped, f"{words.count(skipped, 'model')} NOT BUILT after a failure"),
        (total.results["failed"], f"{total.results['failed']:,} failed"),
        (total.results["warning"], words.count(total.results["warning"], "warning")),
        (total.emptied, f"{total.emptied:,} EMPTIED"),
        (unchecked, f"{unchecked:,} NOT CHECKED"),
        (bare, f"{words.count(bare, 'asset')} with no check"),
        (carried, f"{words.count(carried, 'result')} from earlier runs"),
        (card.run.unfit == SAMPLED, "only a SAMPLE of the data"),
        (card.selection, f"only {card.selection}"),
    ]
    return [text for holds, text in found if holds]


def _line(facts: Facts, breaches: list[Breach], waived: int) -> str:
    card, rules, baseline = facts.card, facts.rules, facts.baseline
    counts = Counter(breach.condition for breach in breaches)
    parts = [
        words.count(counts[name], noun) + rest for name, (noun, rest) in _COUNTED.items() if counts[name]
    ]
    parts += ["too few checks judged"] * bool(counts["min-checked"])
    parts += ["stale results"] * bool(counts["stale"]) + tally_words(card)
    if old := facts.old_results():
        parts.append(f"{len(old):,} over {words.count(rules.stale_after_hours, 'hour')} old")
    if waived:
        parts.append(f"{waived:,} waived")
    if rules.allow:
        parts.append(f"allowing {' and '.join(sorted(rules.allow))}")
    if baseline is None:
        parts.append("no baseline compared")
    elif baseline.before is None or baseline.now is None:
        parts.append("no score to compare with the baseline")
    else:
        change = baseline.now - baseline.before
        moved = f"{change:+} against the baseline" if change else "level with the baseline"
        parts.append(moved + baseline.extent)
    new_ids = {check.id for check in baseline.new_issues} if baseline else set()
    if baseline and (known := sum(issue.check.id not in new_ids for issue in card.issues)):
        parts.append(f"{words.count(known, 'issue')} known from it")
    return f"{'FAIL' if breaches else 'PASS'}: {', '.join(parts)}"
