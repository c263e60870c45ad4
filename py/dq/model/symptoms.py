"""The words in which scoring asks the project's SQL where a fault can have come from."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

# What can be wrong with a table. "values" stands for bad values of any sort.
SymptomKind = Literal["nulls", "values", "duplicates", "missing-rows", "stale", "schema"]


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


class QueryReading(NamedTuple):
    """What a test's SQL looks at."""

    # In lower case.
    columns: tuple[str, ...] = ()
    # True if it counts rows or adds them up, so that its result depends on how many there are.
    counts_rows: bool = False


class FaultLineage(Protocol):
    """project/faults/ implements this by reading the models' SQL."""

    def leads_for(self, symptom: Symptom) -> Sequence[Lead]:
        """Return the symptoms, one step upstream, that could explain this one."""

    def read_expression(self, sql: str) -> QueryReading: ...

    def read_test(self, check_id: str) -> QueryReading:
        """Read the SQL that dbt compiled for a test. The reading is empty if there is none."""
