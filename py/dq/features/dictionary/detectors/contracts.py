"""Detectors that compare claims with what the project enforces: its contracts and its tests.

A detector yields a Claim that it found true, or a Finding (see audited.py). No query can settle which side of
a conflict is right, so a person must confirm each one.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from dq.features.dictionary.claims.entry_claims import Stated
from dq.features.dictionary.claims.text import Excerpt
from dq.features.dictionary.claims.types import parse_type, type_difference
from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable, Detections
from dq.features.dictionary.detectors.keys import claimed_grains, claimed_primary_keys
from dq.features.dictionary.detectors.values import describe_values
from dq.features.statements import column_for_reading
from dq.model import names
from dq.model.catalogue import equivalent_check
from dq.model.documents import DeclaredTest
from dq.sentences import terms
from dq.sentences.predicates import storable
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
    for allowed, claim_text, check, constraint_type in (
        ("nulls", "may be null", "completeness", "not_null"),
        ("duplicates", "may repeat", "uniqueness", "unique"),
    ):
        excerpt = audited.claims.allowed.get(allowed)
        if excerpt and (guarantee := _describe_guarantee(table, column, check, constraint_type)):
            yield audited.claim("contract_conflict", claim_text, excerpt).conflict(guarantee)


def _firm_claims(audited: AuditedEntry, check: str) -> Iterator[Stated]:
    """Yield the entry's claims of one check that are certain, and are about every row of its own column."""
    for stated in audited.claims.stated:
        statement = stated.statement
        is_firm = statement.certainty == "certain" and not statement.where and not statement.is_limited
        if is_firm and (statement.check, statement.columns) == (check, (audited.column_name,)):
            yield stated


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
    for stated in _firm_claims(audited, "referential_integrity"):
        if parent := stated.statement.parent:
            claim = audited.claim("contract_conflict", stated.statement.text, stated.excerpt)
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
        tested_values = tuple(str(value) for value in argument if value is not None)
        allowed = storable(terms.of_column(column_for_reading(column)), tested_values)
        for stated in _firm_claims(audited, "possible_values"):
            listed = stated.statement.arguments["values"]
            if stated.statement.is_open:
                continue
            agrees = set(listed) == set(allowed)
            claim_text = f"one of {describe_values(audited, listed)}"
            claim = audited.claim("contract_conflict", claim_text, stated.excerpt)
            test_says = f"its test {test.test} allows {describe_values(audited, allowed)}"
            yield claim if agrees else claim.conflict(test_says)


def detect_range_conflict(audited: AuditedEntry) -> Detections:
    """Compare the claimed bounds of a number with those in a test such as dbt_utils.accepted_range."""
    column = audited.column
    if not column or column.kind not in NUMBER_KINDS:
        return
    for test in tests_of_every_row(audited.table, column, "range"):
        limits = _numeric_limits(test)
        for stated in _firm_claims(audited, "range"):
            bounds = stated.statement.arguments
            ends = [end for end in bounds if end in limits]
            if ends and stated.statement.topic == "range":
                claim = audited.claim_of(stated)._replace(kind="contract_conflict", tested_columns=())
                agrees = all(Decimal(bounds[end]) == limits[end] for end in ends)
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
        claim = key.audited.claim_of(key.stated)._replace(kind="contract_conflict", tested_columns=())
        agrees = set(map(str.lower, key.column_names)) == set(contract_key)
        yield claim if agrees else claim.conflict(contract_says)
    for grain in claimed_grains(table):
        # A grain on other columns can be right too, but one on a part of the primary key cannot.
        if set(map(str.lower, grain.column_names)) < set(contract_key):
            yield (
                grain.audited.claim_of(grain.stated)
                ._replace(kind="contract_conflict", tested_columns=())
                .conflict(contract_says)
            )
