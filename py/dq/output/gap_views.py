"""The list that `dq score --show gaps` prints, and the reasons that dimensions do not apply."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from dq.model import words
from dq.model.records import Dimension
from dq.output import gap_phrases, parts, phrases
from dq.output.margins import cut_end, paragraph, with_margin_note
from dq.output.safe_text import BLANK, cut_middle, line
from dq.scoring.scorecard import AssetScore, Scorecard


def list_gaps(card: Scorecard, width: int) -> Iterator[Text]:
    gap_count = sum(len(asset_score.gaps) for asset_score in card.assets_with_gaps)
    note = "A gap is a dimension with no check."
    if gap_count:
        note += " Close these first; each command proposes checks from the table's data."
    yield from parts.heading(words.count(gap_count, "gap"), note, width)
    for rank, asset_score in enumerate(card.first_gaps, 1):
        yield from _first_gap_lines(card, asset_score, rank, width)

    if other_scores := card.assets_with_gaps[len(card.first_gaps) :]:
        note = "By what depends on the table, whether data enters there, and what it lacks."
        yield from parts.heading(f"{words.count(len(other_scores), 'more table')} with gaps", note, width)
        for asset_score in other_scores:
            title = line((cut_middle(asset_score.asset.label, width), "bold"))
            if asset_score.unchecked:
                title += line(": ", ("no check at all", parts.UNDECIDED_STYLE))
            yield with_margin_note(title, phrases.reach_words(asset_score.reach), width)
            if not asset_score.unchecked:
                yield from paragraph(", ".join(asset_score.coverage.missing), width, indent=2)
    yield from list_not_applicable(card, width)


def _first_gap_lines(card: Scorecard, asset_score: AssetScore, rank: int, width: int) -> Iterator[Text]:
    asset = asset_score.asset
    shortfall = gap_phrases.shortfall_words(asset_score)
    label = cut_middle(asset.label, max(16, width - len(f"{rank}. : {shortfall}")))
    style = parts.UNDECIDED_STYLE if asset_score.unchecked else ""
    facts = [
        gap_phrases.stake_words(asset_score),
        gap_phrases.same_table_words(card, asset_score),
        phrases.owner_words(asset.owners),
        asset.yaml_file or asset.file,
    ]
    yield BLANK
    yield cut_end(line(f"{rank}. ", (label, "bold"), ": ", (shortfall, style)), width)
    yield from paragraph(" | ".join(filter(None, facts)), width, indent=3, style="dim")
    yield from paragraph(f"gaps: {', '.join(asset_score.coverage.missing)}", width, indent=3, style="dim")
    # The command is never cut or wrapped, so that it can be pasted.
    yield line("   ", gap_phrases.suggest_command([asset]))


def list_not_applicable(card: Scorecard, width: int) -> Iterator[Text]:
    """List the tables to which a dimension does not apply, under each reason."""
    labels_by_reason: dict[tuple[Dimension, str], list[str]] = defaultdict(list)
    for asset_score in card.assets:
        if not asset_score.counted_under:
            for dimension_and_reason in asset_score.coverage.not_applicable.items():
                labels_by_reason[dimension_and_reason].append(asset_score.asset.label)
    if not labels_by_reason and not card.assets_with_gaps:
        return
    note = "To set a dimension aside, list it in the asset's meta.dq_not_applicable."
    if labels_by_reason:
        note += " To count one that is set aside, list it in meta.dq_applicable."
    yield from parts.heading(f"{sum(map(len, labels_by_reason.values())):,} not applicable", note, width)
    for (dimension, reason), labels in sorted(labels_by_reason.items()):
        yield from paragraph(f"{dimension}, as {reason}:", width)
        yield from paragraph(", ".join(labels), width, indent=2, style="dim")
