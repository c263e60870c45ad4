"""The detector that tests a list of allowed values against the data.

A detector yields a Claim that it found true, a Finding, or a PendingClaim that waits for dq's checks to run.
audited.py defines these, and ../records.py explains a finding's proof and level.
"""

from collections.abc import Sequence
from functools import partial

from dq.features.dictionary.detectors.audited import AuditedEntry, Claim, Detections, PendingClaim
from dq.features.dictionary.records import Finding
from dq.model import names
from dq.model.records import Outcome
from dq.model.words import count, shorten
from dq.project.privacy.marks import may_be_card, may_hold_personal_data
from dq.sentences import Statement
from dq.sentences.terms import parse_flag
from dq.warehouse.tables import NUMBER_KINDS, Question

MAX_LISTED_VALUES = 1_000
MAX_SHOWN_VALUES = 8
MAX_VALUES_OF_CATEGORY = 24
MAX_FETCHED_VALUES = 1_200

_NONE_OCCURS = "none of these occurs in the column, so they may be a list of something else"


def is_plain_list(statement: Statement) -> bool:
    """Return whether the statement lists the values of a column, for all rows. This module tests those."""
    is_for_all_rows = not statement.where and not statement.is_limited
    return statement.check == "possible_values" and is_for_all_rows and statement.certainty != "guessed"


def describe_values(audited: AuditedEntry, values: Sequence[str], row_counts: Sequence[int] = ()) -> str:
    """Return the first few values for a message, or only their number if they may be personal."""
    shown_values = values[:MAX_SHOWN_VALUES]
    looks_personal = (
        may_be_card if audited.column and audited.column.kind in NUMBER_KINDS else may_hold_personal_data
    )
    if audited.is_personal or any(map(looks_personal, shown_values)):
        return count(len(values), "value")
    labels = [repr(shorten(value, 40)) for value in shown_values]
    if row_counts:
        labels = [f"{label} {rows:,}x" for label, rows in zip(labels, row_counts, strict=False)]
    hidden_count = len(values) - len(shown_values)
    return ", ".join(labels) + (f" and {hidden_count:,} more" if hidden_count else "")


def _describe_stored_values(audited: AuditedEntry, rows_by_value: dict[str, int]) -> str:
    if not audited.may_show_stored_values:
        return count(len(rows_by_value), "value")
    return describe_values(audited, list(rows_by_value), list(rows_by_value.values()))


def detect_value_set_mismatch(audited: AuditedEntry) -> Detections:
    for stated in audited.claims.stated:
        statement = stated.statement
        if not is_plain_list(statement):
            continue
        # A table's entry, or another column's, may list a column's values too.
        listed = AuditedEntry(audited.table, audited.entry, audited.table.relation.find(statement.columns[0]))
        values = statement.arguments["values"]
        if listed.column and listed.column.kind == "boolean" and len(values) == 2:
            # No boolean could contradict the list.
            continue
        claim_text = f"{'among others' if statement.is_open else 'one of'} {describe_values(listed, values)}"
        claim = listed.claim("value_set_mismatch", claim_text, stated.excerpt)._replace(
            # Examples rule out no value, so they show little about the column.
            tested_columns=() if statement.is_open else statement.columns
        )
        if len(values) > MAX_LISTED_VALUES:
            yield claim.undecided(f"the list has over {MAX_LISTED_VALUES:,} values")
            continue
        list_question = listed.question("possible_values", values=values)
        value_questions = [listed.question("possible_values", values=[value]) for value in values]
        judge = partial(_judge_values, claim, statement, list_question)
        yield PendingClaim(claim, [list_question, *value_questions], judge)


