"""Detectors that compare claims with what the project enforces: its contracts and its tests.

A detector yields a Claim that it found true, or a Finding (see audited.py). No query can settle which side of
a conflict is right, so a person must confirm each one.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from dq.features.dictionary.claims.nulls import null_claims
from dq.features.dictionary.claims.ranges import range_claims
from dq.features.dictionary.claims.text import Excerpt
from dq.features.dictionary.claims.types import parse_type, type_difference
from dq.features.dictionary.claims.uniqueness import uniqueness_claim
from dq.features.dictionary.claims.values import value_lists
from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable, Detections
from dq.features.dictionary.detectors.keys import claimed_grain, claimed_parents, claimed_primary_keys
from dq.features.dictionary.detectors.ranges import fits_column
from dq.features.dictionary.detectors.values import describe_values, storable_values
from dq.model import names
from dq.model.catalogue import equivalent_check
from dq.model.documents import DeclaredTest
from dq.warehouse.tables import NUMBER_KINDS, Column

# Tests like dbt_utils.not_null_proportion resemble one of dq's checks, but promise something different.
_VARIANT_TEST_NAME = re.compile("proportion|to_be_null|_min_|empty")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def tests_of_every_row(table: AuditedTable, column: Column, check: str) -> Iterator[DeclaredTest]:
    """Yield the column's enabled tests that do the job of dq's `check`, and that have no filter.

    For example, not_null does the job of "completeness". A test for nulls or duplicates is left out if it
    tolerates some.
    """
    for test in table.tests_by_column.get(column.name.lower(), ()):
        if not test.enabled or equivalent_check(test.test) != check:
            continue
        if test.where or "row_condition" in test.arguments or _VARIANT_TEST_NAME.search(test.test):
            continue
        # A key that is unique within each group need not be unique.
        if test.arguments.get("group_by"):
            continue
        if check not in ("completeness", "uniqueness") or _tolerates_no_bad_rows(test):
            yield test


def _tolerates_no_bad_rows(test: DeclaredTest) -> bool:
    thresholds = [str(test.arguments.get(level, "")).rstrip("%") for level in ("warning", "failure")]
    # A test without thresholds tolerates none, except dq.completeness, whose default allows some.
    return "0" in thresholds or (thresholds == ["", ""] and test.test != "dq.completeness")


def _describe_guarantee(table: AuditedTable, column: Column, check: str, constraint_type: str) -> str | None:
    """Name the constraint or the test that guarantees "completeness" or "uniqueness", if there is one."""
    for constraint in table.document.constraints:
        if (
            constraint.type in (constraint_type, "primary_key")
            and column.name.lower() in map(str.lower, constraint.columns)
            # A composite key forbids nulls in each of its columns, but not duplicates.
            and (check == "completeness" or len(constraint.columns) == 1)
        ):
            return f"the contract has a {constraint.type} constraint"
    test = next(tests_of_every_row(table, column, check), None)
    return f"its test {test.test} forbids it" if test else None


def detect_type_conflict(audited: AuditedEntry) -> Detections:
    """Compare the type in a dictionary kept outside dbt with the column's `data_type` in the YAML."""
    table = audited.table
    if not audited.column or not table.context.legacy_file:
        return
    claimed_name = audited.entry.get("type")
    declared_name = table.document.column(audited.column.name).data_type
    if not declared_name:
        return
    claimed, declared = parse_type(claimed_name), parse_type(declared_name)
    if claimed.family and declared.family:
        claim = audited.claim("contract_conflict", claimed_name, Excerpt("type", claimed_name))
        source = "the contract" if table.document.has_contract else "the YAML"
        agrees = not type_difference(claimed, declared)
        yield claim if agrees else claim.conflict(f"{source} says {declared_name}")


def detect_guarantee_conflict(audited: AuditedEntry) -> Detections:
    """Report a column that is said to allow nulls or duplicates, when a constraint or a test forbids them."""
    table, column = audited.table, audited.column
    if not column:
        return
    for stated in null_claims(audited.entry):
        if stated.is_required is not False:
            continue
        if guarantee := _describe_guarantee(table, column, "completeness", "not_null"):
            yield audited.claim("contract_conflict", "may be null", stated.excerpt).conflict(guarantee)
    uniqueness = uniqueness_claim(audited.entry)
    if not uniqueness or uniqueness.kind != "repeats":
        return
    if guarantee := _describe_guarantee(table, column, "uniqueness", "unique"):
        yield audited.claim("contract_conflict", "may repeat", uniqueness.excerpt).conflict(guarantee)


