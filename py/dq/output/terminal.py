"""Turns lines into output: coloured and sized for a terminal, or else plain and 80 columns wide."""

import shutil
from collections.abc import Iterable

from rich.text import Text

from dq.scoring.scorecard import Scorecard

MIN_WIDTH, MAX_WIDTH = 60, 110


def screen_size(on_terminal: bool) -> tuple[int, int]:
    """Return the width and height that the output may fill."""
    if not on_terminal:
        return 80, 24
    size = shutil.get_terminal_size()
    # The prompt takes a line.
    return min(max(size.columns, MIN_WIDTH), MAX_WIDTH), size.lines - 1


def to_text(card: Scorecard, show: str | None, by: str | None, on_terminal: bool) -> str:
    """Return the listing that --by or --show asks for, or else the overview."""
    # Other commands use this module too, and should not pay for importing these views.
    from dq.output import listings, parts
    from dq.output.overview import overview

    width, height = screen_size(on_terminal)
    if by:
        lines = [*parts.header(card, width), *listings.list_groups(card, by, width)]
    elif show:
        lines = [*parts.header(card, width), *listings.LISTINGS[show](card, width)]
    else:
        lines = overview(card, width, height)
    return render(lines, on_terminal)


def render(lines: Iterable[Text], on_terminal: bool) -> str:
    """Join the lines, with their styles as escape codes only on a terminal."""
    if not on_terminal:
        return "".join(line.plain.rstrip() + "\n" for line in lines)

    from rich.console import Console

    console = Console(soft_wrap=True)
    with console.capture() as capture:
        for line in lines:
            console.print(line)
    return capture.get()
