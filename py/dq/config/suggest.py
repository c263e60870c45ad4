"""The `suggest` section of dq.yml."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from dq.config.vocabulary import read_keys
from dq.model.checks import CHECK_NAMES
from dq.model.errors import DqError, nearest

Origin = Literal["term", "relationship", "profile"]
# Where two suggest the same type of check for a column, the earlier one wins.
ORIGINS: tuple[Origin, ...] = get_args(Origin)


class SuggestPreferences(Struct, frozen=True):
    origins: tuple[str, ...] = ORIGINS
    types: tuple[str, ...] = CHECK_NAMES
    rejected: tuple[str, ...] = ()


def read_preferences(section: object) -> SuggestPreferences:
    given = read_keys(section, SuggestPreferences.__struct_fields__, "suggest")
    return SuggestPreferences(
        _words(given.get("origins", list(ORIGINS)), "origins", ORIGINS),
        _words(given.get("types", list(CHECK_NAMES)), "types", CHECK_NAMES),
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
