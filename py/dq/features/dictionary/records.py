"""What a dictionary says, and what the audit finds."""

from typing import Literal, NamedTuple, get_args

from msgspec import Struct

Kind = Literal[
    "undocumented_column",
    "ghost_column",
    "type_mismatch",
    "nullability_mismatch",
    "uniqueness_mismatch",
    "grain_mismatch",
    "value_set_mismatch",
    "range_mismatch",
    "unit_mismatch",
    "reference_mismatch",
    "contract_conflict",
    "owner_conflict",
    "timezone_conflict",
    "registry_label_conflict",
    "weak_definition",
    "missing_owner",
    "missing_unit",
]
Proof = Literal["measured", "screen", "undecided"]
Level = Literal["blocking", "major", "minor"]

KINDS: tuple[Kind, ...] = get_args(Kind)
LEVELS: tuple[Level, ...] = get_args(Level)
# What people write, as keys of `meta`, beside the description.
JUDGEMENTS = ("owner", "grain", "classification", "unit", "timezone", "gotcha")


class Row(NamedTuple):
    place: str
    # With no empty ones at the end.
    cells: list[str]
    # In Markdown: "header" for a table's first row, "prose" outside tables.
    role: str = ""


class Sheet(NamedTuple):
    titles: list[str]
    rows: list[Row]


class Entry(Struct):
    """What a document says of one column or, with no column, of a table."""

    # Such as "dictionary.csv:12".
    place: str
    column: str | None
    # By the fields of reading/headers.py. None is empty.
    fields: dict[str, str] = {}
    # The cells of its list of values: one, or one for each value.
    values: list[str] = []
    # They came as a list, so each is a value just as it stands.
    is_listed: bool = False

    def get(self, field: str) -> str:
        return self.fields.get(field, "")


class Section(Struct):
    """The entries of one table."""

    place: str
    # As a field gave it.
    table: str | None = None
    # A sheet's name, a heading or a title: any may be the table's name, or may not.
    titles: list[str] = []
    entries: list[Entry] = []


class Dictionary(Struct):
    # By asset.
    entries: dict[str, list[Entry]]
    # None for the project's YAML.
    file: str | None = None
    # Those whose table is not in the project.
    strays: list[Section] = []
    # The place of each row that was not read, and why.
    unread_rows: list[tuple[str, str]] = []
    notices: list[str] = []


class Finding(Struct, frozen=True):
    kind: Kind
    asset: str | None
    column: str | None
    proof: Proof
    level: Level
    claimed: str
    measured: str
    place: str
    # The field that made the claim.
    field: str | None = None


class Summary(Struct, frozen=True):
    tables: int
    columns: int
    documented_columns: int
    column_coverage_percent: float | None
    claims_tested: int
    claims_undecided: int
    reliable_columns: int
    rows_not_read: int
