"""Cuts prose about a personal column short, since its examples may be real values."""

import re

_START_OF_VALUES = re.compile(
    r"""(?i)["`(:=]|(?<!\w)'|\S*[\d@]|(?-i:(?<= )[A-Z])|\b(e\.g\.|such as|like|example|one of|either)"""
)


def without_examples(text: str) -> str:
    """Return the words before anything that may be a value, and "..." in place of the rest."""
    values = _START_OF_VALUES.search(text)
    return text[: values.start()] + "..." if values else text
