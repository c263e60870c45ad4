"""Claims on values, ranges and units, against the data."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from dq.features.dictionary.claims.ranges import Range, ranges, special_values
from dq.features.dictionary.claims.text import flag
from dq.features.dictionary.claims.units import scale
from dq.features.dictionary.claims.values import MOST_VALUES, Values, listed_values
from dq.features.dictionary.detectors.subject import AuditedEntry, Claim, Found, Trial
from dq.features.dictionary.records import Finding, Level
from dq.model import names
from dq.model.records import Outcome
from dq.model.words import count, shorten
from dq.project.privacy.marks import holds_personal, may_be_card
from dq.warehouse.tables import MOMENTS, NUMBERS, Column, Question

MOST_SHOWN = 8
MOST_FETCHED = 1_200

_NUMBER = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def as_stored(column: Column, values: Sequence[str]) -> list[str]:
    """Those that the column could hold, each in one spelling."""
    if column.kind == "boolean":
        return list(dict.fromkeys(str(found).lower() for each in values if (found := flag(each)) is not None))
    if column.kind in NUMBERS:
        values = [each for value in values for each in _spelt_out(value, len(values))]
        return list(
            dict.fromkeys(f"{Decimal(each).normalize():f}" for each in values if _NUMBER.fullmatch(each))
        )
    return list(filter(_DATE.match, values)) if column.kind in MOMENTS else list(values)


def _spelt_out(value: str, among: int) -> list[str]:
    """In "0, 1-5, 99", the range stands for its whole numbers."""
    found = re.fullmatch(r"(\d{1,3}) ?(?:[-\u2013]|to) ?(\d{1,3})", value)
    return [str(each) for each in range(int(found[1]), int(found[2]) + 1)] if found and among > 1 else [value]


def shown(subject: AuditedEntry, values: Sequence[str], notes: Sequence[str] = ()) -> str:
    """Only a count, where they may be personal."""
    is_number = subject.column and subject.column.kind in NUMBERS
    if subject.is_withheld or any(map(may_be_card if is_number else holds_personal, values[:MOST_SHOWN])):
        return count(len(values), "value")
    listed = [
        repr(shorten(value, 40)) + "".join(notes[place : place + 1])
        for place, value in enumerate(values[:MOST_SHOWN])
    ]
    return ", ".join(listed) + (f" and {len(values) - MOST_SHOWN:,} more" if values[MOST_SHOWN:] else "")


def _stored_values(subject: AuditedEntry, rows_by_value: dict[str, int]) -> str:
    if not subject.shows_rows:
        return count(len(rows_by_value), "value")
    return shown(subject, list(rows_by_value), [f" {rows:,}x" for rows in rows_by_value.values()])


def value_set(subject: AuditedEntry) -> Found:
    column, profile = subject.column, subject.profile
    if not column or not profile:
        return
    for listed in listed_values(subject.entry):
        values = as_stored(column, listed.values)
        is_whole = all(as_stored(column, [each, each]) for each in listed.values)
        if not listed.is_firm and (
            not is_whole or (profile.distinct or 0) > max(60, 3 * len(values)) or column.kind == "opaque"
        ):
            continue
        text = (
            f"{'among others' if listed.is_open else 'one of'} "
            f"{shown(subject, values) if values else 'its list'}"
        )
        claim = subject.claim("value_set_mismatch", text, listed.said)
        if not is_whole or len(values) > MOST_VALUES:
            yield claim.undecided(
                f"the list has over {MOST_VALUES:,} values"
                if is_whole
                else f"not every listed value fits {column.type}"
            )
            continue
        questions = [
            subject.ask("possible_values", values=each) for each in (values, *([value] for value in values))
        ]
        yield Trial(
            claim, questions, partial(_judge_values, claim, listed._replace(values=values), questions[0])
        )


def _others(subject: AuditedEntry, listed: Values, question: Question) -> dict[str, int]:
    """The values that are not on the list, with their rows. Those that differ in case alone come first."""
    warehouse = subject.table.context.warehouse
    assert subject.column
    check, text = warehouse.check(question), warehouse.as_text(subject.column.sql)
    folded = ", ".join(
        f"lower({warehouse.macros.call('quote_text', warehouse.scope, each)})" for each in listed.values
    )
    table = warehouse.query(
        f"select item, count(*) from (select {text} as item from {check['bad_source']} where "
        f"{check['bad']}) dq_bad "
        f"group by item order by case when lower(trim(item)) in ({folded}) then 0 else 1 end, 2 desc, "
        f"1 limit {MOST_FETCHED}"
    )
    # Whether a value may be missing is another claim.
    return {item: int(rows) for item, rows in table.rows if item.strip()}


def _judge_values(
    claim: Claim, listed: Values, question: Question, outcomes: Sequence[Outcome]
) -> Finding | Claim | None:
    subject, (whole, *singles) = claim.subject, outcomes
    others = _others(subject, listed, question) if whole.failed_rows else {}
    folded = {each.strip().lower() for each in listed.values}
    recased = {item: rows for item, rows in others.items() if item.strip().lower() in folded}
    missing = {} if listed.is_open else {item: rows for item, rows in others.items() if item not in recased}
    seen = {item.strip().lower() for item in recased}
    stale = [
        value
        for value, outcome in zip(listed.values, singles, strict=True)
        if outcome.failed_rows == outcome.rows_scanned and value.strip().lower() not in seen
    ]
    if not listed.is_firm and len(stale) == len(listed.values):
        could_be = len(stale) >= 3 and len(others) <= len(stale) + 1 and not listed.is_open
        return claim.undecided("none of these occurs, so they may not be its values") if could_be else None
    if len(stale) == len(listed.values) and (
        len(others) > MOST_SHOWN * 3 or any(" " in each for each in stale)
    ):
        return claim.undecided("none of these occurs, so they may not be its values")
    if (
        not listed.is_firm
        and len(missing) > len(listed.values)
        and 2 * sum(missing.values()) > (whole.rows_scanned or 0)
    ):
        # It explains a few special values, as in "-1 = unknown, 0 = no wait".
        return None
    is_sure = listed.is_firm or 2 * len(stale) <= len(listed.values)
    if (
        subject.column
        and subject.column.kind in NUMBERS
        and re.search(r"\d ?([-\u2013]|to) ?\d", listed.said.text)
    ):
        stale = []
    # Examples need not occur, nor need both answers of a flag.
    if listed.is_open or (
        len(listed.values) == 2 and len(stale) == 1 and all(flag(each) is not None for each in listed.values)
    ):
        stale = []

    parts = [
        f"{title}: {_stored_values(subject, found)}"
        for title, found in (("stored in another case", recased), ("not on the list", missing))
        if found
    ]
    parts += [f"never stored: {shown(subject, stale)}"] if stale else []
    if not parts:
        return claim
    bad = sum(recased.values()) + sum(missing.values())
    rows = (
        f"{'over ' * (len(others) >= MOST_FETCHED - 1 and bool(missing))}{bad:,} of "
        f"{count(whole.rows_scanned or 0, 'row')} differ"
    )
    level: Level = "minor" if not bad else "blocking" if is_sure else "major"
    return claim.finding("measured" if is_sure else "screen", level, "; ".join([rows, *parts]))


def extent(subject: AuditedEntry) -> str:
    profile = subject.profile
    return (
        f"; values run from {profile.min} to {profile.max}"
        if profile and profile.min is not None and not subject.is_withheld
        else ""
    )


def fitting_ranges(subject: AuditedEntry) -> list[Range]:
    """A label such as "5-10" on text is no range, nor is "2010-2012" on a date."""
    column = subject.column
    if not column or column.kind not in NUMBERS + MOMENTS:
        return []
    pattern = _DATE if column.kind in MOMENTS else _NUMBER
    return [
        each
        for each in ranges(subject.entry)
        if each.bounds and all(pattern.fullmatch(end.value) for end in each.bounds.values())
    ]


def range_(subject: AuditedEntry) -> Found:
    column, profile, fitting = subject.column, subject.profile, fitting_ranges(subject)
    if not column or not profile:
        return
    for each in ranges(subject.entry):
        claim = subject.claim("range_mismatch", str(each) or "a range", each.said)
        if each in fitting:
            inside = subject.ask("range", **{end: bound.value for end, bound in each.bounds.items()})
            ends = [
                subject.ask("possible_values", values=[bound.value])
                for bound in each.bounds.values()
                if not bound.is_allowed
            ]
            special = [subject.ask("possible_values", values=[value]) for value in _excepted(subject, each)]
            yield Trial(claim, [inside, *ends, *special], partial(_judge_range, claim, each, len(ends)))
        elif each.said.field == "range" or (
            each.is_firm
            and each.said.field != "values"
            and profile.inferred_type
            and not listed_values(subject.entry)
        ):
            yield claim.undecided(
                f"such a range cannot be tested on {column.type}" if each.bounds else "dq cannot read it"
            )


def _excepted(subject: AuditedEntry, claimed: Range) -> list[str]:
    """The special values that the entry allows outside its range."""
    if not subject.column or subject.column.kind not in NUMBERS:
        return []

    def is_outside(value: Decimal) -> bool:
        gaps = {
            end: (Decimal(each.value) - value) * (1 if end == "min" else -1)
            for end, each in claimed.bounds.items()
        }
        return any(gap > 0 or (gap == 0 and not claimed.bounds[end].is_allowed) for end, gap in gaps.items())

    return [
        each for each in as_stored(subject.column, special_values(subject.entry)) if is_outside(Decimal(each))
    ]


def _judge_range(claim: Claim, claimed: Range, ends: int, outcomes: Sequence[Outcome]) -> Finding | Claim:
    """After the range's own outcome come those of the ends that it leaves out, and of the special values."""
    rows = outcomes[0].rows_scanned or 0
    equal = [rows - (each.failed_rows or 0) for each in outcomes[1:]]
    bad = (outcomes[0].failed_rows or 0) + sum(equal[:ends]) - sum(equal[ends:])
    measured = f"{bad:,} of {count(rows, 'row')} are outside{extent(claim.subject)}"
    if not bad:
        return claim
    if claimed.is_conditional:
        return claim.undecided(f"{measured}, and dq cannot test the condition")
    if claimed.is_firm:
        return claim.finding("measured", "blocking", measured)
    return (
        claim.finding("screen", "major", measured)
        if 2 * bad < rows
        else claim.undecided(f"{measured}, so it may bound something else")
    )


