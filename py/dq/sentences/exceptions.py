"""Applies what one clause takes back from another, as in "From 1 to 5. 99 if not answered"."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from dq.sentences import terms
from dq.sentences.clauses_of_sentence import ReadClause
from dq.sentences.predicates import Compare, Missing, OneOf
from dq.sentences.records import Column, Statement


class Exceptions:
    """The special values of a column, and the kinds of claim that hold for only some of its rows."""

    def __init__(
        self, column: Column, clauses: Sequence[ReadClause], explained_values: Sequence[str]
    ) -> None:
        self._column = column
        self._subject = terms.of_column(column)
        self._special_values = list(explained_values)
        self._excepted_topics: set[str] = set()
        for read in clauses:
            claim = read.clause.claim
            if claim.subject != self._subject or not read.is_for_some_rows:
                continue
            if isinstance(claim.predicate, Compare) and claim.predicate.operator == "=":
                if claim.predicate.other.literal is None:
                    self._excepted_topics.add("formula")
                else:
                    self._special_values.append(claim.predicate.other.literal)
            elif isinstance(claim.predicate, Missing) or claim.verb.is_permission:
                self._excepted_topics |= {statement.topic for statement in claim.statements()}

    def applied_to(self, statement: Statement) -> Statement:
        if statement.where or statement.is_limited or statement.columns != (self._column.name,):
            return statement
        if ("range" if statement.topic == "unit" else statement.topic) in self._excepted_topics:
            return replace(statement, is_limited=True)
        if statement.topic in ("nullability", "value_set", "grain"):
            return statement
        values = tuple(
            value for value in dict.fromkeys(self._special_values) if self._may_break(statement, value)
        )
        return replace(statement, where=f"not ({OneOf(values).sql(self._subject)})") if values else statement

    def _may_break(self, statement: Statement, value: str) -> bool:
        if terms.literal_sql(self._subject, value) is None:
            return False
        if statement.check != "range" or self._column.kind != "number":
            return True
        low, high = (Decimal(statement.arguments.get(end, value)) for end in ("min", "max"))
        return not low <= Decimal(value) <= high
