"""Writes, in Markdown, the quality section of the docs site's front page, and the page of all tables."""

from dq.dbt.artifacts.docs_site import TABLES_PAGE, TableNotes
from dq.features.docs.site_text import asset_link, link, plain
from dq.features.docs.tables import TableDescriber, days_checked
from dq.model import words
from dq.model.records import SAMPLED
from dq.output import incident_phrases
from dq.output.phrases import reach_words
from dq.scoring.incidents.records import Incident
from dq.scoring.scorecard import AssetScore, Scorecard

# The lists are this short so that the project's own overview, which follows them, stays near.
MAX_INCIDENTS = 5
MAX_WAIVED_INCIDENTS = 2
MAX_TABLES = 3
MAX_ALERTS = 3
MAX_PHRASE_LENGTH = 120


def front_page(card: Scorecard, describer: TableDescriber) -> str:
    worst = _worst_tables(card)
    unchecked = _unchecked_tables(card)
    worst_lines = [_table_line(asset_score, describer) for asset_score in worst[:MAX_TABLES]]
    unchecked_lines = [
        f"{_table_line(asset_score, describer)}; {reach_words(asset_score.reach)}"
        for asset_score in unchecked[:MAX_TABLES]
    ]
    blocks = [
        *_score_blocks(card),
        *(_list("Open incidents", _incident_lines(card), len(card.incidents)) or ["No open incident."]),
        *_list("Worst tables", worst_lines, len(worst)),
        *_list("Tables not checked", unchecked_lines, len(unchecked)),
        link("All incidents and tables", f"overview/{TABLES_PAGE}"),
    ]
    return "\n\n".join(blocks)


def tables_page(card: Scorecard, describer: TableDescriber, notes: dict[str, TableNotes]) -> str:
    """List every incident and table. Only here do the details of a table with `persist_docs` show."""
    worst, unchecked = _worst_tables(card), _unchecked_tables(card)
    listed_ids = {asset_score.asset.id for asset_score in [*worst, *unchecked]}
    others = sorted(
        (asset_score for asset_score in card.assets if asset_score.asset.id not in listed_ids),
        key=lambda asset_score: asset_score.asset.label,
    )
    incident_lines = [_incident_line(card, incident) for incident in card.incidents]
    blocks = [*_score_blocks(card), *_list("Open incidents", incident_lines, len(incident_lines))]
    for title, tables in (
        ("Worst tables", worst),
        ("Tables not checked", unchecked),
        ("Other tables", others),
    ):
        # Two spaces at the end of a line break it, and an empty line sets a table apart from the next.
        lines = [
            "  \n  ".join([_table_line(asset_score, describer), *notes[asset_score.asset.id].details]) + "\n"
            for asset_score in tables
        ]
        blocks += _list(title, lines, len(lines))
    return "\n\n".join(blocks)


def _score_blocks(card: Scorecard) -> list[str]:
    """Return the heading with the score, what the score leaves out, its date, and any alerts."""
    total = card.total
    counts = {
        "passed": total.results["passed"],
        "warned": total.results["warning"],
        "failed": total.results["failed"],
        "emptied": total.emptied,
        "not checked": total.not_checked,
    }
    results = ", ".join(f"{count:,} {result}" for result, count in counts.items() if count)
    sentences = [f"{words.count(total.checks, 'check')}: {results}." if results else "There is no check."]
    if no_check_count := sum(asset_score.unchecked for asset_score in card.assets):
        sentences.append(f"{words.count(no_check_count, 'table')} with no check.")
    if card.paused:
        sentences.append(f"{words.count(len(card.paused), 'check')} paused.")
    if card.checks:
        sentences.append(f"Checked: {days_checked(card.checks)}.")
    alerts = list(card.alerts[:MAX_ALERTS])
    if card.run.unfit_reason == SAMPLED:
        alerts.append("The checks saw only a sample of the data.")
    return [
        f"### Data quality: {'nothing scored' if total.score is None else f'{total.score} of 100'}",
        " ".join(sentences),
        *(f"**Warning:** {plain(alert)}" for alert in alerts),
    ]


def _list(title: str, lines: list[str], total: int) -> list[str]:
    """Return a heading and a list of the first lines of `total`, or nothing if there are no lines."""
    if not lines:
        return []
    count = f"{total:,}" if len(lines) == total else f"{len(lines)} of {total:,}"
    return [f"#### {title} ({count})", "\n".join(f"- {line}" for line in lines)]


def _incident_lines(card: Scorecard) -> list[str]:
    # Waived incidents rank last, so they have lines of their own, or a long list would always hide them.
    waived = [incident for incident in card.incidents if incident.is_waived]
    shown = incident_phrases.unwaived_incidents(card)[:MAX_INCIDENTS] + waived[:MAX_WAIVED_INCIDENTS]
    return [_incident_line(card, incident) for incident in shown]


def _incident_line(card: Scorecard, incident: Incident) -> str:
    status = "WAIVED" if incident.is_waived else incident_phrases.status_word(card, incident).upper()
    phrases = [
        f"{status} {incident.severity}, {incident.title}",
        *incident_phrases.age_phrases(card, incident, is_read_later=True),
        incident_phrases.incident_waiver_words(card, incident),
    ]
    line = "; ".join(plain(phrase, MAX_PHRASE_LENGTH) for phrase in phrases if phrase)
    cause = card.run.assets.get(incident.cause or "")
    return f"{asset_link(cause)} {line}" if cause else line


def _table_line(asset_score: AssetScore, describer: TableDescriber) -> str:
    return f"{asset_link(asset_score.asset)} {describer.state_words(asset_score)}"


def _worst_tables(card: Scorecard) -> list[AssetScore]:
    """Return the tables with an issue, lowest score first. Those that are not scored come last."""
    return sorted(
        (asset_score for asset_score in card.assets if asset_score.tally.issues),
        key=lambda score: (score.tally.score is None, score.tally.score, score.reach.rank, score.asset.id),
    )


def _unchecked_tables(card: Scorecard) -> list[AssetScore]:
    """Return the tables with no check, or whose checks were all not checked, those that feed most first."""

    def is_unchecked(asset_score: AssetScore) -> bool:
        tally = asset_score.tally
        return asset_score.unchecked or (0 < tally.checks == tally.undecided and not tally.issues)

    return sorted(filter(is_unchecked, card.assets), key=lambda score: (score.reach.rank, score.asset.id))
