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
_MAX_CAUSE_WIDTH, _MAX_OWNERS_WIDTH, _MIN_FILE_WIDTH = 56, 20, 12


def _title(card: Scorecard, incident: Incident, width: int, prefix: str) -> Text:
    if check := incident_phrases.lone_check(incident):
        return parts.check_title(card, check, width, prefix)
    status = incident_phrases.status_word(card, incident)
    style = parts.RESULT_STYLES["warning" if status == "warning" else "failed"]
    opening = line(prefix, (status.upper(), f"bold {style}"), f" {incident.severity}  ")
    return opening + line((cut_middle(incident.title, width - opening.cell_len), "bold"))


def _short_paragraph(text: str, width: int) -> list[Text]:
    """Wrap a text of the overview into at most two lines."""
    lines = paragraph(text, width, _BRIEF_INDENT)
    if len(lines) > 2:
        lines[1] = cut_end(lines[1] + line(" ", lines[2].plain.lstrip()), width)
    return lines[:2]


def _fact_lines(facts: list[str], width: int) -> list[Text]:
    """Put as many whole facts on a line as fit, and the rest on a second."""
    first_count = len(facts)
    while first_count > 1 and _BRIEF_INDENT + cell_len(" | ".join(facts[:first_count])) > width:
        first_count -= 1
    rows = filter(None, (" | ".join(facts[:first_count]), " | ".join(facts[first_count:])))
    return [cut_end(line(" " * _BRIEF_INDENT, (row, "dim")), width) for row in rows]


def _brief_facts(card: Scorecard, incident: Incident) -> list[str]:
    facts = [
        cut_middle(incident_phrases.likely_cause_words(card, incident), _MAX_CAUSE_WIDTH),
        *incident_phrases.age_phrases(card, incident),
        cut_middle(phrases.owner_words(incident.owners), _MAX_OWNERS_WIDTH),
        phrases.reach_words(incident.reach),
    ]
    if incident.code_changed or incident.changed_upstream:
        facts.append("code changed" if incident.code_changed else "code changed upstream")
    elif not incident_phrases.lone_check(incident):
        facts.append(incident_phrases.code_change_words(card, incident))
    return list(filter(None, facts))


def brief_lines(card: Scorecard, incident: Incident, rank: int, width: int) -> list[Text]:
    """Return an incident's entry under "Fix first". It has three to six lines."""
    title = _title(card, incident, width, prefix=f"{rank}. ")
    facts = _brief_facts(card, incident)
    if check := incident_phrases.lone_check(incident):
        room_for_file = width - _BRIEF_INDENT - cell_len(" | ".join([*facts, ""]))
        if room_for_file >= _MIN_FILE_WIDTH:
            facts.append(cut_middle(check.file, room_for_file))
    elif extent := incident_phrases.extent_words(card, incident):
        if title.cell_len + len(f"  {extent}") <= width:
            title = with_margin_note(title, extent, width)
        else:
            facts.insert(0, extent)
    lines = [
        title,
        *_short_paragraph(incident_phrases.finding_words(card, incident), width),
        *_fact_lines(facts, width),
    ]
    if lapse := incident_phrases.incident_lapse(card, incident):
        lines.append(cut_end(line(" " * _BRIEF_INDENT, (lapse, parts.WAIVER_STYLE)), width))
    return lines


def list_incidents(card: Scorecard, width: int) -> Iterator[Text]:
    note = "Issues and broken builds, by their likely cause, in the order to fix them."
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