def detect_parent_conflict(audited: AuditedEntry) -> Detections:
    """Compare the table that a column is said to refer to with the one in its test or its constraint."""
    table, column = audited.table, audited.column
    if not column:
        return
    declared_ids = {test.parent for test in tests_of_every_row(table, column, "referential_integrity")}
    declared_ids |= {
        constraint.parent
        for constraint in table.document.constraints
        if [name.lower() for name in constraint.columns] == [column.name.lower()]
    }
    labels = sorted(table.context.workspace.label(asset_id) for asset_id in declared_ids if asset_id)
    if not labels:
        return
    # Tables about the same thing, such as raw.customers and dim_customers, hold the same keys.
    declared_nouns = [names.row_subject(label.rpartition(".")[2]) for label in labels]
    for excerpt, parent, _ in claimed_parents(audited):
        if parent:
            claim = audited.claim("contract_conflict", f"refers to {parent.label}", excerpt)
            agrees = parent.id in declared_ids or names.row_subject(parent.name) in declared_nouns
            yield claim if agrees else claim.conflict(f"the YAML says {labels[0]}")


def detect_value_set_conflict(audited: AuditedEntry) -> Detections:
    """Compare a list of values with the list in a test such as accepted_values."""
    column = audited.column
    if not column:
        return
    for test in tests_of_every_row(audited.table, column, "possible_values"):
        argument = test.arguments.get("values") or test.arguments.get("value_set")
        if not isinstance(argument, list) or "{{" in str(argument):
            continue
        allowed = storable_values(column, [str(value) for value in argument if value is not None])
        for value_list in value_lists(audited.entry):
            listed = storable_values(column, value_list.values)
            overlaps = not set(map(str.lower, listed)).isdisjoint(map(str.lower, allowed))
            # A list that may be about something else counts only if it shares a value with the test.
            if not listed or not (value_list.is_definite or overlaps):
                continue
            if value_list.is_open:
                # The list only gives examples, so the test may allow more.
                agrees = not value_list.is_definite or set(listed) <= set(allowed)
            else:
                agrees = set(listed) == set(allowed)
            claim_text = f"one of {describe_values(audited, listed)}"
            claim = audited.claim("contract_conflict", claim_text, value_list.excerpt)
            test_says = f"its test {test.test} allows {describe_values(audited, allowed)}"
            yield claim if agrees else claim.conflict(test_says)


def detect_range_conflict(audited: AuditedEntry) -> Detections:
    """Compare the claimed bounds of a number with those in a test such as dbt_utils.accepted_range."""
    column = audited.column
    if not column or column.kind not in NUMBER_KINDS:
        return
    for test in tests_of_every_row(audited.table, column, "range"):
        limits = _numeric_limits(test)
        for stated in range_claims(audited.entry):
            if not fits_column(stated, column) or not stated.is_definite or stated.is_conditional:
                continue
            # An exclusive bound is not compared, because "> 0" and a minimum of 1 may well mean the same.
            ends = [end for end, bound in stated.bounds.items() if end in limits and bound.is_inclusive]
            if ends:
                claim = audited.claim("contract_conflict", str(stated), stated.excerpt)
                agrees = all(Decimal(stated.bounds[end].value) == limits[end] for end in ends)
                test_limits = ", ".join(f"{end} {limits[end]}" for end in ends)
                yield claim if agrees else claim.conflict(f"its test {test.test} has {test_limits}")


def _numeric_limits(test: DeclaredTest) -> dict[str, Decimal]:
    """Return a range test's "min" and "max", where they are plain numbers and not SQL."""
    limits = {}
    for end in ("min", "max"):
        text = str(test.arguments.get(end, test.arguments.get(f"{end}_value")))
        if _PLAIN_NUMBER.fullmatch(text):
            limits[end] = Decimal(text)
    return limits


def detect_primary_key_conflict(table: AuditedTable) -> Detections:
    """Compare the claimed primary key and grain with the contract's primary key."""
    contract_key = [
        name.lower()
        for constraint in table.document.constraints
        if constraint.type == "primary_key"
        for name in constraint.columns
    ]
    if not contract_key:
        return
    contract_says = f"the contract's primary key is {', '.join(contract_key)}"
    for key in claimed_primary_keys(table):
        claim = key.audited.claim("contract_conflict", key.claim_text, key.excerpt)
        agrees = set(map(str.lower, key.column_names)) == set(contract_key)
        yield claim if agrees else claim.conflict(contract_says)
    for audited in table.table_entries:
        grain = claimed_grain(audited)
        # A grain on other columns can be right too, but one on a part of the primary key cannot.
        if grain and grain.columns and {column.name.lower() for column in grain.columns} < set(contract_key):
            yield audited.claim("contract_conflict", grain.claim_text, grain.excerpt).conflict(contract_says)
