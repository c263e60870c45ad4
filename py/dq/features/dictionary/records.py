"""The records for what a data dictionary says, and for what its audit finds.

A dictionary is either the project's own YAML or a legacy file: a CSV, XLSX or Markdown file kept outside dbt.
Its entries make claims, such as "never null", and the audit reports a finding for each that is not true.
An asset is a model, seed, snapshot or source. A `place` is a location in a file, such as "dictionary.csv:12".
"""

from typing import Literal, NamedTuple, get_args

from msgspec import Struct

# The kinds of finding, in the order in which they are reported.
Kind = Literal[
    "undocumented_column",
    # The dictionary describes a column, or a table, that does not exist.
    "ghost_column",
    "type_mismatch",
    "nullability_mismatch",
    "uniqueness_mismatch",
    "grain_mismatch",
    "value_set_mismatch",
    "range_mismatch",
    "unit_mismatch",
    "format_mismatch",
    "formula_mismatch",
    "order_mismatch",
    "reference_mismatch",
    "contract_conflict",
    "owner_conflict",
    "timezone_conflict",
    # The column is called by the name of a semantic layer's metric, but is not that metric.
    "registry_label_conflict",
    "weak_definition",
    "missing_owner",
    "missing_unit",
]
# "measured": a query settled it. "screen": a person must confirm it. "undecided": dq could not test it.
Proof = Literal["measured", "screen", "undecided"]
# Only a "blocking" finding fails `dq dictionary gate`.
Level = Literal["blocking", "major", "minor"]
# The words in which a dictionary names types: a warehouse's (varchar, bigint), those of a program that reads
# data files (character, float64), or plain ones that could be either (text, integer).
TypeStyle = Literal["warehouse", "data file", "plain"]

KINDS: tuple[Kind, ...] = get_args(Kind)
LEVELS: tuple[Level, ...] = get_args(Level)
# dq cannot measure these fields, so people write them as keys of `meta`, beside the description.
# The grain is what one row stands for, and a gotcha is a warning to those who use the data.
JUDGEMENT_FIELDS = ("owner", "grain", "classification", "unit", "timezone", "gotcha")


class Row(NamedTuple):
    """A row of a legacy file."""

    place: str
    # Empty cells at the end of the row are dropped.
    cells: list[str]
    # Only Markdown sets this: "header" for a table's first row, and "prose" for text outside tables.
    role: str = ""


class Sheet(NamedTuple):
    """A CSV file, a worksheet, or the part of a Markdown file under one heading."""

    # The worksheet's name, or the headings from the innermost outwards.
    titles: list[str]
    rows: list[Row]
    # What separates a CSV file's cells.
    separator: str = ""
    # The texts of a worksheet's cells that hold real numbers, and so can be read in only one way.
    typed_numbers: frozenset[str] = frozenset()


class Entry(Struct):
    """What a document says about one column or, if `column` is None, about a whole table."""

    place: str
    column: str | None
    # The text of each field, such as "type" or "owner", that is not empty. reading/headers.py lists them.
    fields: dict[str, str] = {}
    # The cells that list the allowed values: either one cell for all of them, or one cell for each.
    values: list[str] = []
    # True if `values` came from a YAML list, so that they need no parsing.
    has_parsed_values: bool = False
    # For each of "min", "max" and "range" that can be read in two ways, a sentence that names both readings.
    # A legacy file's other bounds are in plain form: 0.5, 1250, 2024-02-01.
    ambiguities: dict[str, str] = {}
    # True if the legacy file writes a half as 0,5, and so 1.250 in its prose is over a thousand.
    has_decimal_comma: bool = False
    type_style: TypeStyle = "warehouse"
    # Why `column` may not be meant as a column of this table, if the table lacks it.
    name_doubt: str | None = None

    def get(self, field: str) -> str:
        return self.fields.get(field, "")


class Section(Struct):
    """The entries that a legacy file has for one table."""

    place: str
    # The table's name, if a row's `table` field gave it.
    table: str | None = None
    # The sheet's name, headings and title lines. Any of them may be the table's name.
    titles: list[str] = []
    entries: list[Entry] = []
    # The names of files and tables in the text that introduces the section, as in "`orders.csv` has:".
    mentions: list[str] = []


class Dictionary(Struct):
    """A data dictionary whose entries have been matched with the project's assets."""

    # The keys are asset ids.
    entries: dict[str, list[Entry]]
    # The name of the legacy file, or None if the dictionary is the project's YAML.
    file: str | None = None
    # The sections whose table is not in the project.
    unmatched_sections: list[Section] = []
    # The place of each row that was not read, and the reason.
    unread_rows: list[tuple[str, str]] = []
    notices: list[str] = []


class Finding(Struct, frozen=True):
    """A claim that is false or could not be tested, or something that the dictionary lacks."""

    kind: Kind
    asset: str | None
    column: str | None
    proof: Proof
    level: Level
    claimed: str
    # What dq found instead or, if the claim is undecided, why it could not be tested.
    measured: str
    place: str
    # The field of the entry that made the claim, its words, and the columns that were tested for it.
    # The outputs leave these out.
    field: str | None = None
    sentence: str | None = None
    tested_columns: tuple[str, ...] = ()


class Untested(Struct, frozen=True):
    """A sentence or a field that looks like a claim, and that dq could not read or could not test."""

    # None if the project has no such table.
    asset: str | None
    column: str | None
    text: str
    reason: str
    place: str


class Summary(Struct, frozen=True):
    """The totals of an audit."""

    tables: int
    columns: int
    # A column is documented if anything is said of it, such as its type. It is defined only if it has a
    # description that is neither a placeholder nor its name repeated.
    documented_columns: int
    defined_columns: int
    column_coverage_percent: float | None
    claims_tested: int
    # These include the undecided ones, which dq could read but not test.
    claims_untested: int
    claims_undecided: int
    # See reliability.py.
    reliable_columns: int
    rows_not_read: int
