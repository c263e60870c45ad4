"""The errors that dq shows to users, and help with wording them."""

from collections.abc import Iterable


class DqError(Exception):
    """Bad usage or input. The message names the thing, the value received and the fix."""


class NoResults(DqError):
    """dbt's artifacts are valid, but come from a command that ran no tests."""


def closest_match(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    """Return the choice most like `word`, or None if no similarity reaches `cutoff` (from 0 to 1)."""
    import difflib

    matches = difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)
    return matches[0] if matches else None
