"""Guessing what a column or a table holds from its name."""

import re
from functools import cache

# dbt writes an ephemeral model into the queries that read it, as a CTE with this prefix.
EPHEMERAL_PREFIX = "__dbt__cte__"

# A word is an acronym, other letters with at most one leading capital, or a number.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_LAYER_PREFIXES = ("stg", "dim", "fct", "fact", "int", "raw", "src", "base", "bronze", "silver", "gold")


@cache
def split_words(name: str) -> tuple[str, ...]:
    """Split a name into words in lower case: orderId, ORDER_ID and "Order ID" all give (order, id)."""
    return tuple(word.lower() for word in _WORD.findall(name))


def contains_any_phrase(name: str, phrases: str) -> bool:
    """Return whether the name contains one of the phrases, as whole words.

    Spaces separate the phrases, and underscores join the words of one phrase, as in "email first_name".
    """
    snake_case_name = "_".join(split_words(name))
    any_phrase = "|".join(phrases.split())
    return re.search(f"(^|_)({any_phrase})(_|$)", snake_case_name) is not None


def is_identifier(name: str) -> bool:
    """Return whether a column's name suggests an id or a key."""
    name_words = split_words(name)
    return bool(name_words) and (
        name_words[-1] in ("id", "key", "pk", "sk", "fk", "uuid", "guid")
        or name_words[0] in ("id", "pk", "fk")
    )


def singular(word: str) -> str:
    """Return the singular of an English noun with a regular plural."""
    word = re.sub("ies$", "y", word)
    # "batches" and "boxes" lose "es", and "orders" loses "s". "address" and "status" stay whole.
    return re.sub(r"(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<![su])s$", "", word)


@cache
def singular_words(name: str) -> tuple[str, ...]:
    return tuple(map(singular, split_words(name)))


@cache
def row_subject(name: str) -> tuple[str, ...]:
    """Return the words for what one row of a table is: stg_shop__order_items gives (order, item)."""
    name_words = split_words(name.rpartition("__")[2])
    while len(name_words) > 1 and name_words[0] in _LAYER_PREFIXES:
        name_words = name_words[1:]
    return (*name_words[:-1], singular(name_words[-1])) if name_words else ()


# This is a list for contains_any_phrase.
UNIT_WORDS = """
    usd eur gbp jpy chf cad aud cny inr dollars? euros? pounds? cents? pence yen currency
    percent(age)? pct fraction ratio proportion share probability bps points? score index
    rank count units items stars?
    ms s sec secs (milli|micro)?seconds? mins? minutes? h hrs? hours? days? weeks? months? years?
    mm cm m km (milli|centi|kilo)?met(re|er)s? inch(es)? f(ee|oo)?t miles?
    mg g kg (milli|kilo)?grams? kilos? lbs? oz ton(ne)?s?
    ml lit(re|er)s? bytes? [kmgt]i?b degrees? celsius fahrenheit kelvin mph kph kwh? watts? knots?
"""


def is_unit(word: str) -> bool:
    return contains_any_phrase(word, UNIT_WORDS)
