"""Writes the incidents that `dq history` found as text or CSV."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from dq.history.past_incidents import PastIncident
from dq.model import words
from dq.output.as_csv import write_csv
from dq.output.margins import cut_end, with_margin_note
from dq.output.safe_text import BLANK, cut_middle, line


def to_csv(incidents: Sequence[PastIncident]) -> str:
    fields = PastIncident.__struct_fields__
    rows = ([getattr(incident, field) for field in fields] for incident in incidents)
    return write_csv(
        [fields, *([" ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in rows)]
    )


def to_lines(incidents: Sequence[PastIncident], width: int, limit: int | None) -> Iterator[Text]:
    """List the newest incidents, at most `limit` of them."""
    shown = incidents[:limit]
    title = line((words.count(len(incidents), "incident"), "bold"))
    yield BLANK
    if len(shown) < len(incidents):
        yield with_margin_note(title + line(f", of which the newest {len(shown)}"), "--show incidents", width)
    else:
        yield title
    if shown:
        yield line((f"{'start':<13}{'end':<13}{'length':<12}what was wrong (number of issues)", "dim"))
    for incident in shown:
        end = (f"{incident.ended_at:%m-%d %H:%M}  ", "") if incident.ended_at else (f"{'open':<13}", "red")
        length = words.age(incident.hours) if incident.ended_at or incident.hours else "new"
        opening = line(f"{incident.started_at:%m-%d %H:%M}  ", end, f"{length:<12}")
        member_count = len(incident.checks) + len(incident.broken)
        note = f" ({member_count:,})" if member_count > 1 else ""
        if incident.ended_unfixed:
            note += ", not fixed"
        room = max(12, width - opening.cell_len - len(note))
        yield cut_end(opening + line(cut_middle(incident.title, room), (note, "dim")), width)
