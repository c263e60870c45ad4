"""Makes users' text fit to print: it is never read as markup or control codes, and long names are cut."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from dq.model.words import printable

# A piece of text and its rich style.
Span = tuple[str, str]
BLANK = Text()
ELLIPSIS = "..."


def as_span(piece: Span | str) -> Span:
    return (piece, "") if isinstance(piece, str) else piece


def line(*pieces: Span | str) -> Text:
    """Join plain and styled pieces into one line, with unprintable characters replaced by spaces."""
    return Text.assemble(*((printable(text), style) for text, style in map(as_span, pieces)))


def cut_middle(name: str, width: int) -> str:
    """Shorten a name or path to `width` cells. Rich cuts only the end, which is where names differ."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    room = max(0, width - len(ELLIPSIS))
    head_width = room // 3
    head = set_cell_size(name, head_width).rstrip()
    # set_cell_size keeps the start of a text, so the name is reversed to keep its end.
    tail = set_cell_size(name[::-1], room - head_width).rstrip()[::-1]
    return head + ELLIPSIS + tail
