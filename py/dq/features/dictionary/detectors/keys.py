"""Finds the keys that a table's entries claim, and tests its primary key. See audited.py."""

from dataclasses import replace
from typing import NamedTuple

from dq.features.dictionary.claims.entry_claims import Stated
from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable, Detections
from dq.features.dictionary.detectors.statements import pending_claim


class ClaimedKey(NamedTuple):
    audited: AuditedEntry
    stated: Stated

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.stated.statement.columns


def claimed_primary_keys(table: AuditedTable) -> list[ClaimedKey]:
    """Return the key that the columns' entries claim, and any that a table's entry claims.

    If several columns are each called the primary key, they make one composite key.
    """
    claimed = [
        ClaimedKey(audited, stated)
        for audited in table.entries
        for stated in audited.claims.stated
        if stated.statement.is_primary_key
    ]
    parts = [key for key in claimed if key.audited.column]
    keys = [key for key in claimed if not key.audited.column]
    if parts:
        audited, (field, statement) = parts[0]
        names = tuple(dict.fromkeys(name for part in parts for name in part.column_names))
        # "Part of the primary key" is a whole claim once the other parts are known.
        is_limited = statement.is_limited and len(names) == 1
        whole = replace(
            statement, columns=names, text=f"the primary key is {', '.join(names)}", is_limited=is_limited
        )
        keys = [key for key in keys if set(key.column_names) != set(names)]
        keys.insert(0, ClaimedKey(audited, Stated(field, whole)))
    return keys


def claimed_grains(table: AuditedTable) -> list[ClaimedKey]:
    """Return what the table's entries say that one row stands for, where dq knows the columns."""
    return [
        ClaimedKey(audited, stated)
        for audited in table.table_entries
        for stated in audited.claims.stated
        if stated.statement.topic == "grain" and stated.statement.columns and not stated.statement.where
    ]


def detect_primary_key_mismatch(table: AuditedTable) -> Detections:
    for audited, stated in claimed_primary_keys(table):
        first_name, *other_names = stated.statement.columns
        if not audited.column and not other_names:
            # A key of one column is reported on that column, even if the table's entry claims it.
            audited = AuditedEntry(table, audited.entry, table.relation.find(first_name))
        yield pending_claim(audited.claim_of(stated), stated.statement)
