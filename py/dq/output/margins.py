"""Keeps text inside the terminal's margins, with rich's wrapping, truncation and alignment."""

from functools import cache
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from dq.model.words import printable
from dq.output.safe_text import ELLIPSIS, line

if TYPE_CHECKING:
    from rich.console import Console


@cache
def layout_console() -> "Console":
    """Return the console that rich needs to lay text out. Nothing is printed on it."""
    # Importing it takes about 10 ms, which a command that wraps nothing should not pay.
    from rich.console import Console

    return Console()


def paragraph(text: str, width: int, indent: int = 0, style: str = "") -> list[Text]:
    """Wrap users' text into indented lines, with each run of white space as one space."""
    text = " ".join(printable(text).split())
    room = width - indent
    rows = [text]
    # Most paragraphs of a long listing fit on one line, and skipping Text.wrap for them saves time.
    if cell_len(text) > room:
        rows = [row.plain.rstrip() for row in Text(text).wrap(layout_console(), room)]
    return [Text.assemble(" " * indent, (row, style)) for row in rows]


def cut_end(text: Text, width: int) -> Text:
    """Shorten a line to `width` cells. It ends in three dots, because rich's own ellipsis is not ASCII."""
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width - len(ELLIPSIS), overflow="crop")
        text.append(ELLIPSIS)
    return text


def with_margin_note(text: Text, note: str, width: int) -> Text:
    """Return the line with a dim note at the right margin, or without the note if there is no room."""
    margin_note = line("  ", (note, "dim"))
    room = width - text.cell_len
    if margin_note.cell_len > room:
        return cut_end(text, width)
    margin_note.align("right", room)
    return text + margin_note
