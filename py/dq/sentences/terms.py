"""The things that a sentence compares: columns, literals, and formulas made of them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from dq.model import names
from dq.sentences.records import TIME_KINDS, Column, TermKind

NUMBER = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})")
DATE = re.compile(r"\d{4}-\d\d-\d\d")

_YES = re.compile(r"(?i)y|yes|true|t|1|x|✓|✔|✅")
_NO = re.compile(r"(?i)n|no|false|f|0|✗|❌")


def parse_flag(text: str) -> bool | None:
    """Return True for any spelling of yes, False for any spelling of no, and None for other text."""
    if _YES.fullmatch(text):
        return True
    return False if _NO.fullmatch(text) else None


class Term(NamedTuple):
    sql: str
    kind: TermKind
    # At most one of these two is set. If neither is, the term is a formula.
    column: Column | None = None
    literal: str | None = None
    # The word after a number, in the singular, such as "day" or "%".
    unit: str | None = None
    # True if the stored result of the formula has probably been rounded.
    is_inexact: bool = False
    # By how much the stored result may differ from the formula, if the words say so.
    tolerance: Decimal | None = None
    # True for a difference whose sign the words leave open.
    is_unsigned: bool = False
    # True for a time that is given as "3 days before the end", and not with a minus sign.
    is_in_words: bool = False
    # True if the SQL needs brackets inside a larger formula.
    has_operator: bool = False

    @property
    def is_formula(self) -> bool:
        return self.column is None and self.literal is None

    @property
    def reads_row(self) -> bool:
        """Whether the term has a column in it, unlike "0 - 100"."""
        return self.literal is None and re.search(r"[^\W\d]", self.sql.replace("nullif", "")) is not None

    @property
    def operand(self) -> str:
        return f"({self.sql})" if self.has_operator else self.sql

    def is_a(self, *kinds: TermKind) -> bool:
        return self.kind == "any" or self.kind in kinds


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def of_column(column: Column) -> Term:
    return Term(column.sql, column.kind, column=column)


def of_number(number: Decimal | int, unit: str | None = None) -> Term:
    text = f"{Decimal(number).normalize():f}"
    return Term(text, "number", literal=text, unit=unit)


def of_text(text: str) -> Term:
    return Term(quote(text), "text", literal=text)


def of_date(text: str) -> Term:
    return Term(f"date {quote(text)}", "date", literal=text)


def stored_spelling(subject: Term, text: str) -> str | None:
    """Return the column's value that the text means, whatever its letter case and its separators."""
    values = subject.column.values if subject.column else ()
    if text in values:
        return text
    return next((value for value in values if spoken(value) == spoken(text)), None)


def spoken(value: str) -> str:
    return re.sub(r"[\s_-]+", " ", value.lower()).strip()


def literal_sql(subject: Term, text: str) -> str | None:
    """Return the text as a literal of the subject's kind, or None if the subject cannot hold it."""
    if subject.kind == "boolean":
        flag = parse_flag(text)
        return None if flag is None else str(flag).lower()
    if subject.is_a("number") and NUMBER.fullmatch(text):
        return text
    if subject.kind in TIME_KINDS:
        return of_date(text).sql if DATE.fullmatch(text) else None
    return None if subject.kind == "number" else quote(text)


def combine(left: Term, operator: str, right: Term) -> Term | None:
    """Return the formula, or None if the operator does not suit the terms."""
    if operator == "||":
        return Term(f"{left.sql} || {right.sql}", "text", has_operator=True)
    if left.kind in TIME_KINDS:
        return _move_in_time(left, operator, right)
    if not (left.is_a("number") and right.is_a("number")):
        return None
    if right.unit == "%":
        # "The price plus 20%" adds a share of the price.
        share = Decimal(right.sql) / 100
        factor = {"+": 1 + share, "-": 1 - share}.get(operator, share)
        return combine(left, "/" if operator == "/" else "*", of_number(factor))
    is_inexact = left.is_inexact or right.is_inexact or operator in "*/"
    if operator == "/" and right.sql == "0":
        return None
    if operator == "/":
        sql = f"{left.operand} / {right.sql if right.literal else f'nullif({right.sql}, 0)'}"
    else:
        sql = f"{left.sql if operator in '+-' else left.operand} {operator} {right.operand}"
    tolerance = left.tolerance or right.tolerance
    return Term(sql, "number", is_inexact=is_inexact, tolerance=tolerance, has_operator=True)


