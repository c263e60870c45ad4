"""The terminal's full lists: --show and --by."""

from collections.abc import Callable, Iterator

from rich.text import Text

from dq.model import words
from dq.model.records import DIMENSIONS, UNDECIDED, Check, Result
from dq.output import parts
from dq.output.layout import BLANK, Span, fit, line, paragraph, table
from dq.output.matrix import Cell, matrix_row
from dq.scoring.builds import build_problem
from dq.scoring.change import unfixed_words
from dq.scoring.coverage import REMEDIES
from dq.scoring.handles import Handles
from dq.scoring.problems import finding, full_label
from dq.scoring.scorecard import Scorecard
from dq.scoring.slices import slices

Lines = Iterator[Text]


def _heading(title: str, note: str, width: int) -> Lines:
    yield BLANK
    yield line((title, "bold"))
    yield from paragraph(note, width, style="dim")


def issues(card: Scorecard, width: int) -> Lines:
    if card.broken:
        note = "Each is open until dbt runs it without a fault. dbt's log has the causes."
        yield from _heading(f"{len(card.broken):,} not built", note, width)
        for build in card.broken:
            yield from paragraph(build_problem(build), width, 2, "red")
    note = "Worst first: by weight lost, then by what lies downstream."
    yield from _heading(words.count(len(card.issues), "issue"), note, width)
    handles = Handles(card.run)
    indent = len(str(len(card.issues))) + 2
    for rank, issue in enumerate(card.issues, 1):
        check = issue.check
        yield BLANK
        yield parts.check_title(card, check, width, f"{rank}. ".rjust(indent))
        yield from paragraph(finding(check), width, indent)
        facts = (check.dimension or "unclassified", parts.owner_words(check.owners), check.file)
        yield from paragraph(" | ".join([*parts.dated(card, check), *facts]), width, indent, "dim")
        yield from paragraph(parts.reach_words(issue.reach, names=True), width, indent, "dim")
        if command := handles.command(check, with_vars=True):
            # Never cut or wrapped, so that it can be pasted.
            yield line(" " * indent, (command, "dim"))
    yield from _ended(card, width)


def changes(card: Scorecard, width: int) -> Lines:
    if card.change is None:
        yield from _heading("Changes", "Unknown: no earlier run was compared.", width)
        return
    note = "A figure is the check's share of the change in the score."
    yield from _heading(words.count(len(card.change.causes), "changed check"), note, width)
    yield line(*parts.change_words(card.change))
    for cause in card.change.causes:
        points = "" if cause.points is None else f"{cause.points:+.1f}"
        what = f": {parts.cause_words(cause)}"
        name = fit(full_label(cause.check), max(20, width - 8 - len(what)))
        yield line(points.rjust(6), "  ", (name, "bold"), what)
    yield from _ended(card, width)


def _ended(card: Scorecard, width: int) -> Lines:
    if unfixed := card.unfixed:
        note = "Their checks were removed or loosened, so the data may be as bad as before."
        yield from _heading(f"{len(unfixed):,} ended without a fix", note, width)
        for cause in unfixed:
            yield line((fit(full_label(cause.check), width), "bold"))
            yield from paragraph(unfixed_words(cause), width, 2, "dim")
    if found := [check for check in card.checks if check.state == "resolved"]:
        yield from _heading(f"{len(found):,} resolved", "They were issues until this run.", width)
        for check in found:
            yield parts.check_title(card, check, width)
            yield line(("  an issue since " + f"{check.since:%Y-%m-%d}", "dim"))


def gaps(card: Scorecard, width: int) -> Lines:
    found = [gap for each in card.exposed for gap in each.gaps]
    note = "Dimensions with no check. The assets on which most depends come first."
    yield from _heading(words.count(len(found), "gap"), note, width)
    for each in card.exposed:
        yield BLANK
        bare = ("  NO CHECK AT ALL", parts.UNDECIDED_STYLE) if each.unchecked else ""
        yield line((fit(each.asset.label, width - 17), "bold"), bare)
        facts = [parts.reach_words(each.reach, names=True), parts.owner_words(each.asset.owners)]
        yield from paragraph(" | ".join([*facts, each.asset.yaml_file or each.asset.file]), width, 2, "dim")
        for gap in each.gaps:
            yield line(f"  {gap.dimension:<14}", fit(parts.remedy_words(gap), width - 16))
    if not found:
        return
    note = (
        "Add these under the data_tests of a column or an asset; `dq init` installs the dq checks. Where a "
        "dimension does not apply to an asset, list it in the asset's meta.dq_not_applicable."
    )
    yield from _heading("To close them", note, width)
    open_dimensions = {gap.dimension for gap in found}
    for dimension, remedy in REMEDIES.items():
        if dimension in open_dimensions:
            yield line((f"# {dimension}", "dim"))
            yield from map(line, remedy.example.splitlines())


