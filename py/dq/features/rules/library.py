"""Versioned templates for rules: dq's own, other dbt packages' and the project's."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from dq.config.paths import PROJECT_FILE
from dq.config.vocabulary import read_dimension
from dq.config.yaml_files import read_mapping
from dq.features.rules.checks import OTHER_NAMES, TYPES, Thresholds, read_thresholds
from dq.features.rules.source import Field, Source, as_word, yaml_files
from dq.model.catalogue import known_test_dimension
from dq.model.errors import DqError, nearest
from dq.model.records import Dimension

FOLDER = "rule_templates"
# The kinds of column that each word stands for; see macros/dialects/base.sql.
KINDS = {
    "text": ("text", "other", "parsed"),
    "number": ("exact", "numeric", "real", "double"),
    "date": ("date", "timestamp", "timestamptz"),
    "boolean": ("boolean",),
}
COLUMN_TYPES = (*KINDS, "any", "table")

_KEYS = ("name", "version", "description", "dimension", "column_types", "parameters", "checks", "thresholds")
_SQL_TYPES = {
    "text": "string|(var)?char.*",
    "number": "numeric|decimal.*|.*int(eger)?|float|double|real",
    "date": "timestamp.*|datetime",
    "boolean": "bool",
}


class Template(Struct, frozen=True):
    name: str
    version: int
    description: str
    # The package, or the project, that has it.
    origin: str
    dimension: Dimension | None
    column_types: list[str]
    parameters: list[str]
    checks: list[dict[str, Any]]
    thresholds: Thresholds

    @property
    def dimensions(self) -> list[Dimension]:
        tests = (("dq." + OTHER_NAMES.get(each["type"], each["type"]), each) for each in self.checks)
        found = (self.dimension or known_test_dimension(*each) for each in tests)
        return list(dict.fromkeys(filter(None, found)))

    def fits(self, kind: str) -> bool:
        return any(kind in KINDS.get(each, (kind,)) for each in self.column_types)


class Library:
    def __init__(self, project: Path) -> None:
        """Of two templates with one name and version, the project's wins, then a package's."""
        self._templates: dict[tuple[str, int], Template] = {}
        for origin, path in _files(project):
            source = Source(path, project)
            listed = source.mapping((), source.data, ("templates",)).get("templates", [])
            if not isinstance(listed, list):
                source.report(("templates",), "must be a list, each item starting with `- name:`.")
                listed = []
            for index, each in enumerate(listed):
                template = _read(source, ("templates", index), each, origin)
                earlier = self._templates.get((template.name, template.version))
                if earlier and earlier.origin == origin:
                    source.report(
                        ("templates", index, "version"), f"{template.name} has this version already."
                    )
                self._templates[template.name, template.version] = template
            if source.problems:
                raise DqError("\n".join(map(str, source.problems)))

    def find(self, name: str, version: str | None) -> Template:
        """The newest, unless a version is given."""
        found = {
            str(key[1]): each for key, each in sorted(self._templates.items()) if key[0] == as_word(name)
        }
        if not found:
            guess = nearest(as_word(name), {name for name, _ in self._templates})
            raise DqError(f"'{name}' is no template. Did you mean '{guess}'? `dq rules library` lists them.")
        if version is not None and version not in found:
            raise DqError(f"{name} has no version {version}. It has: {', '.join(found)}.")
        return found[version or list(found)[-1]]

    def search(
        self, words: Sequence[str], dimension: Dimension | None, column_type: str | None
    ) -> list[Template]:
        wanted = _column_type(column_type) if column_type else ""
        fitting = [wanted, "any"] if wanted in KINDS else [wanted]
        return [
            each
            for _, each in sorted(self._templates.items())
            if all(as_word(word) in as_word(f"{each.name} {each.description}") for word in words)
            and (dimension is None or dimension in each.dimensions)
            and (not wanted or any(map(fitting.__contains__, each.column_types)))
        ]


def _column_type(word: str) -> str:
    word = word.strip().lower()
    found = next((name for name, others in _SQL_TYPES.items() if re.fullmatch(others, word)), word)
    if found not in COLUMN_TYPES:
        raise DqError(f"'{word}' is no column type. Give one of: {', '.join(COLUMN_TYPES)}.")
    return found


def _files(project: Path) -> Iterator[tuple[str, Path]]:
    yield "built in", Path(__file__).with_name("library.yml")
    settings = read_mapping(project / PROJECT_FILE) if (project / PROJECT_FILE).is_file() else {}
    packages = project / str(settings.get("packages-install-path") or "dbt_packages")
    for folder in sorted(packages.glob(f"*/{FOLDER}")):
        yield from ((folder.parent.name, path) for path in yaml_files(folder))
    yield from (("this project", path) for path in yaml_files(project / FOLDER))


def _read(source: Source, field: Field, given: object, origin: str) -> Template:
    body = source.mapping(field, given, _KEYS)

    def listed(key: str, default: object) -> list[Any]:
        value = body.get(key, default)
        return value if isinstance(value, list) else [value]

    version = str(body.get("version", 1))
    if not re.fullmatch("[1-9][0-9]{0,5}", version):
        source.report((*field, "version"), f"is {version}. Give a whole number from 1.")
        version = "1"
    if not re.fullmatch(r"\w+", as_word(body.get("name", ""))):
        source.report((*field, "name"), "is missing, or has other characters than letters, digits and _.")
    checks = [
        source.mapping((*field, "checks", index), each)
        for index, each in enumerate(listed("checks", {}) or [{}])
    ]
    for index, check in enumerate(checks):
        written = check.get("type")
        check["type"] = source.choice(
            (*field, "checks", index, "type"), written and str(written).removeprefix("dq."), TYPES
        )
    return Template(
        name=as_word(body.get("name")),
        version=int(version),
        description=str(body.get("description", "")).strip(),
        origin=origin,
        dimension=source.read((*field, "dimension"), read_dimension, body["dimension"])
        if "dimension" in body
        else None,
        column_types=[
            source.choice((*field, "column_types"), each, COLUMN_TYPES) or ""
            for each in listed("column_types", "any")
        ],
        parameters=[str(each) for each in listed("parameters", [])],
        checks=checks,
        thresholds=read_thresholds(source, (*field, "thresholds"), body.get("thresholds")),
    )
