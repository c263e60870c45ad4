"""What a column's name suggests about it."""

import re
from functools import cache

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_LAYERS = ("stg", "dim", "fct", "fact", "int", "raw", "src", "base", "bronze", "silver", "gold")


@cache
def words(name: str) -> tuple[str, ...]:
    """orderId, ORDER_ID and "Order ID" all give (order, id)."""
    return tuple(word.lower() for word in _WORDS.findall(name))


def says(name: str, phrases: str) -> bool:
    """Whether it has one of the phrases, as whole words. A phrase's words are joined by _."""
    return re.search(f"(^|_)({'|'.join(phrases.split())})(_|$)", "_".join(words(name))) is not None


def is_identifier(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (
        parts[-1] in ("id", "key", "pk", "sk", "fk", "uuid", "guid") or parts[0] in ("id", "pk", "fk")
    )


def singular(word: str) -> str:
    return re.sub(r"(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<![su])s$", "", re.sub("ies$", "y", word))


def subject(name: str) -> tuple[str, ...]:
    """stg_shop__order_items is about (order, item)."""
    parts = words(name.rpartition("__")[2])
    while len(parts) > 1 and parts[0] in _LAYERS:
        parts = parts[1:]
    return (*parts[:-1], *map(singular, parts[-1:]))