def _cell(cell: Cell) -> Span:
    if cell.state == "scored":
        text, style = parts.score_span(cell.tally)
        return text + ("?" if cell.tally.undecided else ""), style
    marks = {
        "no check": ("gap", "dim"),
        "not scored": ("?", parts.UNDECIDED_STYLE),
        "not selected": ("-", "dim"),
        "not applicable": ("n/a", "dim"),
    }
    return marks.get(cell.state, ("", ""))


def coverage(card: Scorecard, width: int) -> Lines:
    note = "A number is the score. gap: no check. ?: checks with no verdict. n/a: does not apply."
    yield from _heading("Coverage", note + (" -: not selected." if card.selection else ""), width)
    titles = ["asset", *(name[:5] for name in DIMENSIONS), "other"]
    rows: list[list[Span | str]] = [
        [each.asset.label, *map(_cell, matrix_row(card, each))] for each in card.assets
    ]
    yield from table(titles, rows, width, gap=1)
    yield from paragraph(f"Columns: {', '.join(DIMENSIONS)}; other is unclassified.", width, style="dim")


def _check(card: Scorecard, check: Check, width: int) -> Lines:
    yield parts.check_title(card, check, width)
    if detail := " | ".join(filter(None, [finding(check), *parts.dated(card, check)])):
        yield from paragraph(detail, width, 2)


def checks(card: Scorecard, width: int) -> Lines:
    order: list[Result] = ["failed", "warning", *UNDECIDED, "passed"]
    yield from _heading(words.count(len(card.checks), "check"), "By result, then by asset.", width)
    for check in sorted(card.checks, key=lambda each: (order.index(each.outcome.result), each.asset or "")):
        yield from _check(card, check, width)


def unchecked(card: Scorecard, width: int) -> Lines:
    undecided = [check for result in UNDECIDED for check in card.checks if check.outcome.result == result]
    yield from _heading(
        f"{words.count(len(undecided), 'check')} with no verdict",
        "They are in no score, unless their table was emptied.",
        width,
    )
    for check in undecided:
        yield from _check(card, check, width)

    bare = [each for each in card.exposed if each.unchecked]
    note = "Those on which most depends come first."
    yield from _heading(f"{words.count(len(bare), 'asset')} with no check", note, width)
    for each in bare:
        yield from paragraph(f"{each.asset.label}: {parts.reach_words(each.reach)}", width)

    unclassified = [check for check in card.checks if check.dimension is None]
    note = "They are scored but cover no dimension. Give each a meta.dimension, or list its test in dq.yml."
    yield from _heading(words.count(len(unclassified), "unclassified check"), note, width)
    for check in unclassified:
        yield parts.check_title(card, check, width)
        yield from paragraph(f"{check.test or 'singular test'} | {check.file}", width, 2, "dim")


def groups(card: Scorecard, by: str, width: int) -> Lines:
    yield from _heading(f"By {by}", "Lowest first. A dash means that nothing was scored.", width)
    rows: list[list[Span | str]] = []
    for each in slices(card, by):
        total = f"{each.tally.checks:,}" if each.tally.checks else ("none", parts.UNDECIDED_STYLE)
        rows.append([each.label, parts.score_span(each.tally), total, *parts.count_spans(each.tally)])
    yield from table([by, "score", "checks", "passed", "warning", "failed", "not checked"], rows, width)


LISTINGS: dict[str, Callable[[Scorecard, int], Lines]] = {
    "issues": issues,
    "changes": changes,
    "gaps": gaps,
    "coverage": coverage,
    "unchecked": unchecked,
    "checks": checks,
}
