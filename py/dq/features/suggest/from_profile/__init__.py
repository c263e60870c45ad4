"""Proposes checks from a table's profile.

Each rule in RULES is one function. It sees only the profile, and yields proposals for one column. A rule asks
what the column is for, which its name tells, and not only what today's values happen to look like.
Of several proposals for one type of check, the first that the table does not refute is kept.
"""

from collections.abc import Callable, Iterator

from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile import categories, completeness, dates, keys, numbers, text
from dq.features.suggest.from_profile.proposal import Proposal
from dq.features.suggest.records import Candidate

RULES: list[Callable[[TableProfile, ColumnProfile], Iterator[Proposal]]] = [
    keys.second_key,
    completeness.always_filled,
    completeness.missing_representation,
    categories.flag,
    categories.sex,
    categories.possible_values,
    categories.spelling,
    numbers.natural_bounds,
    numbers.not_negative,
    numbers.no_placeholder_id,
    dates.order,
    dates.not_in_future,
    text.data_class,
    text.data_type,
    text.format_,
    text.short_code,
    text.lower_case_email,
    text.garbled_characters,
]


def profile_candidates(table: TableProfile) -> Iterator[Candidate]:
    """Yield what the rules propose for each column that has a value."""
    for column in table.columns:
        # dbt itself maintains the columns that it adds to a snapshot.
        if column.name.lower().startswith("dbt_") or column.nulls + (column.blanks or 0) >= (table.rows or 0):
            continue
        for rule in RULES:
            for proposal in rule(table, column):
                yield Candidate(table.asset, (column.name,), origin="profile", **proposal._asdict())
