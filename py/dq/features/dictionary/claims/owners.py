"""Owners."""

import re

from dq.features.dictionary.claims.text import Said, is_of_another, sentences
from dq.features.dictionary.records import Entry
from dq.model import names

_OWNED = re.compile(
    r"(?i:\b(?:owner:|steward:)|(?:^|[,;(] ?|\bis )(?:owned|maintained) by) (?:the )?([^,;:()]+?)"
    r"(?:\.?$|[,;()])"
)
_NOBODY = re.compile(r"(?i)tb[adc]|todo|unknown|nobody|unassigned|n/?a|none|\W*")


def owners(entry: Entry) -> list[tuple[Said, str]]:
    found = [(Said("owner", entry.get("owner")), entry.get("owner"))]
    found += (
        (said, each[1])
        for said in sentences(entry)
        if (each := _OWNED.search(said.text)) and not is_of_another(said.text[: each.start()], None)
    )
    return [(said, name) for said, name in found if not _NOBODY.fullmatch(name)]


def is_same_owner(one: str, other: str) -> bool:
    """ "Finance team" is finance@example.com. One of several owners is enough."""

    def each_of(text: str) -> list[set[str]]:
        parts = re.split(r"[,;/&]| and ", re.sub(r"(?<=\w)@[\w.-]+", "", text))
        return [
            words
            for each in parts
            if (words := set(names.words(each)) - {"the", "team", "squad", "group", "dept", "department"})
        ]

    return any(first <= second or second <= first for first in each_of(one) for second in each_of(other))
