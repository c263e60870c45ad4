"""A table's profile. It holds no value that may not be shown."""

from msgspec import Struct


class Share(Struct, frozen=True):
    name: str
    # From 0 to 1, of the values looked at that are not blank.
    share: float


class Frequent(Struct, frozen=True):
    value: str
    rows: int


class ColumnProfile(Struct):
    name: str
    type: str
    kind: str
    # Of the whole table.
    nulls: int
    blanks: int | None = None
    negatives: int | None = None
    min: int | float | str | None = None
    max: int | float | str | None = None
    min_length: int | None = None
    max_length: int | None = None
    # Of the sample, if there is one.
    values: int = 0
    distinct: int | None = None
    frequent: list[Frequent] = []
    formats: list[Share] = []
    capitalization: Share | None = None
    inferred_type: Share | None = None
    data_class: Share | None = None
    # Of the largest number, before its decimal point; and the days from the first date to the last.
    digits: int | None = None
    span_days: int | None = None
    # Why its values are not given. A value that the user declared may be, unless the column is personal.
    withheld: str | None = None
    personal: bool = False

    @property
    def lists_all(self) -> bool:
        return len(self.frequent) == self.distinct


class TableProfile(Struct):
    asset: str
    label: str
    rows: int | None = None
    # About how many rows were looked at; None for all.
    sample_rows: int | None = None
    columns: list[ColumnProfile] = []
    # Why it could not be read.
    error: str | None = None
