"""Generates the data dictionary, as JSON and as an HTML page.

Whatever can be measured comes from the warehouse. Definitions, owners and the like come from the YAML.
"""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from dq.features.dictionary.audit import Audit
from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable
from dq.features.dictionary.measuring import find_keys, find_value_sets
from dq.features.dictionary.records import JUDGEMENT_FIELDS, Entry
from dq.features.dictionary.render import finding_json
from dq.features.profile.disclosure import NOT_PUBLIC_REASON
from dq.model.records import Check
from dq.scoring import problems
from dq.warehouse.tables import Warehouse

_PAGE_FOLDER = Path(__file__).parent / "page"
_REPORT_PAGE_FOLDER = Path(__file__).parents[2] / "output/page"


def describe(audit: Audit, warehouse: Warehouse) -> dict[str, Any]:
    """Return the generated dictionary, in the JSON format that docs/dictionary.md describes.

    page/page.html reads the same keys.
    """
    run = audit.run
    describer = _TableDescriber(audit, warehouse)
    notices = [*run.notices, *audit.filter_notices]
    column_profiles = (profile for table in audit.tables for profile in table.profile.columns)
    if any(profile.withheld == NOT_PUBLIC_REASON for profile in column_profiles):
        notices.append("Values are shown only where they are declared, or their column is marked as public.")
    return {
        "format": 1,
        "dictionary": run.project,
        "measured_at": datetime.now(UTC).replace(microsecond=0),
        "summary": audit.summary,
        "notices": notices,
        "unread": audit.unread,
        "untested": audit.untested,
        "tables": [describer.describe_table(table) for table in audit.tables],
    }


class _TableDescriber:
    """Gathers the measurements, findings and checks of all the tables, and describes one at a time."""

    def __init__(self, audit: Audit, warehouse: Warehouse) -> None:
        self._reliable_columns = audit.reliable_columns
        self._column_entries = {table.asset.id: _entry_for_every_column(table) for table in audit.tables}
        self._keys = find_keys(warehouse, audit.tables)
        self._value_sets = find_value_sets(warehouse, chain.from_iterable(self._column_entries.values()))

        # The keys are an asset id and a column's name, which is None for the table itself.
        self._findings = defaultdict(list)
        for finding in audit.findings:
            # A ghost column is documented but does not exist, so its finding is shown on the table.
            column_name = None if finding.kind == "ghost_column" else finding.column
            self._findings[finding.asset, column_name].append(finding_json(finding))

        self._untested = defaultdict(list)
        for item in audit.untested:
            self._untested[item.asset, item.column].append({"text": item.text, "reason": item.reason})

        # The keys are an asset id and a lower-case column name, which is "" for the table itself.
        self._checks = defaultdict(list)
        for check in audit.run.checks:
            for checked_column in check.columns or [""]:
                self._checks[check.asset, checked_column.lower()].append(_describe_check(check))

    def describe_table(self, table: AuditedTable) -> dict[str, Any]:
        asset, entry = table.asset, table.main_entry.entry
        return {
            "asset": asset.id,
            "label": asset.label,
            "kind": asset.kind,
            **_written_fields(entry),
            "where": table.profile.where,
            "rows": table.profile.rows,
            "sample_rows": table.profile.sample_rows,
            "keys": self._keys[asset.id],
            "contract": entry.place if table.document.has_contract else None,
            "checks": self._checks[asset.id, ""],
            "findings": self._findings[asset.id, None],
            "untested": self._untested[asset.id, None],
            "columns": [self._describe_column(audited) for audited in self._column_entries[asset.id]],
        }

    def _describe_column(self, audited: AuditedEntry) -> dict[str, Any]:
        table, profile = audited.table, audited.profile
        assert profile
        column_key = (table.asset.id, profile.name)
        lower_case_key = (table.asset.id, profile.name.lower())
        is_personal = audited.is_personal
        metrics = table.context.metrics.get(lower_case_key, ())
        return {
            "name": profile.name,
            "type": profile.type,
            **_written_fields(audited.entry),
            "owner": audited.entry.get("owner") or table.main_entry.entry.get("owner") or None,
            "nulls": profile.nulls,
            "blanks": profile.blanks,
            "distinct": profile.distinct,
            "is_key": (profile.name,) in self._keys[table.asset.id],
            "min": None if is_personal else profile.min,
            "max": None if is_personal else profile.max,
            "values": self._value_sets.get(column_key),
            # The reason why values are not shown, or None.
            "withheld": "marked as personal" if is_personal and not profile.personal else profile.withheld,
            "personal": is_personal,
            "metrics": [{"name": metric.name, "file": metric.file} for metric in metrics],
            "checks": self._checks[lower_case_key],
            "findings": self._findings[column_key],
            "untested": self._untested[column_key],
            "reliable": column_key in self._reliable_columns,
        }


def _entry_for_every_column(table: AuditedTable) -> list[AuditedEntry]:
    """Return the entries in the order of the table's columns, with an empty one where a column has none."""
    entries_by_name = {audited.column.name: audited for audited in table.entries if audited.column}
    return [
        entries_by_name.get(column.name) or AuditedEntry(table, Entry("", column.name), column)
        for column in table.relation.columns
    ]


def _written_fields(entry: Entry) -> dict[str, str | None]:
    """Return the fields that people write and dq cannot measure, with None for an empty one."""
    judgements = {field: entry.get(field) or None for field in JUDGEMENT_FIELDS}
    return {"definition": entry.get("description") or None, **judgements}


def _describe_check(check: Check) -> dict[str, Any]:
    # The check's id is left out, because dbt spells out a test's list of values in it.
    return {
        "name": problems.label(check),
        "dimension": check.dimension,
        "result": check.outcome.result,
        "finding": problems.describe_result(check),
        "measured_at": check.outcome.measured_at,
    }


def to_html(generated: dict[str, Any]) -> str:
    """Render the result of `describe` as one page, with its styles and its script inside it."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    template = environment.from_string((_PAGE_FOLDER / "page.html").read_text(encoding="utf-8"))
    return template.render(
        generated,
        style=_read_unescaped(_REPORT_PAGE_FOLDER / "base.css", _PAGE_FOLDER / "page.css"),
        script=_read_unescaped(_PAGE_FOLDER / "page.js"),
    )


def _read_unescaped(*paths: Path) -> Markup:
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))
