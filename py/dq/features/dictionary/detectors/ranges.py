"""Detectors that test the size of a column's values: its claimed range, and its unit.

A detector yields a Claim that it found true, a Finding, or a PendingClaim that waits for dq's checks to run.
audited.py defines these, and ../records.py explains a finding's proof and level.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from dq.features.dictionary.claims.ranges import RangeClaim, range_claims, special_values
from dq.features.dictionary.claims.units import Scale, scale_claim
from dq.features.dictionary.claims.values import value_lists
from dq.features.dictionary.detectors.audited import AuditedEntry, Claim, Detections, PendingClaim
from dq.features.dictionary.detectors.values import DATE_LITERAL, NUMBER_LITERAL, storable_values
from dq.features.dictionary.records import Finding
from dq.model import names
from dq.model.records import Outcome
from dq.model.words import count
from dq.warehouse.tables import DATE_AND_TIME_KINDS, NUMBER_KINDS, Column


def fits_column(stated: RangeClaim, column: Column) -> bool:
    """Return whether the bounds have the column's type. "5-10" on text and "2010-2012" on a date do not."""
    if column.kind not in NUMBER_KINDS + DATE_AND_TIME_KINDS or not stated.bounds:
        return False
    literal = DATE_LITERAL if column.kind in DATE_AND_TIME_KINDS else NUMBER_LITERAL
    return all(literal.fullmatch(bound.value) for bound in stated.bounds.values())


def detect_range_mismatch(audited: AuditedEntry) -> Detections:
    column, profile = audited.column, audited.profile
    if not column or not profile:
        return
    for stated in range_claims(audited.entry):
        claim = audited.claim("range_mismatch", str(stated) or "a range", stated.excerpt)
        if fits_column(stated, column):
            yield _pending_range_claim(claim, stated, column)
            continue
        # A range that does not fit is usually a label. It is reported only if it was surely meant as a
        # range: it is in the range field, or in the prose of a text column that holds numbers or dates.
        is_meant_as_range = stated.excerpt.field == "range" or (
            stated.is_definite
            and stated.excerpt.field != "values"
            and profile.inferred_type
            and not value_lists(audited.entry)
        )
        if is_meant_as_range:
            yield claim.undecided(
                f"such a range cannot be tested on {column.type}"
                if stated.bounds
                else "dq cannot read this range"
            )


def _pending_range_claim(claim: Claim, stated: RangeClaim, column: Column) -> PendingClaim:
    """Return a test of the range.

    dq's range check always includes its bounds, and knows no special values such as "99 if not answered".
    So two corrections are counted: rows on an exclusive bound are added to its bad rows, and rows with a
    special value are taken off.
    """
    audited = claim.audited
    exclusive_bounds = [bound.value for bound in stated.bounds.values() if not bound.is_inclusive]
    exceptions = []
    if column.kind in NUMBER_KINDS:
        special_numbers = storable_values(column, special_values(audited.entry))
        exceptions = [number for number in special_numbers if _is_outside(Decimal(number), stated)]

    def judge(outcomes: Sequence[Outcome]) -> Finding | Claim:
        range_outcome, *value_outcomes = outcomes
        rows = range_outcome.rows_scanned or 0
        # Each of these checks allows a single value, so the rows that pass are those that hold it.
        equal_rows = [rows - (outcome.failed_rows or 0) for outcome in value_outcomes]
        rows_on_bounds = sum(equal_rows[: len(exclusive_bounds)])
        excepted_rows = sum(equal_rows[len(exclusive_bounds) :])
        bad_rows = (range_outcome.failed_rows or 0) + rows_on_bounds - excepted_rows
        return _judge_range(claim, stated, bad_rows, rows)

    range_question = audited.question("range", **{end: bound.value for end, bound in stated.bounds.items()})
    value_questions = [
        audited.question("possible_values", values=[value]) for value in exclusive_bounds + exceptions
    ]
    return PendingClaim(claim, [range_question, *value_questions], judge)


def _is_outside(number: Decimal, stated: RangeClaim) -> bool:
    for end, bound in stated.bounds.items():
        limit = Decimal(bound.value)
        is_beyond = number < limit if end == "min" else number > limit
        if is_beyond or (number == limit and not bound.is_inclusive):
            return True
    return False


def _judge_range(claim: Claim, stated: RangeClaim, bad_rows: int, rows: int) -> Finding | Claim:
    if not bad_rows:
        return claim
    measured = _describe_rows(claim.audited, bad_rows, rows, "are outside")
    if stated.is_conditional:
        return claim.undecided(f"{measured}, and dq cannot test the condition")
    if stated.is_definite:
        return claim.finding("measured", "blocking", measured)
    # The range may not be about this column. It probably is if most rows are inside it.
    if 2 * bad_rows < rows:
        return claim.finding("screen", "major", measured)
    return claim.undecided(f"{measured}, so the range may be about something else")


def _describe_rows(audited: AuditedEntry, matching_rows: int, rows: int, predicate: str) -> str:
    """Return text such as "3 of 40 rows are outside", with the minimum and maximum if they may be shown."""
    text = f"{matching_rows:,} of {count(rows, 'row')} {predicate}"
    profile = audited.profile
    if profile and profile.min is not None and not audited.is_personal:
        return f"{text}; values run from {profile.min} to {profile.max}"
    return text


def detect_unit_mismatch(audited: AuditedEntry) -> Detections:
    """Test that percentages and fractions are not mixed up, and that cents are whole numbers."""
    column = audited.column
    if not column or column.kind not in NUMBER_KINDS or not (stated := scale_claim(audited.entry)):
        return
    # The prose of a column such as discount_id describes the thing, and not the number that identifies it.
    if stated.excerpt.field != "unit" and names.is_identifier(column.name):
        return
    claim = audited.claim("unit_mismatch", stated.scale, stated.excerpt)
    questions = [audited.question("range", min=-1, max=1), audited.question("data_type", type="bigint")]
    yield PendingClaim(claim, questions, partial(_judge_scale, claim, stated.scale))


def _judge_scale(claim: Claim, scale: Scale, outcomes: Sequence[Outcome]) -> Finding | Claim:
    """Doubt percentages if at most 1% lie beyond 1, fractions if most do, and cents if most are not whole."""
    range_outcome, integer_outcome = outcomes
    rows = range_outcome.rows_scanned or 0
    rows_beyond_one = range_outcome.failed_rows or 0
    fractional_rows = integer_outcome.failed_rows or 0
    if scale == "percent" and rows_beyond_one * 100 <= rows:
        measured = _describe_rows(claim.audited, rows - rows_beyond_one, rows, "lie between -1 and 1")
        if fractional_rows:
            return claim.finding("screen", "major", f"fractions: {measured}")
        return claim.undecided(f"{measured}; all are whole numbers, so they may be percentages")
    if scale == "fraction" and rows_beyond_one * 2 > rows:
        measured = _describe_rows(claim.audited, rows_beyond_one, rows, "lie beyond 1")
        return claim.finding("screen", "major", measured)
    if scale == "cents" and fractional_rows * 2 > rows:
        measured = _describe_rows(claim.audited, fractional_rows, rows, "are not whole")
        return claim.finding("screen", "major", measured)
    return claim
