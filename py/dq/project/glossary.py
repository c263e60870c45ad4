"""Reads the glossary: business terms, and the constraints that a term puts on the columns that have it.

A term, such as "email address", is given to a column by `meta.term`. Its constraints are dq's generic tests,
which are called checks.
"""

from pathlib import Path
from typing import Any

from msgspec import Struct

from dq.config.vocabulary import read_flag, read_keys
from dq.config.yaml_files import read_mapping
from dq.model.checks import CHECK_NAMES
from dq.model.documents import ColumnDocument
from dq.model.errors import DqError, closest_match
from dq.model.words import shorten


class Term(Struct, frozen=True):
    name: str
    description: str
    # Whether its columns hold personal data.
    personal: bool
    # Each check's arguments, by the check's name.
    constraints: dict[str, dict[str, Any]]


# The keys are the terms' names in lower case.
Glossary = dict[str, Term]


def terms_of(column: ColumnDocument) -> list[str]:
    """Return the names in the column's `meta.term`, which may be one name or a list."""
    terms = column.meta.get("term") or []
    return [" ".join(str(term).split()) for term in (terms if isinstance(terms, list) else [terms])]


def load_glossary(project: Path, configured_file: str | None) -> Glossary:
    """Read the file that dq.yml names, else glossary.yml. Without either, the glossary is empty."""
    default_files = filter(Path.exists, (project / "glossary.yml", project / "glossary.yaml"))
    path = project / configured_file if configured_file else next(default_files, None)
    if path is None:
        return {}
    document = read_mapping(path, unique_keys=True)
    try:
        terms = read_keys(document, ("version", "terms")).get("terms", [])
        glossary: Glossary = {}
        for name, body in _names_and_bodies(terms, "terms", name_key="name"):
            if name.lower() in glossary:
                raise DqError(f"the term '{name}' is given twice. Keep one.")
            glossary[name.lower()] = _read_term(name, body)
        return glossary
    except DqError as error:
        raise DqError(f"{path}: {error}") from None


def _names_and_bodies(section: object, label: str, name_key: str) -> list[tuple[str, object]]:
    """Return (name, body) for each element of a YAML list. A lone element counts as a list of one.

    An element is `NAME`, `NAME: BODY`, or a body that has its name under `name_key`. `label` is for errors.
    """
    pairs: list[tuple[object, object]] = []
    for element in section if isinstance(section, list) else [section]:
        if isinstance(element, str):
            pairs.append((element, None))
        elif not isinstance(element, dict):
            raise DqError(
                f"{label} holds {shorten(repr(element), 40)}. Give a list, each with its `{name_key}`."
            )
        elif isinstance(element.get(name_key), str | int):
            pairs.append(
                (element[name_key], {key: value for key, value in element.items() if key != name_key})
            )
        else:
            pairs += element.items()
    return [(" ".join(str(name).split()), body) for name, body in pairs]


def _read_term(name: str, body: object) -> Term:
    label = f"the term '{name}'"
    fields = read_keys(body, ("description", "personal", "constraints"), label)
    listed_checks = _names_and_bodies(
        fields.get("constraints", []), f"`constraints` of {label}", name_key="check"
    )
    constraints: dict[str, dict[str, Any]] = {}
    for spelling, arguments in listed_checks:
        check = spelling.lower().removeprefix("dq.")
        if check not in CHECK_NAMES:
            guess = closest_match(check, CHECK_NAMES)
            raise DqError(f"{label} has '{spelling}', which is not a check. Did you mean '{guess}'?")
        if isinstance(arguments, dict):
            arguments = arguments.get("arguments", arguments)
        if check in constraints or not isinstance(arguments, dict | None):
            raise DqError(f"{label} must have {check} once, with its arguments as `name: value` lines.")
        constraints[check] = arguments or {}
    return Term(
        name=name,
        description=str(fields.get("description", "")).strip(),
        personal=read_flag(fields.get("personal", False), f"`personal` of {label}"),
        constraints=constraints,
    )
