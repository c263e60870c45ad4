"""The `suggest` section of dq.yml, which limits the checks that `dq suggest` proposes."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from dq.config.vocabulary import read_keys
from dq.model.checks import CHECK_NAMES
from dq.model.errors import DqError, closest_match

# What a suggestion is derived from: a glossary term, a relationship between tables, a description in the
# project's YAML, or a profile of the data.
Origin = Literal["term", "relationship", "description", "profile"]
# Where two origins suggest the same type of check for a column, the earlier one wins.
ORIGINS: tuple[Origin, ...] = get_args(Origin)


class SuggestPreferences(Struct, frozen=True):
    origins: tuple[str, ...] = ORIGINS
    # The types of check that may be suggested.
    types: tuple[str, ...] = CHECK_NAMES
    # Patterns of the suggestions that the user does not want to see again.
    rejected: tuple[str, ...] = ()


def read_preferences(section: object) -> SuggestPreferences:
    settings = read_keys(section, SuggestPreferences.__struct_fields__, "suggest")
    return SuggestPreferences(
        origins=_read_choices(settings.get("origins", list(ORIGINS)), "origins", ORIGINS),
        types=_read_choices(settings.get("types", list(CHECK_NAMES)), "types", CHECK_NAMES),
        rejected=_read_names(settings.get("rejected", []), "rejected"),
    )


def _read_names(value: object, key: str) -> tuple[str, ...]:
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        # YAML reads `- orders.id: range` as a mapping.
        raise DqError(f"suggest.{key} must be a list of names. A name has no space after its colon.")
    return tuple(name.strip() for name in names)


def _read_choices(value: object, key: str, choices: Sequence[str]) -> tuple[str, ...]:
    """Read a list of words, or a text with commas or spaces between them. Case and a `dq.` are ignored."""
    text = " ".join(_read_names(value, key)).lower().replace(",", " ")
    words = tuple(word.removeprefix("dq.") for word in text.split())
    for word in words:
        if word not in choices:
            raise DqError(
                f"suggest.{key} holds '{word}'. Did you mean '{closest_match(word, choices)}'? "
                f"Use {', '.join(choices)}."
            )
    return words
