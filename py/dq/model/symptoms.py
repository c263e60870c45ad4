"""The words in which scoring asks the project's SQL where a fault can have come from."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

# What can be wrong with a table. "values" stands for bad values of any sort, and "broken" for a table that
# dbt did not build.
SymptomKind = Literal["nulls", "values", "duplicates", "missing-rows", "stale", "schema", "broken"]


class Symptom(NamedTuple):
    """One kind of fault in one place, whether or not a check shows it there."""

    kind: SymptomKind
    # The id of an asset.
    asset: str
    # A column's name in lower case, or None for the table as a whole.
    column: str | None = None


class Lead(NamedTuple):
    """A symptom that could explain another."""

    symptom: Symptom
    # True if the fault is simply handed on, as a NULL is by a copy of its column. False if it takes more,
    # as when a row that is missing from a joined table leaves a NULL.
    is_direct: bool = True


class FaultLineage(Protocol):
    """project/faults/ implements this by reading the models' SQL."""

    def leads_for(self, symptom: Symptom) -> Sequence[Lead]:
        """Return the symptoms, one step upstream, that could explain this one."""

    def columns_in(self, expression: str) -> tuple[str, ...]:
        """Return the names of the columns in an SQL expression, in lower case."""
