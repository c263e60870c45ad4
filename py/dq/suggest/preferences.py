"""The `suggest` section of dq.yml."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from msgspec import Struct

from dq.catalogue import DQ_CHECKS
from dq.errors import DqError, nearest
from dq.vocabulary import read_keys

Origin = Literal["term", "relationship", "profile"]
# Where two suggest the same type of check for a column, the earlier one wins.
ORIGINS: tuple[Origin, ...] = get_args(Origin)


class Preferences(Struct, frozen=True):
    origins: tuple[str, ...] = ORIGINS
    types: tuple[str, ...] = DQ_CHECKS
    rejected: tuple[str, ...] = ()


def is_named(handle: str, patterns: Iterable[str]) -> bool:
    """A pattern is a handle, or the place before its colon, or its asset. Only * is special."""
    return any(
        re.fullmatch(
            ".*".join(map(re.escape, each.replace(":dq.", ":").split("*"))) + "([.:].*)?", handle, re.I | re.S
        )
        for each in patterns
    )


def read_preferences(section: object) -> Preferences:
    given = read_keys(section, Preferences.__struct_fields__, "suggest")
    return Preferences(
        _words(given.get("origins", list(ORIGINS)), "origins", ORIGINS),
        _words(given.get("types", list(DQ_CHECKS)), "types", DQ_CHECKS),
        tuple(_listed(given.get("rejected", []), "rejected")),
    )


def _listed(given: object, key: str) -> list[str]:
    items = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) for each in items):
        raise DqError(f"suggest.{key} must be a list of names. A name has no space after its colon.")
    return [each.strip() for each in items]


def _words(given: object, key: str, choices: Sequence[str]) -> tuple[str, ...]:
    found = [
        each.removeprefix("dq.") for each in " ".join(_listed(given, key)).lower().replace(",", " ").split()
    ]
    for word in found:
        if word not in choices:
            raise DqError(
                f"suggest.{key} holds '{word}'. Did you mean '{nearest(word, choices)}'? "
                f"Use {', '.join(choices)}."
            )
    return tuple(found)
