"""Reads a data dictionary in Markdown as if it were a workbook, with one sheet for each heading.

Each table row, each bullet that describes a column and each paragraph becomes a row of the sheet.
"""

import re
from itertools import pairwise

from dq.features.dictionary.reading.headers import field_for_label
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
_HTML_LINE_BREAK = re.compile(r"<br ?/?>")
_LINK = re.compile(r"\[([^\]\[]*)\]\([^()]*\)")
_ESCAPED_CHARACTER = re.compile(r"\\([|_*<>])")
_WHOLLY_CODE_OR_ITALIC = re.compile(r"^`([^`]*)`$|^\*([^*]+)\*$")


def read_markdown(text: str) -> list[Sheet]:
    """Return the sheets of a Markdown document. The place of each row is only its line number."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    tokens = MarkdownIt().enable("table").disable("inline").parse(text)
    has_tables = any(token.type == "table_open" for token in tokens)
    sheets = [Sheet(titles=[], rows=[])]
    # The headings that enclose the current token, by their tags "h1" to "h6".
    headings: dict[str, str] = {}
    # The nesting level of the list of columns that is being read, or 0 outside such a list.
    column_list_level = 0
    for previous, token in pairwise(tokens):
        line_number = str(token.map[0] + 1) if token.map else ""
        rows = sheets[-1].rows
        if token.type == "tr_open":
            role = "header" if previous.type == "thead_open" else ""
            rows.append(Row(line_number, _table_cells(lines[int(line_number) - 1]), role))
            column_list_level = 0
        elif previous.type == "heading_open":
            heading = _plain_text(token.content)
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
                for part in _BREAK_BEFORE_LABEL.split(token.content):
                    rows.append(Row(line_number, [_plain_text(part).replace("\n", " ")], "prose"))
    return sheets


def _table_cells(line: str) -> list[str]:
    # The line may be inside a block quote.
    inside_pipes = _OUTER_PIPE.sub("", line.strip().lstrip("> "))
    return [_plain_text(cell) for cell in _UNESCAPED_PIPE.split(inside_pipes)]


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
    """Remove the markup. Backticks around a part of the text stay, because they mark values."""
    text = _HTML_LINE_BREAK.sub("\n", markdown.replace("**", ""))
    text = _LINK.sub(r"\1", text)
    text = _ESCAPED_CHARACTER.sub(r"\1", text).strip()
    return _WHOLLY_CODE_OR_ITALIC.sub(r"\1\2", text)