TIME_UNITS = ("millisecond", "second", "minute", "hour", "day", "week", "month", "year")


_SHORT_TIME_UNITS = ("ms|millis", "secs?", "mins?", "h|hrs?", "nights?", "wks?", "mths?", "yrs?")


def time_unit_named(word: str) -> str | None:
    spellings = zip(TIME_UNITS, _SHORT_TIME_UNITS, strict=True)
    return next((unit for unit, short in spellings if re.fullmatch(f"{unit}s?|{short}", word)), None)


def time_unit_of(term: Term) -> str | None:
    """Return the unit of time after a number, or in a column's name."""
    words = names.split_words(term.column.name) if term.column else (term.unit or "",)
    # A name such as min_days has its unit last.
    return next(filter(None, map(time_unit_named, reversed(words))), None)


_UNITS_BY_QUANTITY = (
    "ms|milliseconds? secs?|seconds? mins?|minutes? hrs?|hours? days? weeks? months? years?",
    "mg g|grams? kg|kilos?|kilograms? lbs? oz ton(ne)?s?",
    "mm cm m|met(re|er)s? km|kilomet(re|er)s? miles? f(ee|oo)?t",
    "cents?|pence|minor dollars?|euros?",
    "bytes? kb mb gb",
)


def units_differ(first: str, second: str) -> bool:
    """Return whether two texts give different units for one quantity, as weight_grams and "kg" do."""
    for units in _UNITS_BY_QUANTITY:
        first_units, second_units = (
            {unit for unit in units.split() if names.contains_any_phrase(text, unit)}
            for text in (first, second)
        )
        if first_units and second_units and first_units.isdisjoint(second_units):
            return True
    return False


def _move_in_time(moment: Term, operator: str, other: Term) -> Term | None:
    if other.kind in TIME_KINDS and operator == "-":
        return time_between(other, moment, None)
    unit = time_unit_of(other) or ("day" if moment.kind == "date" else None)
    if operator not in "+-" or other.kind != "number" or not unit:
        return None
    interval = f"interval {other.sql} {unit}" if other.literal else f"{other.operand} * interval 1 {unit}"
    return Term(f"{moment.sql} {operator} {interval}", moment.kind, has_operator=True)


# Stands for the unit in a difference of times, until it is compared with something that has one.
UNKNOWN_UNIT = "'unknown unit'"


def time_between(start: Term, end: Term, unit: str | None) -> Term | None:
    if not (start.is_a(*TIME_KINDS) and end.is_a(*TIME_KINDS)):
        return None
    # People count either the whole units that have passed, or the boundaries that were crossed.
    is_exact = start.kind == end.kind == "date" and unit in ("day", None)
    sql = f"date_diff({quote(unit) if unit else UNKNOWN_UNIT}, {start.sql}, {end.sql})"
    return Term(
        sql, "number", tolerance=None if is_exact else Decimal(1), unit=unit or ("day" if is_exact else None)
    )


def fold(chain: Sequence[Term | str]) -> Term | None:
    """Return the formula for terms and the operators between them. Products come before sums."""
    parts = list(chain)
    for operators in (("*", "/"), ("+", "-", "||")):
        index = 1
        while index < len(parts):
            left, operator, right = parts[index - 1 : index + 2]
            if operator not in operators:
                index += 2
                continue
            assert isinstance(left, Term) and isinstance(operator, str) and isinstance(right, Term)
            if not (formula := combine(left, operator, right)):
                return None
            parts[index - 1 : index + 2] = [formula]
    (term,) = parts
    assert isinstance(term, Term)
    return term
