"""Markdown as sheets: one for each heading, with its tables, its lists of columns and its prose."""

import re
from itertools import pairwise

from dq.features.dictionary.reading.headers import field_of
from dq.features.dictionary.records import Row, Sheet

_BULLET = re.compile(
    r"(`[^`]+`|\*\*[^*]+\*\*|[\w.]+) ?(?:\(([^()]*(?:\([^()]*\))?)\))? ?(?::| [-\u2013\u2014] ) ?(.*)"
)
_OF_A_LIST = ["column", "type", "description", "values"]


def read_markdown(text: str) -> list[Sheet]:
    from markdown_it import MarkdownIt

    lines, tokens = text.split("\n"), MarkdownIt().enable("table").disable("inline").parse(text)
    has_tables = any(token.type == "table_open" for token in tokens)
    headings: dict[str, str] = {}
    sheets, list_level = [Sheet([], [])], 0
    for before, token in pairwise(tokens):
        line, rows = str(token.map[0] + 1) if token.map else "", sheets[-1].rows
        if token.type == "tr_open":
            inner = re.sub(r"^\||(?<!\\)\|$", "", lines[int(line) - 1].strip().lstrip("> "))
            cells = [_plain(each) for each in re.split(r"(?<!\\)\|", inner)]
            rows.append(Row(line, cells, "header" if before.type == "thead_open" else ""))
            list_level = 0
        elif before.type == "heading_open":
            headings = {level: each for level, each in headings.items() if level < before.tag}
            headings[before.tag], list_level = _plain(token.content), 0
            # What stands under "orders" is about the table under "orders", then "Columns".
            if not re.fullmatch(r"(?i)(columns|fields|schema|attributes|variables):?", headings[before.tag]):
                sheets.append(Sheet(list(headings.values())[::-1], []))
        elif before.type == "paragraph_open":
            flat = " ".join(token.content.replace(":**", "**:").split())
            item = _BULLET.fullmatch(flat) if before.level > 1 else None
            is_code = flat.startswith("`")
            # "- Owner: finance" is about the table.
            is_label = item and not is_code and item[1].strip("*").istitle() and field_of(item[1])
            if list_level and before.level > list_level:
                rows.append(Row(line, ["", "", "", _plain(item[1] if item else flat)]))
            elif item and not is_label and (is_code or not has_tables):
                rows += [] if list_level else [Row(line, _OF_A_LIST, "header")]
                rows.append(Row(line, [_plain(each or "") for each in item.groups()]))
                list_level = before.level
            else:
                parts = re.split(r"\n(?=\W{0,2}[\w ]{1,20}\W{0,2}:)", token.content)
                rows += (Row(line, [_plain(each).replace("\n", " ")], "prose") for each in parts)
    return sheets


def _plain(markdown: str) -> str:
    """Backticks inside a cell stay, as they mark values."""
    text = re.sub(r"\[([^\]\[]*)\]\([^()]*\)", r"\1", re.sub(r"<br ?/?>", "\n", markdown.replace("**", "")))
    return re.sub(r"^`([^`]*)`$|^\*([^*]+)\*$", r"\1\2", re.sub(r"\\([|_*<>])", r"\1", text).strip())
