"""The versioned templates that rules can use: dq's own, those of other dbt packages and the project's."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from dq.config.paths import PROJECT_FILE
from dq.config.yaml_files import read_mapping
from dq.features.rules.schema import COLUMN_TYPES, DATAZONE_CHECKS, TEMPLATE_FILE, RuleThresholds
from dq.features.rules.shapes import normalize_word
from dq.features.rules.source import SourceFile, find_yaml_files
from dq.model.catalogue import known_test_dimension
from dq.model.errors import DqError, closest_match
from dq.model.records import Dimension

_TEMPLATES_FOLDER = "rule_templates"
# The kinds of column, as macros/dialects/base.sql names them, that each of a template's types covers.
KINDS_BY_COLUMN_TYPE = {
    "text": ("text", "other", "parsed"),
    "number": ("exact", "numeric", "real", "double"),
    "date": ("date", "timestamp", "timestamptz"),
    "boolean": ("boolean",),
}
# A search of the library may name a SQL type, which stands for one of these column types.
_SQL_TYPE_PATTERNS = {
    "text": "string|(var)?char.*",
    "number": "numeric|decimal.*|.*int(eger)?|float|double|real",
    "date": "timestamp.*|datetime",
    "boolean": "bool",
}


class Template(Struct, frozen=True):
    """Reusable checks. A rule names the template, and its `binding` gives the column and the parameters."""

    name: str
    version: int
    description: str
    # "built in", "this project", or the name of the package that has it.
    origin: str
    dimension: Dimension | None
    column_types: list[str]
    parameters: list[str]
    checks: list[dict[str, Any]]
    thresholds: RuleThresholds

    @property
    def dimensions(self) -> list[Dimension]:
        """The template's own dimension, or else those of its checks."""
        if self.dimension:
            return [self.dimension]
        dimensions = (
            known_test_dimension("dq." + DATAZONE_CHECKS.get(check["type"], check["type"]), check)
            for check in self.checks
        )
        return list(dict.fromkeys(filter(None, dimensions)))

    def fits(self, column_kind: str) -> bool:
        """Return whether the template suits this kind of column. "any" and "table" suit every kind."""
        return any(
            column_type not in KINDS_BY_COLUMN_TYPE or column_kind in KINDS_BY_COLUMN_TYPE[column_type]
            for column_type in self.column_types
        )


class Library:
    """All the templates that a project can use.

    Of two with the same name and version, the project's wins, then a package's, then dq's.
    """

    def __init__(self, project: Path) -> None:
        templates: dict[tuple[str, int], Template] = {}
        for origin, path in _template_files(project):
            source = SourceFile(path, project)
            file_values = TEMPLATE_FILE.read(source, (), source.values)
            for index, values in enumerate(file_values.get("templates", [])):
                template = _build_template(values, origin)
                if not template.checks:
                    source.report(("templates", index, "checks"), "is empty. Give at least one check.")
                earlier = templates.get((template.name, template.version))
                if earlier and earlier.origin == origin and template.name:
                    source.report(
                        ("templates", index, "version"), f"{template.name} has this version already."
                    )
                templates[template.name, template.version] = template
            if source.problems:
                raise DqError("\n".join(map(str, source.problems)))
        # Sorted by name, then by version.
        self._templates = [templates[key] for key in sorted(templates)]

    def find(self, name: str, version: str | None) -> Template:
        """Return that version of a template, or its newest if the version is None."""
        normalized_name = normalize_word(name)
        by_version = {
            str(template.version): template
            for template in self._templates
            if template.name == normalized_name
        }
        if not by_version:
            guess = closest_match(normalized_name, {template.name for template in self._templates})
            raise DqError(
                f"'{name}' is not a template. Did you mean '{guess}'? `dq rules library` lists them."
            )
        if version is not None and version not in by_version:
            raise DqError(f"{name} has no version {version}. It has: {', '.join(by_version)}.")
        return by_version[version or list(by_version)[-1]]

    def search(
        self, words: Sequence[str], dimension: Dimension | None, column_type: str | None
    ) -> list[Template]:
        """Return the templates that have all the words in their name or description, and fit the filters."""
        fitting_types = _fitting_column_types(column_type) if column_type else None
        return [
            template
            for template in self._templates
            if all(
                normalize_word(word) in normalize_word(f"{template.name} {template.description}")
                for word in words
            )
            and (dimension is None or dimension in template.dimensions)
            and (fitting_types is None or not fitting_types.isdisjoint(template.column_types))
        ]


def _fitting_column_types(word: str) -> set[str]:
    """Return the values of a template's `column_types` that suit a search for this type."""
    word = word.strip().lower()
    column_type = next(
        (name for name, pattern in _SQL_TYPE_PATTERNS.items() if re.fullmatch(pattern, word)), word
    )
    if column_type not in COLUMN_TYPES:
        raise DqError(f"'{word}' is not a column type. Give one of: {', '.join(COLUMN_TYPES)}.")
    return {"table"} if column_type == "table" else {column_type, "any"}


def _template_files(project: Path) -> Iterator[tuple[str, Path]]:
    """Yield (origin, path) for each file of templates. A later file overrides an earlier one."""
    yield "built in", Path(__file__).with_name("library.yml")
    settings = read_mapping(project / PROJECT_FILE) if (project / PROJECT_FILE).is_file() else {}
    packages = project / str(settings.get("packages-install-path") or "dbt_packages")
    for folder in sorted(packages.glob(f"*/{_TEMPLATES_FOLDER}")):
        yield from ((folder.parent.name, path) for path in find_yaml_files(folder))
    yield from (("this project", path) for path in find_yaml_files(project / _TEMPLATES_FOLDER))


def _build_template(values: dict[str, Any], origin: str) -> Template:
    return Template(
        name=values["name"],
        version=values.get("version", 1),
        description=values.get("description", "").strip(),
        origin=origin,
        dimension=values.get("dimension"),
        column_types=values.get("column_types", ["any"]),
        parameters=values.get("parameters", []),
        checks=values["checks"],
        thresholds=values.get("thresholds", RuleThresholds({}, None)),
    )
