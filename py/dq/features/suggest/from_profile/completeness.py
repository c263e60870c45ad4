"""The rules for missing values."""

from collections.abc import Iterator

from dq.features.profile.disclosure import WORDS_FOR_MISSING
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile import keys, roles
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN, Proposal
from dq.features.suggest.records import Priority
from dq.model import names


def always_filled(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose a value in every row for the key, and for other full columns that are not rightly empty."""
    if column is keys.primary_key(table):
        may_fail = keys.is_certain_key(table, column)
        yield Proposal("completeness", {"failure": 0}, "a key needs a value", Priority.KEY, 0.05, may_fail)
        return
    if column.nulls or column.blanks or roles.is_optional(column):
        return
    if (table.rows or 0) < MIN_VALUES_FOR_PATTERN:
        return
    if roles.is_reference(column) and (column.distinct or 0) > 1:
        priority, reason = Priority.MEDIUM, "a row without it drops out of a join"
    elif roles.is_event_time(table, column):
        priority, reason = Priority.MEDIUM, "a row without it falls into no period"
    elif roles.is_main_measure(table, column):
        priority, reason = Priority.MEDIUM, "a row without it is left out of sums"
    elif names.contains_any_phrase(column.name, "status$"):
        priority, reason = Priority.LOW, "a row without it is left out of filters"
    else:
        priority, reason = Priority.EXTRA, "no row lacks it"
    yield Proposal("completeness", {"failure": 0}, reason, priority, max_bad_share=0)


def missing_representation(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose one way to write a missing value, if nulls and blanks both occur or a word such as N/A does."""
    word_count = sum(
        frequent.rows
        for frequent in column.frequent
        if frequent.value.strip().lower() in WORDS_FOR_MISSING
        # NA is also Namibia and North America, so it counts only among numbers or dates.
        and (frequent.value != "NA" or column.inferred_type)
    )
    if column.kind != "text" or not (word_count or (column.nulls and column.blanks)):
        return
    counts_by_form = {"null": column.nulls, "blank": column.blanks or 0, "word such as N/A": word_count}
    forms = ", ".join(f"{form} {count:,} times" for form, count in counts_by_form.items() if count)
    style = "empty" if (column.blanks or 0) > column.nulls else "nulls"
    evidence = f"missing is written as {forms}"
    yield Proposal("missing_representation", {"style": style}, evidence, Priority.IF_FAILING, max_bad_share=1)
