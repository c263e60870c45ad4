"""The records of a table's profile. Once the profiler returns them, they hold no value that is withheld."""

from msgspec import Struct


class Share(Struct, frozen=True):
    """A mask, capitalization style, type or class, and how many of a column's values fit it."""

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
    # The warehouse's type, and the kind of type that dq takes it for, such as "text" or "exact".
    type: str
    kind: str
    # These figures are measured on the whole table.
    nulls: int
    blanks: int | None = None
    negatives: int | None = None
    min: int | float | str | None = None
    max: int | float | str | None = None
    min_length: int | None = None
    max_length: int | None = None
    # These are measured on the sample, if there is one. `values` counts the values that are not null.
    values: int = 0
    distinct: int | None = None
    frequent: list[FrequentValue] = []
    formats: list[Share] = []
    capitalization: Share | None = None
    inferred_type: Share | None = None
    data_class: Share | None = None
    # These stand in for withheld bounds: the digits of the largest number before its decimal point,
    # and the days from the first date to the last.
    digits: int | None = None
    span_days: int | None = None
    # The reason why values are withheld. Those that the user declared still show, unless it is personal.
    withheld: str | None = None
    personal: bool = False

    @property
    def lists_all_values(self) -> bool:
        """Return whether `frequent` holds every distinct value."""
        return len(self.frequent) == self.distinct


class TableProfile(Struct):
    """The profile of one asset. The names of the fields are keys of the JSON output."""

    asset: str
    label: str
    rows: int | None = None
    # The approximate size of the sample, or None if every row was read.
    sample_rows: int | None = None
    columns: list[ColumnProfile] = []
    # The reason why the table could not be read.
    error: str | None = None
