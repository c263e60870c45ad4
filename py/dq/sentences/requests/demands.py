"""What a request asks of the rows, before it becomes statements."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from dq.sentences.grammar.claims import Proposition
from dq.sentences.grammar.conditions import Condition, combined
from dq.sentences.predicates import Predicate
from dq.sentences.records import Statement
from dq.sentences.terms import Term


class Demand(NamedTuple):
    """Some propositions, all of which must hold for the rows that meet the condition."""

    propositions: tuple[Proposition, ...]
    condition: Condition | None = None
    # How many bad rows are allowed, such as "2%".
    tolerance: str = "0"

    def statements(self) -> tuple[Statement, ...] | None:
        """Return None unless every proposition suits its subject."""
        where = self.condition and self.condition.sql
        groups = [proposition.statements(where) for proposition in self.propositions]
        return (
            tuple(replace(statement, tolerance=self.tolerance) for group in groups for statement in group)
            if all(groups)
            else None
        )

    def opposite(self) -> "Demand | None":
        """Return None for several propositions, as "not A and B" can mean two things."""
        return (
            self._replace(propositions=(self.propositions[0].opposite(),))
            if len(self.propositions) == 1
            else None
        )

    def within(self, condition: Condition | None) -> "Demand":
        if condition and self.condition:
            condition = combined(condition, "and", self.condition)
        return self._replace(condition=condition or self.condition)

    def as_condition(self) -> Condition | None:
        conditions = [
            proposition.predicate.sql(proposition.subject) if proposition.subject else None
            for proposition in self.propositions
        ]
        return (
            Condition(" and ".join(filter(None, conditions)))
            if all(conditions) and not self.condition
            else None
        )


def demand_that(subject: Term | None, predicate: Predicate) -> Demand:
    return Demand((Proposition(subject, predicate, "verb", is_named=True),))


@dataclass(frozen=True)
class Holds(Predicate):
    """The subject is a condition, and it is true."""

    def sql(self, subject: Term) -> str:
        return f"coalesce({subject.sql}, false)"
