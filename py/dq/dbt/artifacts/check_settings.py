"""The settings that decide how strictly a check judges, as text that strictness.py can compare."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from dq.config.paths import PROJECT_FILE
from dq.dbt.artifacts.nodes import unquoted
from dq.dbt.artifacts.shapes import Node
from dq.model.errors import DqError
from dq.model.records import Limit

_NOT_ABOUT_STRICTNESS = ("model", "kpi_category", "severity_level")
_DEFAULT_SQL = (None, "!= 0", "count(*)")
_JINJA = re.compile(r"\{%.*%\}|\{\{.*?\}\}", re.DOTALL)
_TEMPLATED_FILTER = re.compile(r"(where|filter)\W?:.*\{[{%]")
_DATE = re.compile(r"\b\d{4}-?\d\d-?\d\d(?:[ T][\d:.+-]+)?")

_as_json = json.JSONEncoder(sort_keys=True).encode


class _Template(NamedTuple):
    text: str
    # The keys, and the values of `name`, on the way to it in its YAML file.
    path: frozenset[str]


class SettingsReader:
    def __init__(self, project: Path | None, project_name: str) -> None:
        self._project, self._project_name = project, project_name
        self._texts: dict[Path, str | None] = {}
        self._templates: dict[Path, list[_Template]] = {}

    def of_test(self, test: Node, asset_name: str | None) -> dict[str, str]:
        """Return the arguments under their own names, and dbt's settings that are not at their defaults."""
        arguments = (test.test_metadata and test.test_metadata.kwargs) or {}
        settings = {
            name: value if isinstance(value, str) else str(value) if type(value) is int else _as_json(value)
            for name, value in arguments.items()
            if value is not None and name not in _NOT_ABOUT_STRICTNESS
        }
        config = test.config
        if config.where:
            generic = test.test_metadata
            test_type = ".".join(filter(None, [generic.namespace, generic.name])) if generic else None
            column = test.column_name and unquoted(test.column_name)
            settings["config.where"] = self._written_filter(
                test, str(config.where), [asset_name, column, test_type]
            )
        if config.severity not in (None, "ERROR") and str(config.severity).lower() != "error":
            settings["config.severity"] = "warn"
        if config.limit is not None:
            settings["config.limit"] = str(config.limit)
        for name, sql in (
            ("warn_if", config.warn_if),
            ("error_if", config.error_if),
            ("fail_calc", config.fail_calc),
        ):
            if sql not in _DEFAULT_SQL and "dq__" not in str(sql):
                settings[f"config.{name}"] = str(sql)
        if not test.test_metadata and test.checksum and test.checksum.checksum:
            settings["checksum"] = test.checksum.checksum[:16]
        return settings

    def of_source(self, source: Node, limits: tuple[Limit, ...]) -> dict[str, str]:
        row_filter = source.freshness and source.freshness.filter
        settings = {
            "loaded_at_field": source.loaded_at_field,
            "loaded_at_query": source.loaded_at_query,
            "filter": row_filter
            and self._written_filter(source, row_filter, [source.source_name, source.name]),
            **{"failure" if limit.result == "failed" else "warning": f"{limit.value:g}" for limit in limits},
        }
        return {name: value for name, value in settings.items() if value}

    def _written_filter(self, node: Node, rendered: str, names: list[str | None]) -> str:
        """Return a filter as the user wrote it.

        The manifest has it only after Jinja, so a filter that holds today's date would look edited every
        day. Without the project's files, its dates are left out. `names` lead to the node in its YAML file.
        """
        is_own = self._project and node.package_name == self._project_name
        paths = [self._project / name for name in (node.file(), PROJECT_FILE) if is_own and self._project]
        text = self._text(paths[0]) if paths else None
        if text is None:
            return _DATE.sub("DATE", rendered)
        if rendered in text and not _TEMPLATED_FILTER.search(text):
            return rendered
        templates = [
            template
            for path in paths
            for template in self._templates_in(path)
            if _could_render(template.text, rendered)
        ]
        # A test's own setting wins over one that it inherits.
        closeness = {template: len(template.path.intersection([*names, node.name])) for template in templates}
        closest = max(closeness.values(), default=0)
        return (
            " or ".join(sorted({template.text for template in templates if closeness[template] == closest}))
            or rendered
        )

    def _text(self, path: Path) -> str | None:
        if path not in self._texts:
            self._texts[path] = None
            with suppress(OSError, ValueError):
                self._texts[path] = path.read_text(encoding="utf-8")
        return self._texts[path]

    def _templates_in(self, path: Path) -> list[_Template]:
        if path not in self._templates:
            from dq.config.yaml_files import parse_mapping

            self._templates[path] = []
            with suppress(DqError):
                self._templates[path] = _templated_filters(parse_mapping(self._text(path) or "", path))
        return self._templates[path]


def _templated_filters(document: dict[Any, Any]) -> list[_Template]:
    templates = []
    waiting: list[tuple[Any, frozenset[str]]] = [(document, frozenset())]
    while waiting:
        part, path = waiting.pop()
        if isinstance(part, list):
            waiting += ((item, path) for item in part)
        elif isinstance(part, dict):
            path |= {str(part.get("name")), str(part.get("test_name"))}
            for key, value in part.items():
                if key in ("where", "+where", "filter") and isinstance(value, str):
                    templates.append(_Template(value, path))
                elif isinstance(value, dict | list):
                    waiting.append((value, path | {str(key)}))
    return templates


def _could_render(template: str, rendered: str) -> bool:
    rest = rendered.strip()
    if not _JINJA.search(template):
        return template.strip() == rest
    first, *middle, last = _JINJA.split(template.strip())
    if not rest.startswith(first):
        return False
    position = len(first)
    for literal in middle:
        position = rest.find(literal, position)
        if position < 0:
            return False
        position += len(literal)
    return rest[position:].endswith(last)
