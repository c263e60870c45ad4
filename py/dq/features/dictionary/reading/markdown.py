"""Reads a data dictionary in Markdown as if it were a workbook, with one sheet for each heading.

Each table row, each bullet that describes a column and each paragraph becomes a row of the sheet.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from dq.features.dictionary.reading.headers import field_for_label
from dq.features.dictionary.reading.markup import without_html
from dq.features.dictionary.records import Row, Sheet

# "`id` (int): The key", "**state** - How far it is". The groups are the name, the type and the description.
_COLUMN_BULLET = re.compile(
    r"(`[^`]+`|\*\*[^*]+\*\*|[\w.]+) ?(?:\(([^()]*(?:\([^()]*\))?)\))? ?(?::| [-\u2013\u2014] ) ?(.*)"
)
# A list of such bullets is read as a table with this header. Nested bullets give the values.
_BULLET_LIST_HEADER = ["column", "type", "description", "values"]
_COLUMNS_HEADING = re.compile(r"(?i)(columns|fields|schema|attributes|variables):?")
_OUTER_PIPE = re.compile(r"^\||(?<!\\)\|$")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
# The line break before a line such as "**Owner:** finance".
_BREAK_BEFORE_LABEL = re.compile(r"\n(?=\W{0,2}[\w ]{1,20}\W{0,2}:)")
_CODE_SPAN = re.compile(r"`[^`]*`")
_LINK = re.compile(r"\[([^\]\[]*)\]\([^()]*\)")
_ESCAPED_CHARACTER = re.compile(r"\\([|_*<>#$\[\]])")
_WHOLLY_CODE_OR_ITALIC = re.compile(r"^`([^`]*)`$|^\*([^*]+)\*$")


def read_markdown(text: str) -> list[Sheet]:
    """Return the sheets of a Markdown document. The place of each row is only its line number."""
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    lines = text.split("\n")
    tokens = MarkdownIt().enable("table").disable("inline").parse(text)
    has_tables = any(
        token.type == "table_open" or _is_html_table(token.type, token.content) for token in tokens
    )
    sheets = [Sheet(titles=[], rows=[])]
    # The headings that enclose the current token, by their tags "h1" to "h6".
    headings: dict[str, str] = {}
    # The nesting level of the list of columns that is being read, or 0 outside such a list.
    column_list_level = 0
    header_width = 0
    for previous, token in pairwise([Token("start", "", 0), *tokens]):
        line_number = str(token.map[0] + 1) if token.map else ""
        rows = sheets[-1].rows
        if token.type == "tr_open":
            line = lines[int(line_number) - 1]
            cells = _table_cells(line)
            role = "header" if previous.type == "thead_open" else ""
            if role:
                header_width = len(cells)
            elif len(cells) > header_width:
                # People forget to escape a pipe between backticks.
                cells = _table_cells(_CODE_SPAN.sub(lambda code: _UNESCAPED_PIPE.sub(r"\\|", code[0]), line))
            rows.append(Row(line_number, cells, role))
            column_list_level = 0
        elif _is_html_table(token.type, token.content):
            rows += _html_table_rows(token.content, int(line_number))
            column_list_level = 0
        elif previous.type == "heading_open":
            heading = without_html(_plain_text(token.content))
            # Keep only the headings of a higher level, as "h1" < "h2".
            headings = {tag: outer_heading for tag, outer_heading in headings.items() if tag < previous.tag}
            headings[previous.tag] = heading
            column_list_level = 0
            # A heading such as "Columns" starts no sheet, so that the prose above it stays with its table.
            if not _COLUMNS_HEADING.fullmatch(heading):
                sheets.append(Sheet(list(reversed(headings.values())), []))
        elif previous.type == "paragraph_open":
            paragraph = " ".join(token.content.replace(":**", "**:").split())
            bullet = _COLUMN_BULLET.fullmatch(paragraph) if previous.level > 1 else None
            if column_list_level and previous.level > column_list_level:
                # A bullet nested under a column is one of its values.
                value = _plain_text(bullet[1] if bullet else paragraph)
                rows.append(Row(line_number, ["", "", "", value]))
            elif bullet and _is_column_name(bullet[1], has_tables):
                if not column_list_level:
                    rows.append(Row(line_number, _BULLET_LIST_HEADER, "header"))
                rows.append(Row(line_number, [_plain_text(part or "") for part in bullet.groups()]))
                column_list_level = previous.level
            else:
                if not previous.level:
                    column_list_level = 0
                for part in _BREAK_BEFORE_LABEL.split(token.content):
                    rows.append(Row(line_number, [_plain_text(part).replace("\n", " ")], "prose"))
    return sheets


def _table_cells(line: str) -> list[str]:
    # The line may be inside a block quote.
    inside_pipes = _OUTER_PIPE.sub("", line.strip().lstrip("> "))
    return [_plain_text(cell) for cell in _UNESCAPED_PIPE.split(inside_pipes)]


def _is_html_table(token_type: str, content: str) -> bool:
    return token_type == "html_block" and "<tr" in content.lower()


def _html_table_rows(html: str, first_line_number: int) -> Iterator[Row]:
    from bs4 import BeautifulSoup

    for row in BeautifulSoup(html, "html.parser").find_all("tr"):
        cells = row.find_all(["th", "td"])
        # A blank line ends a block of HTML, so a block may hold only the later rows of a table.
        is_header = bool(row.find_parent("table") and not row.find_previous("tr")) or not row.find("td")
        texts = [_plain_text(" ".join(cell.decode_contents().split())) for cell in cells]
        yield Row(str(first_line_number + (row.sourceline or 1) - 1), texts, "header" if is_header else "")


def _is_column_name(bullet_name: str, document_has_tables: bool) -> bool:
    """Return whether the name that starts a bullet is a column's.

    A name in backticks always is. Any other name can be only if the document has no tables.
    """
    if bullet_name.startswith("`"):
        return True
    # "- Owner: finance" is about the whole table.
    is_table_label = bullet_name.strip("*").istitle() and field_for_label(bullet_name)
    return not is_table_label and not document_has_tables


def _plain_text(markdown: str) -> str:
    """Remove the Markdown. Backticks around a part of the text stay, because they mark values."""
    text = markdown.replace("**", "")
    text = _LINK.sub(r"\1", text)
    text = _ESCAPED_CHARACTER.sub(r"\1", text).strip()
    return _WHOLLY_CODE_OR_ITALIC.sub(r"\1\2", text)
