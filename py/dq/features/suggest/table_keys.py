"""Decides what a table's key is, and proposes its checks.

A grain that a description states comes first. Next comes a column that is named as the key. Any other guess
is made only if no test declares a key, and if no join leaves the grain in doubt.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile import keys, roles
from dq.features.suggest.records import Candidate, Priority
from dq.model import names, words

# A table with such a name has a row for each period, even while it holds only one.
_PERIODIC_PHRASES = "hourly daily weekly monthly yearly history"


def key_candidates(
    table: TableProfile, stated_keys: Sequence[Candidate], *, has_tested_key: bool, follows_join: bool
) -> Iterator[Candidate]:
    """Yield the checks of the table's key, other than `stated_keys`, which its descriptions gave.

    `follows_join` is true if the table, or a model upstream of it, joins tables and so may repeat rows.
    """
    for stated_key in stated_keys:
        if stated_key.column and not stated_key.where:
            yield replace(stated_key, check="completeness", arguments={"failure": 0})
    column = None if stated_keys else keys.likely_key(table)
    if column is None:
        return
    is_certain = keys.is_certain_key(table, column)
    if not is_certain and (has_tested_key or _may_be_unique_by_chance(table, column, follows_join)):
        return
    counts = f"{column.distinct or 0:,} distinct in {words.count(column.values, 'value')}"
    uniqueness = Candidate(
        table.asset,
        (column.name,),
        "uniqueness",
        {},
        origin="profile",
        evidence=f"it looks like the key: {counts}",
        priority=Priority.ESSENTIAL,
        max_bad_share=keys.MAX_BAD_KEY_SHARE,
        is_key=True,
        can_stop_build=is_certain,
    )
    yield uniqueness
    yield replace(uniqueness, check="completeness", arguments={"failure": 0}, evidence="a key needs a value")


def _may_be_unique_by_chance(table: TableProfile, column: ColumnProfile, follows_join: bool) -> bool:
    if keys.is_named_as_key(table.label, column.name) or not roles.is_reference(column):
        return False
    # Of two ids that are both unique after a join, either may be the one that repeats tomorrow.
    has_rival = any(
        other is not column and roles.is_reference(other) and keys.is_nearly_unique(other)
        for other in table.columns
    )
    return (follows_join and has_rival) or names.contains_any_phrase(table.label, _PERIODIC_PHRASES)
