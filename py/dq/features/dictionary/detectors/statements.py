"""The detector that tests an entry's statements, each with the dq check that it was read as.

How much a bad row proves depends on how certain the reading is: only a certain one can block. Primary keys
and lists of values have detectors of their own. audited.py defines what a detector yields.
"""

from collections.abc import Sequence
from functools import partial

from dq.features.dictionary.claims.text import PROSE_FIELDS
from dq.features.dictionary.detectors.audited import AuditedEntry, Claim, Detections, PendingClaim
from dq.features.dictionary.detectors.values import is_plain_list
from dq.features.dictionary.records import Finding
from dq.features.statements import question_of
from dq.model import names
from dq.model.records import Outcome
from dq.model.words import count
from dq.sentences import Statement

# If at least this share of the rows contradicts a doubtful reading, the words probably mean something else.
_SHARES_THAT_REFUTE_READING = {"possible": 0.25, "guessed": 0.1}
# The key of another table repeats freely, so a doubtful key must be very nearly unique.
_SHARE_THAT_REFUTES_KEY = 0.05


def detect_false_statements(audited: AuditedEntry) -> Detections:
    for stated in audited.claims.stated:
        statement, claim = stated.statement, audited.claim_of(stated)
        is_firm = statement.certainty == "certain" and not statement.is_limited
        if statement.obstacle and statement.arguments.get("field") and is_firm:
            # The entry names a column that the other table lacks.
            yield claim.finding("measured", "blocking", statement.obstacle)
        elif statement.obstacle:
            yield claim.undecided(statement.obstacle)
        elif not statement.is_primary_key and not is_plain_list(statement) and not statement.is_open:
            yield pending_claim(claim, statement)


def pending_claim(claim: Claim, statement: Statement) -> PendingClaim:
    audited = claim.audited
    questions = [question_of(statement, audited.table.relation, audited.table.context.warehouse)]
    if statement.is_percentage:
        column_name = statement.columns[0]
        questions += [
            audited.question("range", column_name=column_name, min=-1, max=1),
            audited.question("data_type", column_name=column_name, type="bigint"),
        ]
    return PendingClaim(
        claim, questions, partial(_judge, claim, statement), is_guess=statement.certainty == "guessed"
    )


def _judge(claim: Claim, statement: Statement, outcomes: Sequence[Outcome]) -> Finding | Claim | None:
    outcome, *scale_outcomes = outcomes
    rows, bad_rows = outcome.rows_scanned or 0, outcome.failed_rows or 0
    if scale_outcomes and (finding := _doubt_percentages(claim, *scale_outcomes)):
        return finding
    if not bad_rows:
        return claim
    measured = _describe_bad_rows(claim.audited, statement, bad_rows, rows)
    if statement.is_limited:
        return claim.undecided(f"{measured}, and dq cannot tell whether they are meant")
    may_be_loose = (
        claim.excerpt is not None
        and claim.excerpt.field in PROSE_FIELDS
        and not statement.has_verb
        and statement.topic in ("format", "formula", "order", "range")
        and 2 * bad_rows > rows
    )
    if statement.certainty == "certain" and statement.topic != "unit" and not may_be_loose:
        return claim.finding("measured", "blocking", measured)
    refuting_share = _SHARES_THAT_REFUTE_READING.get(statement.certainty)
    if refuting_share and statement.check == "uniqueness":
        refuting_share = _SHARE_THAT_REFUTES_KEY
    if not refuting_share or bad_rows < refuting_share * rows:
        return claim.finding("screen", "major", measured)
    if statement.topic == "uniqueness" and _looks_like_foreign_key(claim.audited):
        # It is the "unique identifier" of some other thing than the table's rows.
        return None
    return claim.undecided(f"{measured}, so the words may be about something else")


def _looks_like_foreign_key(audited: AuditedEntry) -> bool:
    is_first = audited.column == audited.table.relation.columns[0]
    return names.is_identifier(audited.column_name or "") and not is_first


def _describe_bad_rows(audited: AuditedEntry, statement: Statement, bad_rows: int, rows: int) -> str:
    if statement.check == "uniqueness":
        # The bad rows are the repeats, so the others are the distinct keys.
        key = ", ".join(statement.columns)
        key = key if len(statement.columns) == 1 else f"({key})"
        return f"{count(rows, 'row')} over {rows - bad_rows:,} {key}"
    if statement.parent:
        fault = f"have no {statement.parent.label}.{statement.arguments['field']}"
    elif statement.check == "completeness":
        fault = "are null or blank" if statement.arguments["empty_is_missing"] else "are null"
    else:
        fault = "are outside" if statement.topic == "range" else "differ"
    is_about_size = statement.topic in ("range", "unit") and statement.columns == (audited.column_name,)
    return f"{bad_rows:,} of {count(rows, 'row')} {fault}{_extremes(audited) if is_about_size else ''}"


def _extremes(audited: AuditedEntry) -> str:
    """Return an ending with the column's minimum and maximum, if they may be shown."""
    profile = audited.profile
    if profile and profile.min is not None and not audited.is_personal:
        return f"; values run from {profile.min} to {profile.max}"
    return ""


def _doubt_percentages(claim: Claim, within_one: Outcome, whole: Outcome) -> Finding | None:
    """Return a finding if the percentages look like fractions: at most 1% of them lie beyond 1."""
    rows, rows_beyond_one = within_one.rows_scanned or 0, within_one.failed_rows or 0
    if rows_beyond_one * 100 > rows:
        return None
    claim = claim._replace(kind="unit_mismatch", text="percent")
    measured = (
        f"{rows - rows_beyond_one:,} of {count(rows, 'row')} lie between -1 and 1{_extremes(claim.audited)}"
    )
    if whole.failed_rows:
        return claim.finding("screen", "major", f"fractions: {measured}")
    return claim.undecided(f"{measured}; all are whole numbers, so they may be percentages")
