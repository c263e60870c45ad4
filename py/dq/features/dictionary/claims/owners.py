"""Reads the owners that an entry of a data dictionary names, and compares owners' names."""

import re
from typing import NamedTuple

from dq.features.dictionary.claims.text import Excerpt, sentences, whole_field
from dq.features.dictionary.records import Entry
from dq.model import names

# "Owner: finance", "Maintained by the ops team."
_OWNED_BY = re.compile(
    r"(?i:\b(?:owner:|steward:)|(?:^|[,;(] ?|\bis )(?:owned|maintained) by) (?:the )?([^,;:()]+?)"
    r"(?:\.?$|[,;()])"
)
_OTHER_SUBJECT = re.compile(r"(?i)\b(unlike|whereas|whether|if|when)\b")
_NOBODY = re.compile(r"(?i)tb[adc]|todo|unknown|nobody|unassigned|n/?a|none|\W*")
_EMAIL_DOMAIN = re.compile(r"(?<=\w)@[\w.-]+")
_OWNER_SEPARATOR = re.compile(r"[,;/&]| and ")
_GENERIC_WORDS = {"the", "team", "squad", "group", "dept", "department"}


class OwnerClaim(NamedTuple):
    excerpt: Excerpt
    name: str

    @property
    def is_from_owner_field(self) -> bool:
        return self.excerpt.field == "owner"


def owner_claims(entry: Entry) -> list[OwnerClaim]:
    """Return the owner in the entry's field and then those in its prose, without placeholders like TBD."""
    claims = [OwnerClaim(whole_field(entry, "owner"), entry.get("owner"))]
    for sentence in sentences(entry):
        match = _OWNED_BY.search(sentence.text)
        if match and not _OTHER_SUBJECT.search(sentence.text[: match.start()]):
            claims.append(OwnerClaim(sentence, match[1]))
    return [claim for claim in claims if not _NOBODY.fullmatch(claim.name)]


def separate_owners(entry: Entry) -> list[str]:
    """Return each name in the entry's field or, if that has none, in the first sentence that names owners."""
    claims = owner_claims(entry)
    owners = map(str.strip, re.split("[,;]", claims[0].name)) if claims else ()
    return [owner for owner in dict.fromkeys(owners) if not _NOBODY.fullmatch(owner)]


def is_same_owner(first: str, second: str) -> bool:
    """Return whether two texts have an owner in common, as "Finance team" and finance@example.com do."""
    return any(
        # All the words of one name must be in the other.
        first_words <= second_words or second_words <= first_words
        for first_words in _words_of_each_owner(first)
        for second_words in _words_of_each_owner(second)
    )


def _words_of_each_owner(text: str) -> list[set[str]]:
    owners = _OWNER_SEPARATOR.split(_EMAIL_DOMAIN.sub("", text))
    word_sets = (set(names.split_words(owner)) - _GENERIC_WORDS for owner in owners)
    return [words for words in word_sets if words]
