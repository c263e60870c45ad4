"""Joins a request with a condition in the heading before it, or in a fragment after it."""

import re
from collections.abc import Sequence

from dq.sentences.patterns import Parser
from dq.sentences.records import Table, Unread
from dq.sentences.requests.reader import read_request
from dq.sentences.tokens import Sentence, tokenize

_CONDITION = re.compile(r"(?i)(for|if|when|whenever|where|unless|except|only|among|once|until)\b")
# After a comma, "if" and its like have a main clause of their own.
_FRAGMENT = re.compile(
    r"(?i)(except|excluding|apart from|other than|but|and|or|otherwise|(only|not) (for|if|when|on|in))\b"
    r"|(for|if|when|where|unless|until|provided|as long as)\b[^,]*$"
    r"|(this|that|it)( rule)? (only |does not |doesn't )?(appl|hold)"
)
_DEMAND = re.compile(r"(?i)\b(must|should|shouldn't|can|cannot|needs?|ha(s|ve) to|requires?|then)\b")


def with_qualifiers(sentences: Sequence[Sentence], table: Table) -> list[Sentence]:
    """Return whole requests. Without its condition, a request would become a rule for too many rows."""
    requests: list[Sentence] = []
    heading, is_in_list = "", False
    for sentence in sentences:
        if sentence.text.endswith(":"):
            heading, is_in_list = _condition_in_heading(sentence, table), False
            # "Rules:" is only a title, but "The status is one of:" is a request that dq must answer.
            if not heading and _has_match("column", sentence, table):
                requests.append(sentence)
        elif requests and _is_fragment(sentence, table):
            requests[-1] = _joined(requests[-1].text, sentence.text)
        else:
            # A heading reaches to the end of its list.
            heading = "" if is_in_list and not sentence.is_bullet else heading
            is_in_list = sentence.is_bullet
            requests.append(_joined(heading, sentence.text) if heading else sentence)
    return requests


def _is_fragment(sentence: Sentence, table: Table) -> bool:
    if not _FRAGMENT.match(sentence.text) or _DEMAND.search(sentence.text):
        return False
    return isinstance(read_request(sentence, table), Unread)


def _condition_in_heading(heading: Sentence, table: Table) -> str:
    if _CONDITION.match(heading.text):
        return heading.text
    return f"For {heading.text}" if _has_match("state", heading, table) else ""


def _has_match(rule: str, sentence: Sentence, table: Table) -> bool:
    parser = Parser(sentence, table, None)
    return any(parser.match(rule, position) for position in range(len(sentence.tokens)))


def _joined(first: str, second: str) -> Sentence:
    text = f"{first.rstrip('.:,')}, {second}"
    return Sentence(text, tokenize(text))
