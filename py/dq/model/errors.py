"""The one error that users see."""

from collections.abc import Iterable


class DqError(Exception):
    """Bad usage or input. The message names the thing, the value received and the fix."""


class NoResults(DqError):
    """The artifacts are sound, but are not those of a run of tests."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)), None)
