"""The scorecard as text: coloured and sized to a terminal, or plain at 80 by 24."""

import shutil

from rich.text import Text

from dq.output import listings, parts
from dq.output.overview import overview
from dq.score.scorecard import Scorecard


def to_text(card: Scorecard, show: str | None, by: str | None, on_terminal: bool) -> str:
    width, height = 80, 24
    if on_terminal:
        size = shutil.get_terminal_size()
        # The prompt takes a line.
        width, height = min(max(size.columns, 60), 110), size.lines - 1
    if by:
        lines = [*parts.header(card, width), *listings.groups(card, by, width)]
    elif show:
        lines = [*parts.header(card, width), *listings.LISTINGS[show](card, width)]
    else:
        lines = overview(card, width, height)
    return _coloured(lines) if on_terminal else "".join(row.plain.rstrip() + "\n" for row in lines)


def _coloured(lines: list[Text]) -> str:
    from rich.console import Console

    console = Console(soft_wrap=True)
    with console.capture() as capture:
        for row in lines:
            console.print(row)
    return capture.get()
