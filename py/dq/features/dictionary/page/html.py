"""Renders the generated dictionary as one HTML file."""

from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from dq.features.dictionary.detectors.audited import NOTHING_CLAIMED
from dq.features.dictionary.page.rich_text import rich_text
from dq.features.profile.records import Bound
from dq.model.words import count
from dq.output.page.frame import render_page, without_empty

_FOLDER = Path(__file__).parent
_SCRIPTS = ("data", "work", "entries", "browse", "start")
# The page lists a missing or weak definition and a missing owner by itself, for every table and column.
_KINDS_LEFT_OUT = ("undocumented_column", "weak_definition", "missing_owner")


def to_html(document: dict[str, Any], *, is_partial: bool = False) -> str:
    """Render the result of `describe`. `is_partial` says that it is of a selection."""
    summary = msgspec.to_builtins(document["summary"])
    project = document["dictionary"]
    return render_page(
        "dictionary",
        project,
        title=f"Data dictionary of {project}",
        headline=f"{summary['defined_columns']:,} of {count(summary['columns'], 'column')} defined",
        footer="A column is reliable if it has an owner, a claim about it was tested, "
        "and it has no finding, no untested sentence and no failing check.",
        is_partial=is_partial,
        style=_FOLDER / "dictionary.css",
        scripts=[_FOLDER / f"{name}.js" for name in _SCRIPTS],
        summary={
            "measured_at": document["measured_at"],
            "summary": summary,
            "notices": rich_text(" ".join(document["notices"])),
            "tables": [_table_data(table) for table in (*document["unread_tables"], *document["tables"])],
        },
    )


def _table_data(table: dict[str, Any]) -> dict[str, Any]:
    columns = [_column_data(column, table) for column in table.get("columns", ())]
    return without_empty(**_entry_data(table) | {"columns": columns})


def _column_data(column: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    return without_empty(
        **_entry_data(column)
        | {
            # data.js takes these two from the table if they are missing.
            "owners": None if column["owners"] == table["owners"] else column["owners"],
            "place": None if column["place"] == table["place"] else column["place"],
            "min": _bound_text(column["min"]),
            "max": _bound_text(column["max"]),
            "withheld": column["withheld"] if column["personal"] else None,
        }
    )


def _entry_data(entry: dict[str, Any]) -> dict[str, Any]:
    """Return a table or a column with its Markdown parsed, and only the findings that the page draws."""
    findings = [
        {
            **{key: finding[key] for key in ("kind", "level", "proof", "column", "measured", "place")},
            "claimed": None if finding["claimed"] == NOTHING_CLAIMED else finding["claimed"],
        }
        for finding in entry.get("findings", ())
        # An undecided finding is also among the untested sentences.
        if finding["proof"] != "undecided" and finding["kind"] not in _KINDS_LEFT_OUT
    ]
    return entry | {
        "owner": None,
        "definition": rich_text(entry["definition"] or ""),
        "gotcha": rich_text(entry["gotcha"] or ""),
        "findings": findings,
        "untested": [item | {"text": rich_text(item["text"])} for item in entry.get("untested", ())],
        "checks": [without_empty(**check) for check in entry.get("checks", ())],
    }


def _bound_text(bound: Bound) -> str | None:
    """Return a bound as text, since JavaScript would round a long number. Avoid an exponent."""
    if isinstance(bound, float) and (bound == 0 or 1e-20 < abs(bound) < 1e40):
        return f"{Decimal(repr(bound)).normalize():f}"
    return None if bound is None else str(bound)
