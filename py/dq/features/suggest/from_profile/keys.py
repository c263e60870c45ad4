"""The rule for columns whose values identify a row."""

from collections.abc import Iterator

from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile import roles
from dq.features.suggest.from_profile.proposal import Proposal
from dq.features.suggest.records import Priority
from dq.model import names, words

# If a larger share of rows has no parent or repeats, the column only happens to look like a key.
MAX_BAD_KEY_SHARE = 0.05
# A table with such a column has a row for each version of a key, as a snapshot does.
_ROW_VERSION_PHRASES = "(valid|effective)_(to|until) is_current"
# With fewer rows than this, a column that is not named as the key may be unique by chance.
_MIN_ROWS_FOR_GUESS = 20


def is_named_as_key(table_label: str, column_name: str) -> bool:
    """Return whether the column is `id`, or is named like the order_id of orders."""
    has_key_suffix = names.contains_any_phrase(column_name, "(id|pk|sk|key|uuid)$")
    return has_key_suffix and _is_named_after_table(table_label, column_name)


def _is_named_after_table(table_label: str, column_name: str) -> bool:
    """Return whether all but the last word of a column's name, if any, say what a row of the table is."""
    return names.split_words(column_name)[:-1] in [(), *map(names.row_subject, table_label.split("."))]


def _distinct_share(column: ColumnProfile) -> float:
    return (column.distinct or 0) / max(1, column.values)


def is_nearly_unique(column: ColumnProfile) -> bool:
    return column.values > 1 and _distinct_share(column) >= 1 - MAX_BAD_KEY_SHARE


def _keeps_versions(table: TableProfile) -> bool:
    return any(names.contains_any_phrase(column.name, _ROW_VERSION_PHRASES) for column in table.columns)


def likely_key(table: TableProfile) -> ColumnProfile | None:
    """Return the column that seems to identify a row: one that is named so, or else the first if it can."""
    columns = [column for column in table.columns if is_nearly_unique(column)]
    if _keeps_versions(table):
        # Only the key of a version stays unique. Any other key repeats as soon as a row changes.
        named = [
            column for column in columns if names.contains_any_phrase(column.name, "scd_id sk surrogate")
        ]
        return next(iter(named), None)
    if named := [column for column in columns if is_named_as_key(table.label, column.name)]:
        return named[0]
    first = table.columns[0]
    if first not in columns or _distinct_share(first) < 0.999:
        return None
    # An id that is not named after this table may refer to another, and so repeat once there are more rows.
    if roles.is_reference(first) or first.kind == "date":
        return first if first.values >= _MIN_ROWS_FOR_GUESS else None
    # So may a code or a name, unless it is like the sku of products or the state_name of states.
    is_label = (
        first.kind == "text" and first.values >= _MIN_ROWS_FOR_GUESS and not roles.may_name_people(first)
    )
    is_lookup_name = is_label and names.contains_any_phrase(first.name, "name$")
    return (
        first
        if (roles.is_code(first) or is_lookup_name) and _is_named_after_table(table.label, first.name)
        else None
    )


def is_certain_key(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether the likely key is the key by its name, so that its checks may stop a build."""
    is_named_so = is_named_as_key(table.label, column.name) or _keeps_versions(table)
    return is_named_so and column.values >= 5


def second_key(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose uniqueness for a slug, an email address or a code. table_keys.py proposes the key's own."""
    if not is_nearly_unique(column) or _keeps_versions(table):
        return
    counts = f"{column.distinct or 0:,} distinct in {words.count(column.values, 'value')}"
    if names.contains_any_phrase(column.name, "slug$ permalink$ ^handle$ ^sku$") and column.values >= 5:
        evidence = f"it should name one row: {counts}"
        yield Proposal("uniqueness", {}, evidence, Priority.HIGH, max_bad_share=MAX_BAD_KEY_SHARE)
    elif column.values < 50:
        return
    elif column.data_class and column.data_class.name == "email":
        yield Proposal("uniqueness", {}, f"an address should belong to one row: {counts}", Priority.LOW)
    elif roles.is_code(column) and not names.contains_any_phrase(column.name, "phone zip post[a-z]*"):
        # A handful of repeats among thousands is likely to be a fault, such as an order that was paid twice.
        priority = Priority.MINOR if column.values >= 1000 else Priority.EXTRA
        yield Proposal(
            "uniqueness", {}, f"it looks like a second key: {counts}", priority, max_bad_share=0.005
        )