def _judge_values(
    claim: Claim, statement: Statement, list_question: Question, outcomes: Sequence[Outcome]
) -> Finding | Claim | None:
    """Compare the listed values with the stored ones. Return None for examples of which none occurs.

    The first outcome is that of the whole list. Each other is that of a check that allows just one of the
    values, so every row fails it if that value is never stored.
    """
    audited, values = claim.audited, statement.arguments["values"]
    list_outcome, *value_outcomes = outcomes
    total_rows = list_outcome.rows_scanned or 0

    # These three map a stored value to its number of rows.
    rejected = _fetch_rejected_values(audited, values, list_question) if list_outcome.failed_rows else {}
    normalized_values = set(map(_normalize, values))
    wrong_case = {value: rows for value, rows in rejected.items() if _normalize(value) in normalized_values}
    unlisted = {value: rows for value, rows in rejected.items() if value not in wrong_case}
    if statement.is_open:
        # The list only gives examples.
        unlisted = {}

    normalized_wrong_case = set(map(_normalize, wrong_case))
    never_stored = [
        value
        for value, outcome in zip(values, value_outcomes, strict=True)
        if outcome.failed_rows == outcome.rows_scanned and _normalize(value) not in normalized_wrong_case
    ]

    # The data may show that the list is not a list of the column's values at all.
    is_certain = statement.certainty == "certain"
    if len(never_stored) == len(values):
        if statement.is_open:
            return None
        has_phrases = any(" " in value for value in values)
        if statement.certainty == "possible" or len(rejected) > MAX_VALUES_OF_CATEGORY or has_phrases:
            return claim.undecided(_NONE_OCCURS)
    is_partly_stored = len(never_stored) < len(values)
    if (
        not is_certain
        and (is_partly_stored or len(unlisted) > len(values))
        and 2 * sum(unlisted.values()) > total_rows
    ):
        return claim.undecided("most rows have other values, so the words may be about only some of them")

    faults = []
    if wrong_case:
        faults.append(f"stored in another case: {_describe_stored_values(audited, wrong_case)}")
    if unlisted:
        faults.append(f"not on the list: {_describe_stored_values(audited, unlisted)}")
    if never_stored and not _may_be_absent(never_stored, statement, audited):
        faults.append(f"never stored: {describe_values(audited, never_stored)}")
    if not faults and list_outcome.failed_rows and not rejected and not _mentions_blanks(statement):
        return claim.undecided(
            f"{count(list_outcome.failed_rows, 'row')} hold blank text, which it does not mention"
        )
    if not faults:
        return claim

    bad_rows = sum(wrong_case.values()) + sum(unlisted.values())
    # One of the fetched values may have been blank, and so have been dropped.
    is_undercount = unlisted and len(rejected) >= MAX_FETCHED_VALUES - 1
    summary = f"{'over ' if is_undercount else ''}{bad_rows:,} of {count(total_rows, 'row')} differ"
    measured = "; ".join([summary, *faults])
    if is_certain:
        return claim.finding("measured", "blocking" if bad_rows else "minor", measured)
    return claim.finding("screen", "major" if bad_rows else "minor", measured)


def _mentions_blanks(statement: Statement) -> bool:
    return statement.is_open or names.contains_any_phrase(statement.excerpt, "blanks? empty missing")


def _normalize(value: str) -> str:
    return value.strip().lower()


def _may_be_absent(never_stored: list[str], statement: Statement, audited: AuditedEntry) -> bool:
    """Return whether the values need not occur: examples, the numbers of a range, or one answer of a flag."""
    values = statement.arguments["values"]
    is_numeric = audited.column is not None and audited.column.kind in NUMBER_KINDS
    are_in_range = is_numeric and any(value not in statement.excerpt for value in values)
    is_flag = len(values) == 2 and all(parse_flag(value) is not None for value in values)
    return statement.is_open or are_in_range or (is_flag and len(never_stored) == 1)


def _fetch_rejected_values(audited: AuditedEntry, values: list[str], question: Question) -> dict[str, int]:
    """Return the row count of each stored value that is not on the list.

    Values that differ from a listed one only in case come first, so that the limit does not cut them off.
    """
    assert audited.column
    warehouse = audited.table.context.warehouse
    # The check's `bad` is the SQL condition for a bad row, and `bad_source` the FROM clause to apply it to.
    check = warehouse.check(question)
    column_as_text = warehouse.column_as_text(audited.column)
    lowered_values = ", ".join(
        f"lower({warehouse.macros.call('quote_text', warehouse.scope, value)})" for value in values
    )
    counts = warehouse.query(
        "select item, count(*) "
        f"from (select {column_as_text} as item from {check['bad_source']} where {check['bad']}) dq_bad "
        "group by item "
        f"order by case when lower(trim(item)) in ({lowered_values}) then 0 else 1 end, 2 desc, 1 "
        f"limit {MAX_FETCHED_VALUES}"
    )
    # Blank text is dropped, because whether a value may be missing is a separate claim.
    return {value: int(rows) for value, rows in counts.rows if value.strip()}
