"""Lays tables out as lines of text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from dq.output.margins import layout_console
from dq.output.safe_text import Span, as_span, cut_middle, line

if TYPE_CHECKING:
    from rich.table import Table

MIN_NAME_WIDTH = 8

TableRow = Sequence[Span | str]


def table_lines(table: "Table", width: int) -> list[Text]:
    """Render a rich table as lines, which a view can count and mix with its other lines."""
    console = layout_console()
    return [
        Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        for segments in console.render_lines(table, console.options.update_width(width), pad=False)
    ]


def long_table(headings: Sequence[str], rows: Sequence[TableRow], width: int, gap: int = 2) -> list[Text]:
    """Lay out a column of names, cut in the middle if room is short, and right-aligned columns of figures.

    `gap` is the number of spaces between columns. This is for tables that grow with the project. Rich's Table
    is 20 times slower, even with fixed widths: it takes a second for 2,000 rows.
    """
    span_rows = [[(heading, "dim") for heading in headings], *(list(map(as_span, row)) for row in rows)]
    name_width, *figure_widths = (
        max(cell_len(text) for text, _ in column) for column in zip(*span_rows, strict=True)
    )
    room_for_names = width - sum(figure_widths) - gap * len(figure_widths)
    name_width = max(MIN_NAME_WIDTH, min(name_width, room_for_names))

    lines = []
    for (name, name_style), *figures in span_rows:
        padded_name = set_cell_size(cut_middle(name, name_width), name_width)
        padded_figures = (
            (figure.rjust(gap + figure_width), style)
            for (figure, style), figure_width in zip(figures, figure_widths, strict=True)
        )
        lines.append(line((padded_name, name_style), *padded_figures))
    return lines
