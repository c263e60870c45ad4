"""Writes text for dbt's docs site, which treats one description in three ways.

A table's page renders it as Markdown, a search result takes it as HTML, and the list of a source's tables
prints it as it is. An escape for one of these would show in the others, so a table's notes have no markup.
"""

import re
from urllib.parse import quote

from dq.model import words
from dq.model.records import Asset

MAX_NOTE_LENGTH = 500
MAX_LABEL_LENGTH = 80

_WORD_JOINER = "\u2060"
# The invisible word joiner after one of these keeps it from starting a tag, an entity, a link or an escape.
_OPENERS = re.compile(r"[<&\\~@]|\](?=\s*[(\[])|:(?=//)|(?i:www)(?=\.)|(?<![A-Za-z0-9])_(?=_)")
# Nothing invisible stops emphasis or code, so their marks give way to characters that look like them.
_LOOKALIKES = str.maketrans({"*": "\N{ASTERISK OPERATOR}", "`": "'"})
# Underscores within a name, as in stg_shop__orders, mean nothing to Markdown and stay as they are.
_CLOSING_UNDERSCORE = re.compile(r"_(?!_*[A-Za-z0-9])")
_BRACKETS_TO_PARENTHESES = str.maketrans("[]", "()")


def plain(text: str, length: int = MAX_NOTE_LENGTH) -> str:
    """Return the text on one line, cut to `length`, so that it reads the same as Markdown, HTML and text."""
    text = words.printable(words.shorten(text, length)).translate(_LOOKALIKES)
    text = _CLOSING_UNDERSCORE.sub("\N{MODIFIER LETTER LOW MACRON}", text)
    return _OPENERS.sub(rf"\g<0>{_WORD_JOINER}", text)


def link(label: str, address: str) -> str:
    """Return a Markdown link to a page of the site, such as "overview/shop"."""
    # The site's links are too pale to read, and not underlined. As bold code, the label is dark and stands
    # out from its sentence, and the arrow keeps the colour of a link.
    label = plain(label.translate(_BRACKETS_TO_PARENTHESES), MAX_LABEL_LENGTH)
    return f"**[`{label}`\N{RIGHTWARDS ARROW}](#!/{quote(address)})**"


def asset_link(asset: Asset) -> str:
    return link(asset.label, f"{asset.kind}/{asset.id}")
