"""Detectors that test claims about nulls, keys, grain and references against the data.

A detector yields a Claim that it found true, a Finding, or a PendingClaim that waits for dq's checks to run.
audited.py defines these, and ../records.py explains a finding's proof and level.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from dq.features.dictionary.claims.grain import column_for_phrase, grain_claim
from dq.features.dictionary.claims.nouns import means_row_of
from dq.features.dictionary.claims.nulls import null_claims
from dq.features.dictionary.claims.references import reference_claims
from dq.features.dictionary.claims.text import Excerpt
from dq.features.dictionary.claims.uniqueness import stated_primary_key, uniqueness_claim
from dq.features.dictionary.detectors.audited import (
    AuditedEntry,
    AuditedTable,
    Claim,
    Detections,
    PendingClaim,
)
from dq.features.dictionary.records import Finding
from dq.model import names
from dq.model.records import Asset, Outcome
from dq.model.words import count
from dq.scoring.graph import walk
from dq.warehouse.tables import Column, Relation


class ClaimedPrimaryKey(NamedTuple):
    audited: AuditedEntry
    excerpt: Excerpt
    column_names: list[str]

    @property
    def claim_text(self) -> str:
        return f"the primary key is {', '.join(self.column_names)}"


class ClaimedGrain(NamedTuple):
    excerpt: Excerpt
    phrases: list[str]
    # Empty unless dq found a column for every phrase.
    columns: list[Column]

    @property
    def claim_text(self) -> str:
        return f"one row per {' and '.join(self.phrases)}"


class ClaimedParent(NamedTuple):
    """The table that a column is said to be a foreign key to."""

    excerpt: Excerpt
    # None if the claim names no table of the project.
    asset: Asset | None
    column_name: str | None


def detect_nullability_mismatch(audited: AuditedEntry) -> Detections:
    """Test a column that is said to be never null, or to be a primary key."""
    if not audited.column:
        return
    # None stands for a word that dq does not know. A claim that nulls are allowed needs no test.
    statements = [stated for stated in null_claims(audited.entry) if stated.is_required is not False]
    uniqueness = uniqueness_claim(audited.entry)
    if uniqueness and uniqueness.kind == "primary" and not any(stated.is_required for stated in statements):
        claim = audited.claim("nullability_mismatch", "never null, as a primary key", uniqueness.excerpt)
        question = audited.question("completeness", empty_is_missing=False)
        yield PendingClaim(claim, [question], partial(_judge_all_rows, claim, "are null"))
    for stated in statements:
        if stated.is_required is None:
            claim = audited.claim("nullability_mismatch", "nullability", stated.excerpt)
            yield claim.undecided("dq does not know the word; write yes or no")
            continue
        claim_text = "always has a value" if stated.bans_blanks else "never null"
        claim = audited.claim("nullability_mismatch", claim_text, stated.excerpt)
        if stated.is_conditional:
            judge = partial(_judge_some_rows, claim, "have no value")
        else:
            judge = partial(_judge_all_rows, claim, "are null or blank" if stated.bans_blanks else "are null")
        question = audited.question("completeness", empty_is_missing=stated.bans_blanks)
        yield PendingClaim(claim, [question], judge)


def _judge_all_rows(claim: Claim, fault: str, outcomes: Sequence[Outcome]) -> Finding | Claim:
    """Judge a claim that one bad row disproves. `fault` says what is wrong with such rows."""
    (outcome,) = outcomes
    if not outcome.failed_rows:
        return claim
    measured = f"{outcome.failed_rows:,} of {count(outcome.rows_scanned or 0, 'row')} {fault}"
    return claim.finding("measured", "blocking", measured)


def _judge_some_rows(claim: Claim, fault: str, outcomes: Sequence[Outcome]) -> Finding | Claim:
    """Judge a claim with a condition. It is true if it holds for every row, and undecided otherwise."""
    (outcome,) = outcomes
    if not outcome.failed_rows:
        return claim
    return claim.undecided(f"{count(outcome.failed_rows, 'row')} {fault}, and dq cannot test the condition")


def claimed_primary_keys(table: AuditedTable) -> list[ClaimedPrimaryKey]:
    """Return the key that the columns' entries claim, and any different key that a table entry claims.

    If several columns are each called the primary key, they make one composite key.
    """
    key_parts = [
        (audited, uniqueness.excerpt)
        for audited in table.entries
        if audited.entry.column
        and (uniqueness := uniqueness_claim(audited.entry))
        and uniqueness.kind == "primary"
    ]
    part_names = list(dict.fromkeys(audited.column_name or "" for audited, _ in key_parts))
    keys = []
    if key_parts:
        first_entry, first_excerpt = key_parts[0]
        keys.append(ClaimedPrimaryKey(first_entry, first_excerpt, part_names))
    for audited in table.table_entries:
        if stated := stated_primary_key(audited.entry):
            excerpt, column_names = stated
            if set(map(str.lower, column_names)) != set(map(str.lower, part_names)):
                keys.append(ClaimedPrimaryKey(audited, excerpt, column_names))
    return keys


def detect_primary_key_mismatch(table: AuditedTable) -> Detections:
    for key in claimed_primary_keys(table):
        columns = [column for name in key.column_names if (column := table.find_column(name))]
        audited = key.audited
        if audited.entry.column is None and len(key.column_names) == 1 and columns:
            # A key of one column is reported on that column, even if the table's entry claims it.
            audited = AuditedEntry(table, audited.entry, columns[0])
        claim = audited.claim("uniqueness_mismatch", key.claim_text, key.excerpt)
        if len(columns) == len(key.column_names):
            yield _pending_key_claim(claim, columns)
        else:
            yield claim.undecided("one of the key's columns is not in the table")


def _pending_key_claim(claim: Claim, key: Sequence[Column]) -> PendingClaim:
    """Return a test of the claim that no two rows have the same values in these columns."""

    def judge(outcomes: Sequence[Outcome]) -> Finding | Claim:
        (outcome,) = outcomes
        if not outcome.failed_rows:
            return claim
        return claim.finding("measured", "blocking", _describe_duplicates(outcome, key))

    question = claim.audited.question("uniqueness", columns=[column.name for column in key])
    return PendingClaim(claim, [question], judge)


def _describe_duplicates(outcome: Outcome, key: Sequence[Column]) -> str:
    """Return the number of rows and of distinct keys, as in "40 rows over 6 (branch_id, state)"."""
    rows = outcome.rows_scanned or 0
    distinct_keys = rows - (outcome.failed_rows or 0)
    column_names = ", ".join(column.name for column in key)
    key_label = column_names if len(key) == 1 else f"({column_names})"
    return f"{count(rows, 'row')} over {distinct_keys:,} {key_label}"


def detect_uniqueness_mismatch(audited: AuditedEntry) -> Detections:
    """Test a column that is said to be unique. Primary keys have a detector of their own."""
    table, column = audited.table, audited.column
    stated = uniqueness_claim(audited.entry)
    if not column or not stated or stated.kind in ("primary", "elsewhere", "repeats"):
        return
    claim = audited.claim("uniqueness_mismatch", "unique", stated.excerpt)
    noun_means_row = means_row_of(stated.noun, table.asset.name)

    # UniquenessKind in claims/uniqueness.py explains the kinds.
    # In a table of orders, "unique for each order" just means unique.
    if stated.kind == "within" and not (stated.noun and noun_means_row):
        claim = claim._replace(text="unique among some rows")
        if group := column_for_phrase(" ".join(stated.noun), table.asset.name, table.relation.columns):
            yield _pending_key_claim(claim, list(dict.fromkeys([group, column])))
        else:
            judge = partial(_judge_some_rows, claim, "repeat a value")
            yield PendingClaim(claim, [audited.question("uniqueness")], judge)
    elif stated.kind != "identifies" or noun_means_row:
        yield _pending_key_claim(claim, [column])
    elif not any(reference.is_definite for reference in reference_claims(audited.entry)):
        yield PendingClaim(claim, [audited.question("uniqueness")], partial(_judge_identifier, claim, column))


def _judge_identifier(claim: Claim, column: Column, outcomes: Sequence[Outcome]) -> Finding | Claim | None:
    """Judge the "unique identifier" of a thing that the table is not named after, which may rightly repeat.

    Duplicates are suspect only if they are at most 5% of the rows, or if the column is the table's first.
    """
    (outcome,) = outcomes
    if not outcome.failed_rows:
        return claim
    measured = _describe_duplicates(outcome, [column])
    if outcome.failed_rows * 20 <= (outcome.rows_scanned or 0):
        return claim.finding("screen", "major", f"{measured}, so nearly a key of this table")
    if column is claim.audited.table.relation.columns[0]:
        return claim.undecided(f"{measured}; it may be the key of another table")
    return None


def claimed_grain(audited: AuditedEntry) -> ClaimedGrain | None:
    """Return what the entry says that one row stands for, as in "one row per order", with its columns."""
    stated = grain_claim(audited.entry)
    if not stated:
        return None
    table = audited.table
    matches = [
        column_for_phrase(phrase, table.asset.name, table.relation.columns) for phrase in stated.phrases
    ]
    columns = list(dict.fromkeys(filter(None, matches))) if all(matches) else []
    return ClaimedGrain(stated.excerpt, stated.phrases, columns)


def detect_grain_mismatch(audited: AuditedEntry) -> Detections:
    grain = claimed_grain(audited)
    if not grain:
        return
    claim = audited.claim("grain_mismatch", grain.claim_text, grain.excerpt)
    if grain.columns:
        yield _pending_key_claim(claim, grain.columns)
    else:
        yield claim.undecided(
            "dq cannot tell which columns that means; name them, as in `one row per order_id`"
        )


def claimed_parents(audited: AuditedEntry) -> list[ClaimedParent]:
    """Return each table of the project that the entry says its column refers to.

    If the entry clearly claims a foreign key but names no such table, return one parent without an asset.
    """
    references = list(reference_claims(audited.entry))
    if not references:
        return []
    table = audited.table
    workspace = table.context.workspace
    upstream_ids = walk({table.asset.id}, workspace.run.graph.parents, depth=None)

    def closeness(asset: Asset) -> tuple[bool, bool]:
        """Of several assets with one name, prefer one of the same source, and then one upstream."""
        has_same_source = workspace.documents.assets[asset.id].source == table.document.source
        return has_same_source, asset.id in upstream_ids

    parents_by_id: dict[str, ClaimedParent] = {}
    for reference in references:
        for table_name, column_name in reference.targets:
            if candidates := table.context.asset_finder.find_all(table_name, loosely=reference.is_definite):
                # Exact matches come first, and a qualified name is meant exactly.
                asset = candidates[0] if "." in table_name else max(candidates, key=closeness)
                if asset.id not in parents_by_id or column_name:
                    parents_by_id[asset.id] = ClaimedParent(reference.excerpt, asset, column_name)
                break
    if parents_by_id:
        return list(parents_by_id.values())
    definite = next((reference for reference in references if reference.is_definite), None)
    return [ClaimedParent(definite.excerpt, None, None)] if definite else []


def detect_reference_mismatch(audited: AuditedEntry) -> Detections:
    if not audited.column:
        return
    context = audited.table.context
    for excerpt, parent, key_name in claimed_parents(audited):
        if not parent:
            claim = audited.claim("reference_mismatch", "refers to another table", excerpt)
            yield claim.undecided("it names no table of this project")
            continue
        claim = audited.claim("reference_mismatch", f"refers to {parent.label}", excerpt)
        relation = context.warehouse.relations([parent.id])[parent.id]
        if not isinstance(relation, Relation):
            yield claim.undecided(f"{parent.label} cannot be read")
            continue
        key_names = [key_name] if key_name else _likely_key_names(parent, audited.table, audited.column)
        if key := next(filter(None, map(relation.find, key_names)), None):
            parent_call = context.workspace.documents.assets[parent.id].call
            question = audited.question("referential_integrity", to=parent_call, field=key.name)
            judge = partial(_judge_all_rows, claim, f"have no {parent.label}.{key.name}")
            yield PendingClaim(claim, [question], judge)
        elif key_name:
            yield claim.finding("measured", "blocking", f"{parent.label} has no column {key_name}")
        else:
            yield claim.undecided(f"dq cannot tell the key of {parent.label}; write TABLE.COLUMN")


def _likely_key_names(parent: Asset, child: AuditedTable, foreign_key: Column) -> list[str]:
    """Return the names that the parent's key may have, the likeliest first."""
    conventional_names = [f"{'_'.join(names.row_subject(parent.name))}_id", "id"]
    # If a table refers to itself, the column with the same name is the foreign key itself.
    if parent is child.asset:
        return [*conventional_names, foreign_key.name]
    return [foreign_key.name, *conventional_names]
