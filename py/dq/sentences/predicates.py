"""What a sentence says of a term, such as "is at least 5", and the checks that test it.

A predicate that does not suit its subject, like "in upper case" of a number, gives no statement and no SQL.
That is how most wrong readings of a sentence are told from the right one.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, ClassVar, Literal

from dq.model import names
from dq.sentences import terms
from dq.sentences.records import TIME_KINDS, Statement, Topic
from dq.sentences.terms import Term

_OPPOSITE_OPERATORS = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def on_column(subject: Term, topic: Topic, check: str, text: str, **arguments: Any) -> list[Statement]:
    return [Statement(topic, check, (subject.column.name,), text, arguments)] if subject.column else []


def as_expression(subject: Term, topic: Topic, sql: str | None, text: str | None = None) -> list[Statement]:
    if not sql:
        return []
    columns = (subject.column.name,) if subject.column else ()
    return [Statement(topic, "expression", columns, text or sql, {"expression": sql})]


@dataclass(frozen=True)
class Predicate:
    # True if "can be" before it names all that the column can be.
    is_exhaustive: ClassVar[bool] = False
    # True if it allows something, so that there is nothing to test.
    is_allowance: ClassVar[bool] = False

    @property
    def is_one_value(self) -> bool:
        """Whether it only names a value, such as null, true or 0."""
        return isinstance(self, Missing | OneOf | Truth)

    @property
    def is_mere_presence(self) -> bool:
        return isinstance(self, Present) or self == Truth(is_on=True)

    def sql(self, subject: Term) -> str | None:
        """Return the predicate as a SQL condition, if it has such a form."""
        return None

    def statements(self, subject: Term) -> list[Statement]:
        return as_expression(subject, "formula", self.sql(subject))

    def negated(self) -> "Predicate":
        return Not(self)


@dataclass(frozen=True)
class Not(Predicate):
    predicate: Predicate

    def sql(self, subject: Term) -> str | None:
        sql = self.predicate.sql(subject)
        return sql and f"not ({sql})"

    def statements(self, subject: Term) -> list[Statement]:
        positive = self.predicate.statements(subject)
        if not positive or not self.sql(subject):
            return []
        text = f"not {' and '.join(statement.text for statement in positive)}"
        return as_expression(subject, positive[0].topic, self.sql(subject), text)

    def negated(self) -> Predicate:
        return self.predicate


@dataclass(frozen=True)
class AllOf(Predicate):
    predicates: tuple[Predicate, ...]

    def sql(self, subject: Term) -> str | None:
        return _join_sql(self.predicates, subject, "and")

    def statements(self, subject: Term) -> list[Statement]:
        groups = [predicate.statements(subject) for predicate in self.predicates]
        return [statement for group in groups for statement in group] if all(groups) else []


@dataclass(frozen=True)
class AnyOf(Predicate):
    predicates: tuple[Predicate, ...]

    def sql(self, subject: Term) -> str | None:
        return _join_sql(self.predicates, subject, "or")

    def statements(self, subject: Term) -> list[Statement]:
        # The checks skip nulls, so "positive or null" is "positive".
        others = [predicate for predicate in self.predicates if not isinstance(predicate, Missing)]
        if not others:
            return Missing(counts_blanks=True).statements(subject)
        groups = [predicate.statements(subject) for predicate in others]
        if len(others) == 1 or not all(groups):
            return groups[0] if len(others) == 1 else []
        alternatives = [group[0] for group in groups]
        text = " or ".join(statement.text for statement in alternatives)
        if all(len(group) == 1 and group[0].check == "regex" for group in groups):
            pattern = "|".join(statement.arguments["pattern"] for statement in alternatives)
            return on_column(subject, "format", "regex", text, pattern=pattern)
        return as_expression(subject, alternatives[0].topic, AnyOf(tuple(others)).sql(subject))

    def negated(self) -> Predicate:
        return AllOf(tuple(predicate.negated() for predicate in self.predicates))


def _join_sql(predicates: tuple[Predicate, ...], subject: Term, operator: str) -> str | None:
    conditions = [predicate.sql(subject) for predicate in predicates]
    return "(" + f" {operator} ".join(filter(None, conditions)) + ")" if all(conditions) else None


@dataclass(frozen=True)
class Present(Predicate):
    counts_blanks: bool = True

    def sql(self, subject: Term) -> str:
        if self.counts_blanks and subject.kind == "text":
            return f"coalesce(trim({subject.sql}), '') <> ''"
        return f"{subject.operand} is not null"

    def statements(self, subject: Term) -> list[Statement]:
        text = "always has a value" if self.counts_blanks else "never null"
        return on_column(subject, "nullability", "completeness", text, empty_is_missing=self.counts_blanks)

    def negated(self) -> Predicate:
        return Missing(self.counts_blanks)


@dataclass(frozen=True)
class Required(Present):
    def negated(self) -> Predicate:
        return Allowed("nulls")


@dataclass(frozen=True)
class Missing(Predicate):
    counts_blanks: bool = False

    def sql(self, subject: Term) -> str:
        if self.counts_blanks and subject.kind == "text":
            return f"coalesce(trim({subject.sql}), '') = ''"
        return f"{subject.operand} is null"

    def statements(self, subject: Term) -> list[Statement]:
        return as_expression(subject, "nullability", self.sql(subject), "null")

    def negated(self) -> Predicate:
        return Present(self.counts_blanks)


@dataclass(frozen=True)
class OneOf(Predicate):
    values: tuple[str, ...]
    is_open: bool = False
    # True for a bare word, which is a value only if the column holds it.
    must_be_stored: bool = False

    def sql(self, subject: Term) -> str | None:
        stored = [terms.stored_spelling(subject, value) for value in self.values]
        if self.is_open or (self.must_be_stored and not all(stored)):
            return None
        literals = [
            terms.literal_sql(subject, spelling or value)
            for spelling, value in zip(stored, self.values, strict=True)
        ]
        if not all(literals):
            return None
        listing = ", ".join(filter(None, literals))
        return f"{subject.operand} = {listing}" if len(literals) == 1 else f"{subject.operand} in ({listing})"

    def statements(self, subject: Term) -> list[Statement]:
        values = self.values
        if subject.column and subject.column.decimals == 0 and len(values) > 1:
            values = tuple(number for value in values for number in _whole_numbers(value))
        if not replace(self, values=values, is_open=False).sql(subject):
            return []
        if self.must_be_stored:
            values = tuple(terms.stored_spelling(subject, value) or value for value in values)
        text = f"{'among others' if self.is_open else 'one of'} {', '.join(values)}"
        statements = on_column(
            subject, "value_set", "possible_values", text, values=storable(subject, values)
        )
        return [replace(statement, is_open=self.is_open) for statement in statements]


def _whole_numbers(value: str) -> list[str]:
    """Among other values, as in "0, 1-5, 99", a range stands for its whole numbers."""
    match = re.fullmatch(r"(\d{1,3}) ?(?:-|to) ?(\d{1,3})", value)
    return list(map(str, range(int(match[1]), int(match[2]) + 1))) if match else [value]


def storable(subject: Term, values: tuple[str, ...]) -> list[str]:
    """Return the values that fit the subject, with one spelling for each boolean and number."""
    if subject.kind == "number":
        values = tuple(
            terms.of_number(Decimal(value)).sql for value in values if terms.NUMBER.fullmatch(value)
        )
    elif subject.kind == "boolean":
        values = tuple(filter(None, (terms.literal_sql(subject, value) for value in values)))
    return list(dict.fromkeys(values))


@dataclass(frozen=True)
class Truth(Predicate):
    """A flag is on or off, however its column spells that."""

    is_on: bool

    def _value(self, subject: Term) -> OneOf | None:
        if subject.kind in ("boolean", "number"):
            return OneOf((str(int(self.is_on)),))
        stored = subject.column.values if subject.column else ()
        spellings = tuple(value for value in stored if terms.parse_flag(value) is self.is_on)
        return OneOf(spellings) if spellings else None

    def sql(self, subject: Term) -> str | None:
        value = self._value(subject)
        return value.sql(subject) if value else None

    def statements(self, subject: Term) -> list[Statement]:
        return as_expression(subject, "value_set", self.sql(subject), str(self.is_on).lower())

    def negated(self) -> Predicate:
        return Truth(not self.is_on)


@dataclass(frozen=True)
class Flag(Predicate):
    """The column has only the two values of a flag."""

    def statements(self, subject: Term) -> list[Statement]:
        if subject.kind != "text":
            return OneOf(("0", "1")).statements(subject)
        stored = {value.lower() for value in subject.column.values} if subject.column else set()
        pairs = [("y", "n"), ("yes", "no"), ("true", "false"), ("t", "f"), ("1", "0")]
        on, off = max(pairs, key=lambda pair: len(stored & set(pair)))
        if not stored & {on, off}:
            return []
        return on_column(subject, "value_set", "regex", "a flag", pattern=f"(?i)^({on}|{off})$")


@dataclass(frozen=True)
class Compare(Predicate):
    operator: str
    other: Term
    # "Before" is said only of times.
    needs_time: bool = False

    @property
    def is_one_value(self) -> bool:
        return self.operator == "=" and self.other.literal is not None

    def _as_value(self, subject: Term) -> Predicate | None:
        if (
            self.other.literal is None
            or self.operator not in ("=", "<>")
            or (subject.is_formula and subject.kind == "number")
        ):
            return None
        value = OneOf((self._other_for(subject).literal or "",))
        return value if self.operator == "=" else Not(value)

    def _other_for(self, subject: Term) -> Term:
        """Return the other term, with a year as its first or its last day if the subject is a time."""
        other = self.other
        if other.literal and subject.kind in TIME_KINDS and re.fullmatch(r"(19|20)\d\d", other.literal):
            is_year_end = self.operator in (">", "<=")
            return terms.of_date(f"{other.literal}-12-31" if is_year_end else f"{other.literal}-01-01")
        return other

    def sql(self, subject: Term) -> str | None:
        if value := self._as_value(subject):
            return value.sql(subject)
        other = self._other_for(subject)
        left, right = subject.sql, other.sql
        is_circular = subject.column and re.search(rf"(?<![\w'])({re.escape(left)})(?![\w'])", right)
        if is_circular or not _are_comparable(subject, other, self.operator):
            return None
        if self.needs_time and not (subject.is_a(*TIME_KINDS) or _holds_years(subject)):
            return None
        if terms.UNKNOWN_UNIT in left + right:
            unit = terms.time_unit_of(subject) or terms.time_unit_of(other)
            if not unit:
                return None
            left, right = (sql.replace(terms.UNKNOWN_UNIT, terms.quote(unit)) for sql in (left, right))
        elif other.unit and subject.column and terms.units_differ(subject.column.name, other.unit):
            return None
        if {subject.kind, other.kind} == set(TIME_KINDS):
            # A timestamp on the day of a date is neither before nor after it.
            left, right = (
                f"cast({sql} as date)" if term.kind == "timestamp" else sql
                for term, sql in ((subject, left), (other, right))
            )
        if other.is_unsigned:
            left = f"abs({left})"
        if self.operator == "=" and (tolerance := _tolerance(subject, other)):
            return _nearly_equal(subject, left, right, tolerance)
        return f"{left} {self.operator} {right}"

    def statements(self, subject: Term) -> list[Statement]:
        if value := self._as_value(subject):
            return value.statements(subject)
        sql, other = self.sql(subject), self._other_for(subject)
        if not sql:
            return []
        if other.literal is None or subject.is_formula:
            topic: Topic = "formula" if self.operator in ("=", "<>") else "order"
            text = f"{subject.sql} {self.operator} {other.sql}".replace(f"{terms.UNKNOWN_UNIT}, ", "")
            return as_expression(subject, topic, sql, text)
        text = f"{self.operator} {other.literal}"
        if (
            other.unit == "%"
            and self.operator in (">=", ">")
            and other.literal != "0"
            and not _is_percentage(subject)
        ):
            # "At least 5%" may be 5 or 0.05.
            return []
        if self.operator in (">=", "<=") and subject.column:
            end = "min" if self.operator == ">=" else "max"
            return on_column(subject, "range", "range", text, **{end: other.literal})
        # A range includes its ends, and the first whole number above 0 is 1.
        if subject.column and subject.column.decimals == 0 and re.fullmatch("-?[0-9]+", other.literal):
            end, step = ("min", 1) if self.operator == ">" else ("max", -1)
            return on_column(subject, "range", "range", text, **{end: str(int(other.literal) + step)})
        return as_expression(subject, "range", sql, text if subject.column else None)

    def negated(self) -> Predicate:
        return replace(self, operator=_OPPOSITE_OPERATORS[self.operator])


def _is_percentage(subject: Term) -> bool:
    return subject.column is not None and names.contains_any_phrase(subject.column.name, "pct percent(age)?")


def _holds_years(subject: Term) -> bool:
    return subject.column is not None and names.contains_any_phrase(subject.column.name, "year yr season")


def _are_comparable(subject: Term, other: Term, operator: str) -> bool:
    kinds = {"date" if term.kind == "timestamp" else term.kind for term in (subject, other)} - {"any"}
    return len(kinds) <= 1 and (operator in ("=", "<>") or kinds <= {"number", "date"})


def _tolerance(subject: Term, other: Term) -> Decimal | None:
    """Return by how much a stored number may differ from its formula, for rounding."""
    if "number" not in (subject.kind, other.kind):
        return None
    decimals = subject.column.decimals if subject.column else None
    if stated := other.tolerance or subject.tolerance:
        return stated
    if decimals is None:
        # Floats are never exact, and most that are rounded have two decimals.
        return Decimal("0.0051") if other.is_inexact else Decimal("0.0001")
    if decimals == 0 and "/" not in other.sql and other.kind != "any":
        return Decimal("0.5") if other.is_inexact else None
    return Decimal(1).scaleb(-decimals) * Decimal("0.99") if other.is_inexact else None


def _nearly_equal(subject: Term, left: str, right: str, tolerance: Decimal) -> str:
    sql = f"abs({left} - ({right})) <= {tolerance:f}"
    # People often leave the "times 100" of a percentage unsaid.
    if _is_percentage(subject) and "/" in right and "100" not in right:
        return f"({sql} or abs({left} - 100 * ({right})) <= {tolerance:f})"
    return sql


@dataclass(frozen=True)
class Between(Predicate):
    is_exhaustive = True
    low: Term
    high: Term
    includes_low: bool = True
    includes_high: bool = True

    def _bounds(self) -> AllOf:
        low = Compare(">=" if self.includes_low else ">", self.low)
        return AllOf((low, Compare("<=" if self.includes_high else "<", self.high)))

    def sql(self, subject: Term) -> str | None:
        return self._bounds().sql(subject)

    def statements(self, subject: Term) -> list[Statement]:
        bounds = self._bounds().statements(subject)
        if not bounds:
            return []
        # "Visits between 2019 and 2021" names a period, unless the column itself holds years.
        are_years = all(re.fullmatch(r"(19|20)\d\d", bound.sql) for bound in (self.low, self.high))
        if are_years and subject.kind == "number" and not _holds_years(subject):
            return []
        low, high = bounds
        text = f"{low.text} and {high.text}"
        if low.check == high.check == "range":
            is_percentage = (self.low.literal, self.high.literal) == ("0", "100")
            arguments = low.arguments | high.arguments
            return [replace(low, text=text, arguments=arguments, is_percentage=is_percentage)]
        return as_expression(subject, low.topic, self.sql(subject), text)


@dataclass(frozen=True)
class Checked(Predicate):
    """A predicate that is simply one of dq's checks, such as a pattern for text."""

    check: str
    text: str
    arguments: tuple[tuple[str, Any], ...]
    kinds: tuple[str, ...] = ("text",)
    # The same as a SQL condition on {}, for a predicate that can be negated or be a condition.
    template: str | None = None

    def sql(self, subject: Term) -> str | None:
        if not self.template or subject.kind != "text":
            return None
        return self.template.replace("{}", subject.sql, 1)

    def statements(self, subject: Term) -> list[Statement]:
        if subject.kind not in self.kinds:
            return []
        return on_column(subject, "format", self.check, self.text, **dict(self.arguments))


