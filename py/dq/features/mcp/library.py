"""Answers `library` with the templates, and with the checks as their generic tests describe them."""

import inspect
from typing import Any

from dq.config.paths import package_root
from dq.features.mcp.options import ServerOptions
from dq.features.mcp.pages import page_of, without_blanks
from dq.features.mcp.tools import LibraryCall
from dq.features.rules.library import Library, Template
from dq.model.checks import CHECK_TYPES

# With more matches than this, a check has only its summary, unless the search names it.
_MAX_CHECKS_IN_FULL = 3


def search_library(options: ServerOptions, call: LibraryCall) -> dict[str, Any]:
    words = [word.removeprefix("dq.") for word in call.words.lower().split()]
    templates = Library(options.connection.project).search(words, None, None)
    manuals = {name: _manual_of(name) for name in CHECK_TYPES}
    names = [name for name in manuals if all(word in f"{name} {manuals[name]}".lower() for word in words)]
    names.sort(key=lambda name: not any(word in name for word in words))
    checks = [
        _describe_check(name, manuals[name], in_full=name in words or len(names) <= _MAX_CHECKS_IN_FULL)
        for name in names
    ]
    matches = [*map(_describe_template, templates), *checks]
    hint = None if matches else "Nothing has all these words. Give fewer, or none to list everything."
    return page_of(matches, call, dict) | without_blanks(hint=hint)


def _manual_of(check_name: str) -> str:
    """Return the comment that opens the check's generic test."""
    source = (package_root() / f"tests/generic/{check_name}.sql").read_text(encoding="utf-8")
    return inspect.cleandoc(source.partition("{#")[2].partition("#}")[0])


def _describe_template(template: Template) -> dict[str, Any]:
    column = [] if template.column_types == ["table"] else ["column"]
    return without_blanks(
        template=f"{template.name}@{template.version}",
        description=template.description,
        dimensions=template.dimensions,
        column_types=template.column_types,
        binding=[*column, *template.parameters],
    )


def _describe_check(name: str, manual: str, *, in_full: bool) -> dict[str, Any]:
    summary, *paragraphs = manual.split("\n\n")
    return without_blanks(
        check=name,
        description=summary,
        dimension=CHECK_TYPES[name].dimension,
        manual=paragraphs if in_full else None,
    )
