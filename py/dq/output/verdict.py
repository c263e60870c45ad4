"""Writes the verdict of `dq gate` as text or JSON.

A breach is one failure to meet a condition of the gate. A waiver in dq.yml excuses a breach until a date.
"""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import asdict
from rich.text import Text

from dq.output.as_json import FORMAT_VERSION, encode_json
from dq.output.safe_text import line
from dq.scoring.gate.verdict import Verdict

MAX_BREACHES_PER_CONDITION = 20


def to_lines(verdict: Verdict) -> Iterator[Text]:
    """List the breaches, waivers and notices, and end with the verdict.

    A CI runner obeys commands at the start of a line. So lines are not wrapped, and none starts with users'
    text.
    """
    for condition, group in groupby(verdict.breaches, key=lambda breach: breach.condition):
        breaches = list(group)
        label = (f"{condition:<15}", "bold red")
        for breach in breaches[:MAX_BREACHES_PER_CONDITION]:
            yield line(label, breach.message)
        if unlisted := breaches[MAX_BREACHES_PER_CONDITION:]:
            yield line(label, f"and {len(unlisted):,} more; --format json lists all")
    for breach, waiver in verdict.waived:
        label = (f"{'waived':<15}", "yellow")
        yield line(label, f"{breach.message} (until {waiver.expires}: {waiver.reason})")
    for notice in verdict.notices:
        yield line((f"{'note':<15}{notice}", "dim"))
    yield line((verdict.line, "bold green" if verdict.passed else "bold red"))


def to_json(verdict: Verdict) -> bytes:
    return encode_json(
        {
            "format": FORMAT_VERSION,
            "passed": verdict.passed,
            "verdict": verdict.line,
            "breaches": verdict.breaches,
            "waived": [
                asdict(breach) | {"reason": waiver.reason, "expires": waiver.expires}
                for breach, waiver in verdict.waived
            ],
            "notices": verdict.notices,
        }
    )
