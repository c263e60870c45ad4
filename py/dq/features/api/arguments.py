"""Validates the arguments of the API, as click does for the options of the commands."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path

from dq.features.history.days import MAX_DAYS
from dq.model.errors import DqError
from dq.model.words import shorten

PathArgument = str | os.PathLike[str]


def _argument_error(name: str, received: object, fix: str) -> DqError:
    return DqError(f"{name} is {shorten(repr(received), 80)}. {fix}")


def read_path(path: PathArgument | None, name: str, variables: Sequence[str] = ()) -> Path | None:
    """Return the path, else the value of the first of these environment variables that is set, else None."""
    if path is None:
        return next((Path(text) for text in map(os.environ.get, variables) if text), None)
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise _argument_error(name, path, "Give a path, as a string or a Path.")
    try:
        # On the command line the shell expands `~`, but here nothing has.
        return Path(text).expanduser()
    except RuntimeError:
        raise _argument_error(name, path, "That home folder is unknown, so give the whole path.") from None


def read_strings(strings: str | Iterable[str] | None, name: str) -> tuple[str, ...]:
    """Take one string or several, as an option that can be repeated does."""
    if strings is None:
        return ()
    if isinstance(strings, str):
        return (strings,)
    if isinstance(strings, Iterable) and not isinstance(strings, Mapping):
        listed = tuple(strings)
        if all(isinstance(string, str) for string in listed):
            return listed
    raise _argument_error(name, strings, "Give a string, or a list of strings.")


def read_string(string: str | None, name: str) -> str | None:
    if string is not None and not isinstance(string, str):
        raise _argument_error(name, string, "Give one name, as a string.")
    return string


def read_switch(switch: bool, name: str) -> bool:
    """Refuse text, such as the "False" of a rendered template, which Python would take as true."""
    if switch not in (True, False):
        raise _argument_error(name, switch, "Give True or False.")
    return bool(switch)


def read_choice(choice: str | None, name: str, choices: Sequence[str]) -> str | None:
    if choice is not None and choice not in choices:
        raise _argument_error(name, choice, f"Use one of {', '.join(choices)}.")
    return choice


def read_days(days: int) -> int:
    if isinstance(days, bool) or not isinstance(days, Integral) or not 1 <= int(days) <= MAX_DAYS:
        raise _argument_error("days", days, f"Give a whole number from 1 to {MAX_DAYS}.")
    return int(days)


def read_min_scores(min_score: float | Mapping[str, float] | None) -> list[tuple[str, float]]:
    """Return (name, minimum score) pairs. A bare number is for the whole project, and gets the name ""."""
    if min_score is None:
        return []
    if isinstance(min_score, Mapping):
        return [(str(name), minimum) for name, minimum in min_score.items()]
    return [("", min_score)]
