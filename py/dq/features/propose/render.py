"""Writes proposed rules as text and as JSON."""

from collections.abc import Iterator

from rich.text import Text

from dq.features.propose.command import Proposal, Proposals
from dq.model.words import count
from dq.output.as_json import encode_json
from dq.output.margins import paragraph
from dq.output.safe_text import BLANK, line
from dq.project.writer.spelling import flow

_LABELS_BY_HOLDS = {
    True: ("HOLDS      ", "green"),
    False: ("FAILS TODAY", "yellow"),
    None: ("NOT CHECKED", "magenta"),
}


def to_json(proposals: Proposals) -> bytes:
    proposed = [
        {
            "sentence": sentence,
            "rule": trial.rule,
            "read_by": read_by,
            "holds": trial.holds,
            "rows_scanned": trial.rows_scanned,
            "failed_rows": trial.failed_rows,
            "reason": trial.reason,
        }
        for sentence, read_by, trial in proposals.proposed
    ]
    return encode_json(
        {
            "format": 1,
            "asset": proposals.asset.id,
            "proposals": proposed,
            "existing": [repeat._asdict() for repeat in proposals.repeats],
            "unread": [{"sentence": text, "reason": reason} for text, reason in proposals.unread],
            "files": proposals.written_files or [],
        }
    )


def to_lines(proposals: Proposals, width: int) -> Iterator[Text]:
    for proposal in proposals.proposed:
        yield line(_LABELS_BY_HOLDS[proposal.trial.holds], "  ", (proposal.sentence, "bold"))
        yield from paragraph(_measurement(proposal), width, indent=4)
        for key, value in proposal.trial.rule.items():
            if key != "name":
                yield line((f"    {key}: {flow(value)}", "dim"))
    for text, alias in proposals.repeats:
        yield line(("EXISTS     ", "dim"), "  ", (text, "bold"))
        yield from paragraph(f"the rule {alias} says that already", width, indent=4)
    for text, reason in proposals.unread:
        yield line(("NO RULE    ", "magenta"), "  ", (text, "bold"))
        yield from paragraph(reason, width, indent=4)
    if not (proposals.proposed or proposals.repeats or proposals.unread):
        yield from paragraph(
            f"dq found nothing to add for {proposals.asset.label}. Give it a sentence.", width
        )
        return
    yield BLANK
    summary = f"{count(len(proposals.proposed), 'rule')} for {proposals.asset.label}"
    if proposals.unread:
        summary += f"; {count(len(proposals.unread), 'sentence')} gave NO RULE"
    advice = (
        " Nothing was written; --apply adds them."
        if proposals.proposed and proposals.written_files is None
        else ""
    )
    yield from paragraph(f"{summary}.{advice}", width, style="bold")


def _measurement(proposal: Proposal) -> str:
    trial = proposal.trial
    rows = count(trial.rows_scanned or 0, "row")
    text = trial.reason or (
        f"{rows} judged" if trial.failed_rows is None else f"{trial.failed_rows:,} bad of {rows}"
    )
    return f"{text}; written by the language model, so read it" if proposal.read_by == "model" else text
