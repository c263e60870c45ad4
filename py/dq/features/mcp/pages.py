"""Keeps answers small, since an assistant pays for every character that it reads."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from dq.features.mcp.tools import PagedCall
from dq.model.errors import DqError
from dq.model.words import shorten

MAX_PAGE_BYTES = 12_000
MAX_TEXT_LENGTH = 1000
MAX_NAMED = 5

_ADVICE_FOR_ASSISTANTS = {
    "--error-messages shows the database's message": "its message is withheld, as it can quote the data",
    "`dq score --show issues` gives the command for each issue": "`checks` lists them",
    "`dq rules library` lists": "`library` lists",
}

_Item = TypeVar("_Item")


def page_of(
    items: Sequence[_Item], call: PagedCall, describe: Callable[[_Item], Mapping[str, Any]]
) -> dict[str, Any]:
    """Describe the items that the call asks for, or as many of them as fit a page."""
    return fit_page([describe(item) for item in requested_items(items, call)], len(items), call)


def requested_items(items: Sequence[_Item], call: PagedCall) -> Sequence[_Item]:
    # An empty page would look as if nothing were wrong.
    if call.offset and call.offset >= len(items):
        raise DqError(f"`offset` is {call.offset}, but the total is {len(items)}. Start again from 0.")
    return items[call.offset : call.offset + call.limit]


def fit_page(descriptions: Sequence[Mapping[str, Any]], total: int, call: PagedCall) -> dict[str, Any]:
    """Return a page with the first description, and as many of the others as fit."""
    fitting: list[Mapping[str, Any]] = []
    size = 0
    for description in descriptions:
        size += len(encode_answer(description).encode())
        if fitting and size > MAX_PAGE_BYTES:
            break
        fitting.append(description)
    end = call.offset + len(fitting)
    return {"total": total, "next_offset": end if end < total else None, "items": fitting}


def first_few(values: Sequence[Any], count: int = MAX_NAMED) -> list[Any]:
    """Return the first values, followed by words such as "and 12 more" if there are others."""
    return [*values[:count], f"and {len(values) - count:,} more"] if len(values) > count else list(values)


def without_blanks(**fields: Any) -> dict[str, Any]:
    """Leave out the fields that are None, false or empty. A 0 stays."""
    return {
        name: value for name, value in fields.items() if value or (value == 0 and not isinstance(value, bool))
    }


def encode_answer(answer: Mapping[str, Any]) -> str:
    return msgspec.json.encode(_with_short_texts(msgspec.to_builtins(answer))).decode()


def _with_short_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_short_texts(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_short_texts, value))
    return shorten(for_assistant(value), MAX_TEXT_LENGTH) if isinstance(value, str) else value


def for_assistant(text: str) -> str:
    """Replace the advice in dq's messages that the server has no option or command for."""
    for advice, replacement in _ADVICE_FOR_ASSISTANTS.items():
        text = text.replace(advice, replacement)
    return text
