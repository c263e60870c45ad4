"""Text: coloured and sized to a terminal, or plain at 80 by 24."""

import shutil
from collections.abc import Iterable

from rich.text import Text

from dq.output import listings, parts
from dq.output.overview import overview
from dq.scoring.scorecard import Scorecard


def screen(on_terminal: bool) -> tuple[int, int]:
    if not on_terminal:
        return 80, 24
    size = shutil.get_terminal_size()
    # The prompt takes a line.
    return min(max(size.columns, 60), 110), size.lines - 1


def to_text(card: Scorecard, show: str | None, by: str | None, on_terminal: bool) -> str:
    width, height = screen(on_terminal)
    if by:
        lines = [*parts.header(card, width), *listings.groups(card, by, width)]
    elif show:
        lines = [*parts.header(card, width), *listings.LISTINGS[show](card, width)]
    else:
        lines = overview(card, width, height)
    return render(lines, on_terminal)


def render(lines: Iterable[Text], on_terminal: bool) -> str:
    if not on_terminal:
        return "".join(row.plain.rstrip() + "\n" for row in lines)

    from rich.console import Console

    console = Console(soft_wrap=True)
    with console.capture() as capture:
        for row in lines:
            console.print(row)
    return capture.get()
