"""Puts a page's styles, scripts and data into one HTML file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import jinja2
import msgspec
from markupsafe import Markup

PageKind = Literal["report", "dictionary"]

_FOLDER = Path(__file__).parent
_SHARED_SCRIPTS = ("dom", "results", "search", "filters", "navigation")


def render_page(
    kind: PageKind,
    project: str,
    *,
    title: str,
    headline: str,
    footer: str,
    style: Path,
    scripts: Iterable[Path],
    summary: object,
    details: str = "",
    is_partial: bool = False,
) -> str:
    """Return the HTML. `headline` is all that a reader without JavaScript sees.

    `is_partial` says that the page holds only a selection of the project.

    The scripts are joined in their order into one module, after the shared ones, so they share their
    top-level names. They find `summary` as JSON in the element #summary, and `details` as text in #details.
    """
    template = jinja2.Environment(autoescape=True).from_string(str(_read([_FOLDER / "frame.html"])))
    return template.render(
        kind=kind,
        project=project,
        title=title,
        headline=headline,
        footer=footer,
        style=_read([_FOLDER / "base.css", style]),
        script=_read([*(_FOLDER / f"{name}.js" for name in _SHARED_SCRIPTS), *scripts]),
        # `<` is escaped, so that a user's text cannot close the <script> element that holds the JSON.
        summary=Markup(msgspec.json.encode(summary).decode().replace("<", "\\u003c")),
        details=details,
        is_partial=is_partial,
    )


def without_empty(**fields: object) -> dict[str, object]:
    """Drop the fields that are None, False or empty, which would be most of a large file. A zero stays."""
    return {name: value for name, value in fields.items() if value or (value == 0 and value is not False)}


def _read(paths: Iterable[Path]) -> Markup:
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))
