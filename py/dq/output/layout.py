"""Lines for a terminal. Users' text is only ever a span's text, never markup."""

from collections.abc import Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.text import Text

from dq.model.words import printable

# Text, and a rich style.
Span = tuple[str, str]
BLANK = Text()


def line(*spans: Span | str) -> Text:
    return Text.assemble(*((printable(text), style) for text, style in map(_span, spans)))


def _span(span: Span | str) -> Span:
    return (span, "") if isinstance(span, str) else span


def fit(text: str, width: int) -> str:
    """Cuts from the middle: names and paths differ at their ends."""
    text = printable(text)
    if cell_len(text) <= width:
        return text
    head = max(0, (width - 3) // 3)
    tail = max(0, width - 3 - head)
    return set_cell_size(text, head).rstrip() + "..." + set_cell_size(text[::-1], tail).rstrip()[::-1]


def clip(text: Text, width: int) -> Text:
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width - 3, overflow="crop")
        text.append("...")
    return text


def spread(left: Text, right: str, width: int) -> Text:
    """`right` at the right margin, if there is room."""
    space = width - left.cell_len - cell_len(right)
    return Text.assemble(left, " " * space, line((right, "dim"))) if space >= 2 else clip(left, width)


def paragraph(text: str, width: int, indent: int = 0, style: str = "") -> list[Text]:
    room = width - indent
    rows = [""]
    for word in printable(text).split():
        for piece in chop_cells(word, room) if cell_len(word) > room else [word]:
            if rows[-1] and cell_len(rows[-1]) + 1 + cell_len(piece) > room:
                rows.append(piece)
            else:
                rows[-1] = f"{rows[-1]} {piece}".lstrip()
    return [line(" " * indent, (row, style)) for row in rows]


def table(
    header: Sequence[str], rows: Sequence[Sequence[Span | str]], width: int, gap: int = 2
) -> list[Text]:
    """A first column of names, which gives way when room is short, and columns of figures."""
    cells = [[(title, "dim") for title in header], *([_span(cell) for cell in row] for row in rows)]
    widths = [max(cell_len(row[index][0]) for row in cells) for index in range(len(header))]
    widths[0] = max(8, min(widths[0], width - sum(widths[1:]) - gap * len(widths[1:])))
    return [
        line(
            (set_cell_size(fit(row[0][0], widths[0]), widths[0]), row[0][1]),
            *(
                (text.rjust(size + gap), style)
                for (text, style), size in zip(row[1:], widths[1:], strict=True)
            ),
        )
        for row in cells
    ]
