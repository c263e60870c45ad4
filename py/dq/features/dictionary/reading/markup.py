"""Turns the HTML and the bullets in a dictionary's cell into plain text."""

import html
import re

# Only known tags are removed, because array<int> and <NA> are text.
_ATTRIBUTES = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?"""
_REPLACEMENT_BY_TAGS = {
    "li": "\n- ",
    "/?(?:br|p|div|ul|ol|hr)|/li": "\n",
    "/?(?:code|tt|kbd)": "`",
    "/?(?:a|b|i|u|em|strong|span|font|small|sub|sup|mark|nobr|wbr)": "",
}
_TAGS = [
    (re.compile(rf"(?i)<(?:{tags}){_ATTRIBUTES}>"), replacement)
    for tags, replacement in _REPLACEMENT_BY_TAGS.items()
]
_COMMENT = re.compile(r"<!--[^<>]*-->")
# Without its semicolon, the "&reg" of "?a=1&region=2" would be an entity.
_ENTITY = re.compile(r"&#?\w{1,30};")
_CODE_SPAN = re.compile(r"(`[^`\n]*`)")
_BULLET_MARKS = "\u2022\u25aa\u25cf\u25e6\u2023"
# The bullets of word processors start an item anywhere. The other marks do so only at the start of a line.
_BULLET = re.compile(rf"(?<!\S)[{_BULLET_MARKS}] *|(?<=\n) *[*\u00b7] +")
_SIGN_OF_PASTED_TEXT = re.compile(f"(?i)<(br|li|p){_ATTRIBUTES}>|{_ENTITY.pattern}|[{_BULLET_MARKS}]")


def without_pasted_html(text: str) -> str:
    """Return a spreadsheet's cell as plain text. With no line break, list or entity, its tags are meant."""
    return without_html(text) if _SIGN_OF_PASTED_TEXT.search(text) else text


def without_html(text: str) -> str:
    """Return the text with a line for each <br>, and a line that starts with "- " for each bullet."""
    # Text in backticks is literal. It is at the odd indexes.
    parts = _CODE_SPAN.split(text)
    parts[::2] = map(_replace_html, parts[::2])
    plain_text = _BULLET.sub("\n- ", "".join(parts))
    if plain_text == text:
        return text
    return "\n".join(filter(None, (" ".join(line.split()) for line in plain_text.split("\n"))))


def _replace_html(text: str) -> str:
    if "<" in text:
        text = _COMMENT.sub("", text)
        for tag, replacement in _TAGS:
            text = tag.sub(replacement, text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
