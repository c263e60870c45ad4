"""Business terms, and the constraints that each puts on its columns."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from dq.config.vocabulary import read_flag, read_keys
from dq.config.yaml_files import read_mapping
from dq.model.checks import CHECK_NAMES
from dq.model.documents import ColumnDocument
from dq.model.errors import DqError, nearest
from dq.model.words import shorten


class Term(Struct, frozen=True):
    name: str
    description: str
    personal: bool
    # The arguments of each check, by its name.
    constraints: dict[str, dict[str, Any]]


# By name in lower case.
Glossary = dict[str, Term]


def terms_of(column: ColumnDocument) -> list[str]:
    given = column.meta.get("term") or []
    return [" ".join(str(each).split()) for each in (given if isinstance(given, list) else [given])]


def load_glossary(project: Path, configured: str | None) -> Glossary:
    usual = filter(Path.exists, (project / "glossary.yml", project / "glossary.yaml"))
    path = project / configured if configured else next(usual, None)
    if path is None:
        return {}
    data = read_mapping(path, unique_keys=True)
    try:
        given = read_keys(data, ("version", "terms")).get("terms", [])
        glossary: Glossary = {}
        for name, body in _named(given, "terms", "name"):
            if name.lower() in glossary:
                raise DqError(f"the term '{name}' is given twice. Keep one.")
            glossary[name.lower()] = _term(name, body)
        return glossary
    except DqError as error:
        raise DqError(f"{path}: {error}") from None


def _named(given: object, where: str, key: str) -> list[tuple[str, object]]:
    """From a mapping by name, or from a list of names, of such mappings or of mappings that hold `key`."""
    found: list[tuple[object, object]] = []
    for each in given if isinstance(given, list) else [given]:
        if isinstance(each, str):
            found.append((each, None))
        elif not isinstance(each, dict):
            raise DqError(f"{where} holds {shorten(repr(each), 40)}. Give a list, each with its `{key}`.")
        elif isinstance(each.get(key), str | int):
            found.append((each[key], {name: value for name, value in each.items() if name != key}))
        else:
            found += each.items()
    return [(" ".join(str(name).split()), body) for name, body in found]


def _term(name: str, given: object) -> Term:
    where = f"the term '{name}'"
    body = read_keys(given, ("description", "personal", "constraints"), where)
    constraints: dict[str, dict[str, Any]] = {}
    for written, arguments in _named(body.get("constraints", []), f"`constraints` of {where}", "check"):
        check = written.lower().removeprefix("dq.")
        if check not in CHECK_NAMES:
            raise DqError(
                f"{where} has '{written}', which is no check. Did you mean '{nearest(check, CHECK_NAMES)}'?"
            )
        arguments = arguments.get("arguments", arguments) if isinstance(arguments, dict) else arguments
        if check in constraints or not isinstance(arguments, dict | None):
            raise DqError(f"{where} must have {check} once, with its arguments as `name: value` lines.")
        constraints[check] = arguments or {}
    personal = read_flag(body.get("personal", False), f"`personal` of {where}")
    return Term(name, str(body.get("description", "")).strip(), personal, constraints)