@dataclass(frozen=True)
class Satisfies(Predicate):
    """A SQL condition, in which {} stands for the subject."""

    template: str
    text: str
    kinds: tuple[str, ...]
    topic: Topic = "format"

    def sql(self, subject: Term) -> str | None:
        return self.template.replace("{}", subject.operand) if subject.kind in self.kinds else None

    def statements(self, subject: Term) -> list[Statement]:
        return as_expression(subject, self.topic, self.sql(subject), self.text)


@dataclass(frozen=True)
class Scale(Predicate):
    name: Literal["percent", "share in percent", "fraction", "cents"]

    def statements(self, subject: Term) -> list[Statement]:
        # The words about a column such as discount_id describe the thing, and not the number.
        if subject.kind != "number" or not subject.column or names.is_identifier(subject.column.name):
            return []
        if self.name == "cents":
            (statement,) = on_column(subject, "unit", "data_type", "whole cents", type="bigint")
            return [replace(statement, certainty="likely")]
        is_change = names.contains_any_phrase(
            subject.column.name, "growth change delta diff yoy mom roi lift"
        )
        if self.name == "fraction":
            (statement,) = on_column(subject, "unit", "range", "fraction", min="-1", max="1")
            return [replace(statement, certainty="likely", is_limited=is_change)]
        # Other percentages than shares may rightly be negative or above 100, so no bad row disproves them.
        (statement,) = on_column(subject, "unit", "range", "percent", min="0", max="100")
        return [
            replace(
                statement,
                is_limited=self.name == "percent" or is_change,
                certainty="possible",
                is_percentage=True,
            )
        ]


@dataclass(frozen=True)
class Allowed(Predicate):
    is_allowance = True
    of: Literal["nulls", "duplicates"]
