"""`dq gate` as text or JSON."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import asdict
from rich.text import Text

from dq.output.as_json import FORMAT, write_json
from dq.output.layout import line
from dq.scoring.gate.verdict import Verdict

MOST_OF_A_KIND = 20


def to_lines(verdict: Verdict) -> Iterator[Text]:
    """Each line starts with a word of ours, so that a CI runner takes none for a command."""
    for condition, group in groupby(verdict.breaches, key=lambda breach: breach.condition):
        found, title = list(group), (f"{condition:<15}", "bold red")
        for breach in found[:MOST_OF_A_KIND]:
            yield line(title, breach.message)
        if found[MOST_OF_A_KIND:]:
            yield line(title, f"and {len(found) - MOST_OF_A_KIND:,} more; --format json lists all")
    for breach, waiver in verdict.waived:
        yield line(
            (f"{'waived':<15}", "yellow"), f"{breach.message} (until {waiver.expires}: {waiver.reason})"
        )
    for notice in verdict.notices:
        yield line((f"{'note':<15}{notice}", "dim"))
    yield line((verdict.line, "bold green" if verdict.passed else "bold red"))


def to_json(verdict: Verdict) -> bytes:
    waived = [
        asdict(each) | {"reason": waiver.reason, "expires": waiver.expires} for each, waiver in verdict.waived
    ]
    return write_json(
        {"format": FORMAT, "passed": verdict.passed, "verdict": verdict.line}
        | {"breaches": verdict.breaches, "waived": waived, "notices": verdict.notices}
    )
