"""Makes users' text safe to put in a message to any service.

A webhook may pass a message on to a chat, so no escape can be relied on to arrive. The few characters that
make a mention, a tag, a link or emphasis are swapped for others that look like them.
"""

import re

from dq.model import words

MAX_LINE_LENGTH = 240

_LOOK_ALIKES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        # Tags and Slack's <!channel>. A comparison, such as "a <= 5", stays as it is.
        (r"<(?![\s=\d>])", "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}"),
        (r"(?<![\s<])>(?![=\d])", "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"),
        # Mentions. An email address stays as it is.
        (r"(?<![a-z0-9])@|@(?=everyone|here|channel|all\b|room\b)", "\N{FULLWIDTH COMMERCIAL AT}"),
        (r"\*", "\N{ASTERISK OPERATOR}"),
        (r"~", "\N{TILDE OPERATOR}"),
        (r"`", "'"),
        # A space breaks a Markdown link, an HTML entity and the {{DATE()}} of Teams.
        (r"(?<=\])(?=\()|(?<=&)(?=#?\w+;)|(?<=\{)(?=\{)", " "),
        # Half of a surrogate pair cannot be encoded.
        ("[\ud800-\udfff]", "?"),
    )
]


def inert(text: str) -> str:
    """Return the text as one short line that no service reads as markup."""
    text = words.shorten(words.printable(text), MAX_LINE_LENGTH)
    for pattern, replacement in _LOOK_ALIKES:
        text = pattern.sub(replacement, text)
    return text


def is_inert(text: str) -> bool:
    return inert(text) == text
