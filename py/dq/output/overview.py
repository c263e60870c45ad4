"""The one screen that answers: how good, what first, what is unchecked."""

from collections import Counter

from rich.cells import cell_len
from rich.text import Text

from dq.model import words
from dq.model.records import UNDECIDED
from dq.output import parts
from dq.output.layout import BLANK, Span, clip, fit, line, paragraph, spread, table
from dq.scoring.builds import build_problem
from dq.scoring.problems import finding, full_label
from dq.scoring.scorecard import AssetScore, Issue, Scorecard
from dq.scoring.tally import Tally

MOST_ISSUES = 8
MOST_GAPS = 5


def overview(card: Scorecard, width: int, height: int) -> list[Text]:
    """Takes as many issues and gaps as `height` has room for, whatever the project's size."""
    top = [
        *parts.header(card, width),
        *_dimensions(card, width),
        *_lowest(card, width),
        *_change(card, width),
    ]
    unchecked = _unchecked_summary(card, width)
    issues = [_issue(card, issue, rank, width) for rank, issue in enumerate(card.issues[:MOST_ISSUES], 1)]
    gaps = [[_gap(each, width)] for each in card.exposed[:MOST_GAPS]]

    shown_issues, shown_gaps = issues[:1], gaps[:1]
    room = height - len(top) - 3 - len(unchecked) - sum(map(len, shown_issues + shown_gaps))
    for blocks, shown, most in (
        (issues, shown_issues, 3),
        (gaps, shown_gaps, 3),
        (issues, shown_issues, MOST_ISSUES),
        (gaps, shown_gaps, MOST_GAPS),
    ):
        while len(shown) < min(most, len(blocks)) and len(blocks[len(shown)]) <= room:
            room -= len(blocks[len(shown)])
            shown.append(blocks[len(shown)])

    if card.issues:
        title = line(
            ("Fix first", "bold"), f"  {len(shown_issues)} of {words.count(len(card.issues), 'issue')}"
        )
        title = spread(title, "--show issues", width)
    else:
        verdicts = card.total.checks - card.total.undecided
        found = f"no issue in {words.count(verdicts, 'check')} with a verdict"
        title = line(("Fix first", "bold"), "  ", found if verdicts else "unknown: no check gave a verdict")
        if card.broken:
            title = spread(
                clip(line(("Fix first", "bold"), "  ", build_problem(card.broken[0])), width - 15),
                "--show issues",
                width,
            )
    return [
        *top,
        BLANK,
        title,
        *(row for block in shown_issues for row in block),
        BLANK,
        *unchecked,
        *(row for block in shown_gaps for row in block),
    ]


def _dimensions(card: Scorecard, width: int) -> list[Text]:
    def row(name: str, tally: Tally, assets: str) -> list[Span | str]:
        score = parts.score_span(tally)
        if not tally.checks:
            return [name, score, "none", assets]
        return [
            name,
            score,
            (f"{tally.scored}/{tally.checks}", parts.UNDECIDED_STYLE if tally.undecided else ""),
            assets,
        ]

    rows = [
        row(name, each.tally, f"{each.assets_covered}/{each.assets_applicable}")
        for name, each in card.dimensions.items()
    ]
    rows.append(row("unclassified", card.unclassified, ""))
    titles = ["dimension", "score", "scored", "covered"]
    for gap in (2, 1):
        left, right = table(titles, rows[:4], width, gap), table(titles, rows[4:], width, gap)
        if left[0].cell_len + right[0].cell_len + 2 * gap <= width:
            return [one + line("  " * gap) + other for one, other in zip(left, right, strict=True)]
    return table(titles, rows, width)


def _lowest(card: Scorecard, width: int) -> list[Text]:
    weak = [each for each in card.assets if each.tally.issues]
    weak = sorted(
        (each for each in weak if each.tally.scored), key=lambda each: (each.tally.score, each.reach.rank)
    )
    text = line("lowest: ")
    for index, each in enumerate(weak):
        unchecked = f" ({each.tally.undecided} not checked)" if each.tally.undecided else ""
        entry = line(
            ", " if index else "", fit(each.asset.label, 32), " ", parts.score_span(each.tally), unchecked
        )
        if index and text.cell_len + entry.cell_len > width - 12:
            break
        text += entry
    return [spread(text, "--by asset", width)] if weak else []


def _change(card: Scorecard, width: int) -> list[Text]:
    if card.change is None:
        return []
    states: Counter[str | None] = Counter(check.state for check in card.checks)
    counts = "".join(f", {states[state]:,} {state}" for state in ("new", "resolved") if states[state])
    counts += f", {len(card.change.unfixed):,} ended unfixed" if card.change.unfixed else ""
    text, causes = line(*parts.change_words(card.change), counts), card.change.causes
    if not causes:
        return [clip(text, width)]
    what = f": {parts.cause_words(causes[0])}" + (f" (and {len(causes) - 1:,} more)" if causes[1:] else "")
    first = line("   ", fit(full_label(causes[0].check), max(20, width - 3 - len(what))), what)
    return [spread(text, "--show changes", width), clip(first, width)]


def _issue(card: Scorecard, issue: Issue, rank: int, width: int) -> list[Text]:
    check = issue.check
    owner = fit(parts.owner_words(check.owners), 20)
    facts = " | ".join([*parts.dated(card, check), owner, parts.reach_words(issue.reach)])
    if (room := width - 6 - cell_len(facts)) >= 12:
        facts += " | " + fit(check.file, room)
    return [
        parts.check_title(card, check, width, f"{rank}. "),
        *paragraph(words.shorten(finding(check), 2 * width - 20), width, indent=3),
        clip(line("   ", (facts, "dim")), width),
    ]


def _unchecked_summary(card: Scorecard, width: int) -> list[Text]:
    gaps = sum(len(each.gaps) for each in card.exposed)
    bare = sum(each.unchecked for each in card.assets)
    summary = (
        f"  {words.count(gaps, 'gap')}; {bare:,} of {words.count(len(card.assets), 'asset')} with no check"
    )
    rows = [spread(line(("Unchecked", "bold"), summary), "--show gaps", width)]

    reasons = Counter(
        (check.outcome.result, "" if check.outcome.result == "error" else check.outcome.reason)
        for check in card.checks
        if check.outcome.result in UNDECIDED
    )
    if reasons:
        # A check that could not run is the one to look at first.
        (result, reason), amount = max(reasons.items(), key=lambda item: (item[0][0] == "error", item[1]))
        if result == "error":
            broken = next(check for check in card.checks if check.outcome.result == "error")
            reason = f"{parts.place(card, broken)}: {broken.outcome.reason}"
        text = line("   ", (f"{amount:,} {parts.result_words(result)}", parts.UNDECIDED_STYLE), f": {reason}")
        rows.append(spread(clip(text, width - 18), "--show unchecked", width))
    return rows


def _gap(each: AssetScore, width: int) -> Text:
    gap = each.gaps[0]
    lacks = "no check" if each.unchecked else words.count(len(each.gaps), "gap")
    reach = parts.reach_words(each.reach)
    room = width - len(f"   : {lacks}; add   {reach}")
    remedy = parts.remedy_words(gap)
    if cell_len(each.asset.label + remedy) > room:
        remedy = gap.test
    label = fit(each.asset.label, max(16, room - cell_len(remedy)))
    return spread(line("   ", (label, "bold"), f": {lacks}; add {remedy}"), reach, width)
