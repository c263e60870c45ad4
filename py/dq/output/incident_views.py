"""Shows incidents in the terminal: briefly under "Fix first", and in full for `--show incidents`."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from dq.model import words
from dq.model.records import Check
from dq.output import incident_phrases, parts, phrases
from dq.output.margins import cut_end, paragraph, with_margin_note
from dq.output.safe_text import BLANK, cut_middle, line
from dq.scoring.handles import Handles
from dq.scoring.incidents.records import Incident
from dq.scoring.scorecard import Scorecard

# The overview indents an incident's lines by the width of its rank, such as "1. ".
_BRIEF_INDENT = 3


def _title(card: Scorecard, incident: Incident, width: int, prefix: str) -> Text:
    if check := incident_phrases.lone_check(incident):
        return parts.check_title(card, check, width, prefix)
    status = incident_phrases.status_word(card, incident)
    style = parts.RESULT_STYLES["warning" if status == "warning" else "failed"]
    opening = line(prefix, (status.upper(), f"bold {style}"), f" {incident.severity}  ")
    return opening + line((cut_middle(incident.title, width - opening.cell_len), "bold"))


def _short_paragraph(text: str, width: int, style: str = "") -> list[Text]:
    """Wrap a text of the overview into at most two lines."""
    lines = paragraph(text, width, _BRIEF_INDENT, style)
    if len(lines) > 2:
        lines[1] = cut_end(lines[1] + line((" " + lines[2].plain.lstrip(), style)), width)
    return lines[:2]


def _lone_check_facts(card: Scorecard, incident: Incident, check: Check, width: int) -> Text:
    """Return one line of facts, which ends with the check's file if there is room."""
    fact_phrases = [
        *incident_phrases.age_phrases(card, incident),
        cut_middle(phrases.owner_words(incident.owners), 20),
        phrases.reach_words(incident.reach),
    ]
    if incident.code_changed or incident.changed_upstream:
        fact_phrases.append("code changed" if incident.code_changed else "code changed upstream")
    facts = " " * _BRIEF_INDENT + " | ".join(fact_phrases)
    room_for_file = width - cell_len(f"{facts} | ")
    if room_for_file >= 12:
        facts += " | " + cut_middle(check.file, room_for_file)
    return cut_end(line((facts, "dim")), width)


def brief_lines(card: Scorecard, incident: Incident, rank: int, width: int) -> list[Text]:
    """Return an incident's entry under "Fix first"."""
    title = _title(card, incident, width, prefix=f"{rank}. ")
    if check := incident_phrases.lone_check(incident):
        fact_lines = [_lone_check_facts(card, incident, check, width)]
    else:
        facts = incident_phrases.fact_phrases(card, incident)
        extent = incident_phrases.extent_words(card, incident)
        if title.cell_len + len(extent) + 2 <= width:
            title = with_margin_note(title, extent, width)
        elif extent:
            facts.insert(0, extent)
        fact_lines = paragraph(" | ".join(facts), width, _BRIEF_INDENT, "dim")
    lines = [title, *_short_paragraph(incident_phrases.finding_words(card, incident), width), *fact_lines]
    if lapse := incident_phrases.incident_lapse(card, incident):
        lines += _short_paragraph(lapse, width, parts.WAIVER_STYLE)
    return lines


def list_incidents(card: Scorecard, width: int) -> Iterator[Text]:
    note = "Issues and broken builds, grouped by their likely cause. The one to fix first is first."
    title = words.count(len(card.incidents), "incident")
    if waived_count := sum(incident.is_waived for incident in card.incidents):
        title += f", {waived_count:,} waived"
    yield from parts.heading(title, note, width)
    handles = Handles(card.run)
    indent = len(f"{len(card.incidents)}. ")
    for rank, incident in enumerate(card.incidents, 1):
        yield BLANK
        yield _title(card, incident, width, prefix=f"{rank}. ".rjust(indent))
        yield from _details(card, incident, width, indent)
        # The id and the commands are never cut or wrapped, so that they can be pasted.
        lead = incident_phrases.leading_member(card, incident)
        pasteable_lines = [
            f"id: {incident.id}",
            handles.command(lead, with_vars=True) if isinstance(lead, Check) else None,
            None if incident.is_waived else incident_phrases.waive_command(incident),
        ]
        for text in filter(None, pasteable_lines):
            yield line(" " * indent, (text, "dim"))


def _details(card: Scorecard, incident: Incident, width: int, indent: int) -> Iterator[Text]:
    facts = [
        incident_phrases.likely_cause_words(card, incident),
        *incident_phrases.age_phrases(card, incident),
        phrases.owner_words(incident.owners),
        incident_phrases.code_change_words(card, incident),
    ]
    waiver = incident_phrases.incident_waiver_words(card, incident)
    for text, style in (
        (incident_phrases.finding_words(card, incident), ""),
        (waiver, parts.WAIVER_STYLE),
        (" | ".join(filter(None, facts)), "dim"),
        (phrases.reach_words(incident.reach, name_exposures=True), "dim"),
        (incident.explanation, ""),
    ):
        if text:
            yield from paragraph(text, width, indent, style)
    if not (extent := incident_phrases.extent_words(card, incident)):
        return
    yield from paragraph(f"{extent}:", width, indent)
    for member in incident_phrases.members_of(incident):
        description = incident_phrases.describe_with_waiver(card, member)
        if isinstance(member, Check):
            yield parts.check_title(card, member, width, prefix=" " * (indent + 2))
            yield from paragraph(description, width, indent + 4)
        else:
            yield from paragraph(description, width, indent + 2, "red")
