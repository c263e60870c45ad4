"""Generates the data dictionary, which is written as JSON and as an HTML page.

Whatever can be measured comes from the warehouse. Definitions, owners and the like come from the YAML.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from msgspec.structs import replace

from dq.features.dictionary.allowed_values import find_allowed_values
from dq.features.dictionary.audit import Audit
from dq.features.dictionary.claims.owners import separate_owners
from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable
from dq.features.dictionary.detectors.usefulness import weak_definition_reason
from dq.features.dictionary.measuring import find_keys, find_value_sets
from dq.features.dictionary.records import JUDGEMENT_FIELDS, Entry
from dq.features.dictionary.render import finding_json
from dq.features.profile.disclosure import NOT_PUBLIC_REASON
from dq.model.records import Check
from dq.scoring import problems
from dq.scoring.builds import describe_broken_build
from dq.warehouse.tables import Warehouse


def describe(audit: Audit, warehouse: Warehouse) -> dict[str, Any]:
    """Return the generated dictionary, in the JSON format that docs/dictionary.md describes.

    page/html.py reads the same keys.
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
        "summary": replace(audit.summary, reliable_columns=len(describer.reliable_columns)),
        "notices": notices,
        "unread": audit.unread,
        "untested": audit.untested,
        "tables": [describer.describe_table(table) for table in audit.tables],
        "unread_tables": list(_describe_unread_tables(audit)),
    }


def _describe_unread_tables(audit: Audit) -> Iterator[dict[str, Any]]:
    read_ids = {table.asset.id for table in audit.tables}
    for asset_id, (table_entry, *_) in audit.dictionary.entries.items():
        if asset_id not in read_ids:
            asset = audit.run.assets[asset_id]
            yield {
                "asset": asset.id,
                "label": asset.label,
                "kind": asset.kind,
                **_written_fields(table_entry, asset.name),
                "error": audit.unread.get(asset.label, "it cannot be read"),
            }


class _TableDescriber:
    """Gathers the measurements, findings and checks of all the tables, and describes one at a time."""

    def __init__(self, audit: Audit, warehouse: Warehouse) -> None:
        self._column_entries = {table.asset.id: _entry_for_every_column(table) for table in audit.tables}
        self._build_problems = {
            build.id: describe_broken_build(build)
            for build in audit.run.builds
            if build.outcome.result == "failed"
        }
        self._keys = find_keys(warehouse, audit.tables)
        all_columns = list(chain.from_iterable(self._column_entries.values()))
        self._value_sets = find_value_sets(warehouse, all_columns)
        self._allowed_values = find_allowed_values(warehouse, all_columns, audit.findings)
        # The audit does not measure the lists of tests and terms, which today's data may have outgrown.
        self.reliable_columns = {
            key
            for key in audit.reliable_columns
            if all(allowed.rows_outside == 0 for allowed in self._allowed_values[key])
        }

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
        column_keys = {
            (table.asset.id, column.name.lower())
            for table in audit.tables
            for column in table.relation.columns
        }
        for check in audit.run.checks:
            # A check on a column that does not exist is shown on the table.
            names = [name for name in map(str.lower, check.columns) if (check.asset, name) in column_keys]
            for name in names or [""]:
                self._checks[check.asset, name].append(
                    _describe_check(check, audit.contradictions.get(check.id))
                )

    def describe_table(self, table: AuditedTable) -> dict[str, Any]:
        asset, entry = table.asset, table.main_entry.entry
        return {
            "asset": asset.id,
            "label": asset.label,
            "kind": asset.kind,
            **_written_fields(entry, asset.name),
            "where": table.profile.where,
            "rows": table.profile.rows,
            "sample_rows": table.profile.sample_rows,
            "keys": self._keys[asset.id],
            "not_built": self._build_problems.get(asset.id),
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
        written, table_entry = _written_fields(audited.entry, table.asset.name), table.main_entry.entry
        return {
            "name": profile.name,
            "type": profile.type,
            **written,
            "owner": written["owner"] or table_entry.get("owner") or None,
            "owners": written["owners"] or separate_owners(table_entry),
            "place": written["place"] or table_entry.place,
            "nulls": profile.nulls,
            "blanks": profile.blanks,
            "distinct": profile.distinct,
            "is_key": (profile.name,) in self._keys[table.asset.id],
            "min": None if is_personal else profile.min,
            "max": None if is_personal else profile.max,
            "values": self._value_sets.get(column_key),
            "allowed": self._allowed_values[column_key],
            # The reason why values are not shown, or None.
            "withheld": "marked as personal" if is_personal and not profile.personal else profile.withheld,
            "personal": is_personal,
            "metrics": [{"name": metric.name, "file": metric.file} for metric in metrics],
            "checks": self._checks[lower_case_key],
            "findings": self._findings[column_key],
            "untested": self._untested[column_key],
            "reliable": column_key in self.reliable_columns,
        }


def _entry_for_every_column(table: AuditedTable) -> list[AuditedEntry]:
    """Return the entries in the order of the table's columns, with an empty one where a column has none."""
    entries_by_name = {audited.column.name: audited for audited in table.entries if audited.column}
    return [
        entries_by_name.get(column.name) or AuditedEntry(table, Entry("", column.name), column)
        for column in table.relation.columns
    ]


def _written_fields(entry: Entry, table_name: str) -> dict[str, Any]:
    """Return the fields that people write and dq cannot measure, with None for an empty one."""
    description = entry.get("description")
    return {
        "definition": description or None,
        "definition_fault": weak_definition_reason(description, entry.column or "", table_name),
        **{field: entry.get(field) or None for field in JUDGEMENT_FIELDS},
        "owners": separate_owners(entry),
        "place": entry.place,
    }


def _describe_check(check: Check, contradiction: str | None) -> dict[str, Any]:
    # The check's id is left out, because dbt spells out a test's list of values in it. Its key is a hash.
    return {
        "key": check.key,
        "name": problems.label(check),
        "dimension": check.dimension,
        "result": check.outcome.result,
        "emptied": check.emptied,
        "finding": problems.describe_result(check),
        "measured_at": check.outcome.measured_at,
        "contradiction": contradiction,
    }