def unit(subject: AuditedEntry) -> Found:
    if not subject.column or subject.column.kind not in NUMBERS or not (found := scale(subject.entry)):
        return
    said, name = found
    if said.field != "unit" and names.is_identifier(subject.column.name):
        return
    claim = subject.claim("unit_mismatch", name, said)

    def judge(outcomes: Sequence[Outcome]) -> Finding | Claim:
        rows = outcomes[0].rows_scanned or 0
        large, broken = (each.failed_rows or 0 for each in outcomes)
        if name == "percent" and large * 100 <= rows:
            measured = f"{rows - large:,} of {count(rows, 'row')} lie between -1 and 1{extent(subject)}"
            return (
                claim.finding("screen", "major", f"fractions: {measured}")
                if broken
                else claim.undecided(f"{measured}, all whole")
            )
        if name == "fraction" and large * 2 > rows:
            return claim.finding(
                "screen", "major", f"{large:,} of {count(rows, 'row')} lie beyond 1{extent(subject)}"
            )
        if name == "cents" and broken * 2 > rows:
            return claim.finding(
                "screen", "major", f"{broken:,} of {count(rows, 'row')} are not whole{extent(subject)}"
            )
        return claim

    yield Trial(claim, [subject.ask("range", min=-1, max=1), subject.ask("data_type", type="bigint")], judge)
