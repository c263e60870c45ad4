"""The records of a table's profile. The profiler removes withheld values before it returns them."""

from decimal import Decimal

from msgspec import Struct

# A column's least or greatest value. It is a Decimal only if a float would round it.
Bound = int | float | Decimal | str | None


class Share(Struct, frozen=True):
    """A mask (such as AA-99), capitalization style, type or data class, and the share of values that fit."""

    name: str
    # A fraction from 0 to 1 of the sampled values that are not blank.
    share: float


class FrequentValue(Struct, frozen=True):
    """One of a column's most frequent values, and how many sampled rows have it."""

    value: str
    rows: int


class ColumnProfile(Struct):
    """The figures and patterns of one column. The names of the fields are keys of the JSON output."""

    name: str
    # The warehouse's type, and its family, such as "text", or "exact" for integers and decimals.
    type: str
    kind: str
    # These figures are measured on every row.
    nulls: int
    blanks: int | None = None
    negatives: int | None = None
    min: Bound = None
    max: Bound = None
    min_length: int | None = None
    max_length: int | None = None
    # These are measured on the sample, if there is one. `values` counts the values that are not null.
    values: int = 0
    distinct: int | None = None
    frequent: list[FrequentValue] = []
    # The commonest masks, the most frequent first.
    formats: list[Share] = []
    capitalization: Share | None = None
    inferred_type: Share | None = None
    data_class: Share | None = None
    # These stand in for withheld bounds: the digits of the largest number before its decimal point,
    # and the days from the first date to the last.
    digits: int | None = None
    span_days: int | None = None
    # The reason why values are withheld. Unless the column is personal, values that the project's YAML
    # declares still show.
    withheld: str | None = None
    personal: bool = False

    @property
    def lists_all_values(self) -> bool:
        """Return whether `frequent` holds every distinct value."""
        return len(self.frequent) == self.distinct


class TableProfile(Struct):
    """The profile of one asset. The names of the fields are keys of the JSON output."""

    # dbt's unique id, and the name to show.
    asset: str
    label: str
    rows: int | None = None
    # The approximate size of the sample, or None if every row was read.
    sample_rows: int | None = None
    columns: list[ColumnProfile] = []
    # The reason why the table could not be read.
    error: str | None = None
    # The SQL condition that chose the rows, or None for the whole table. Every figure is of those rows only.
    where: str | None = None
