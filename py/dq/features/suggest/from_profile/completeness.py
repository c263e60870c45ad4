"""The rules for missing values."""

from collections.abc import Iterator

from dq.features.profile.disclosure import WORDS_FOR_MISSING
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile import categories, keys, roles
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN, Proposal
from dq.features.suggest.records import Priority


def always_filled(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose a value in every row for a full column that is not rightly empty."""
    if column.nulls or column.blanks or roles.is_optional(column):
        return
    if (table.rows or 0) < MIN_VALUES_FOR_PATTERN:
        return
    is_event_time = roles.is_event_time(table, column)
    # Where data enters, the main columns come before the ids, of which a table may have many.
    main_priority = Priority.HIGH if roles.is_model(table) else Priority.ESSENTIAL
    if is_event_time:
        priority, evidence = Priority.ESSENTIAL, "a row without it falls into no period"
    elif roles.is_main_measure(table, column):
        priority, evidence = main_priority, "it is the main number, and no row lacks it"
    elif categories.is_main_category(table, column):
        priority, evidence = main_priority, "it is the main category, and no row lacks it"
    elif roles.is_reference(column) and (column.distinct or 0) > 1:
        priority, evidence = Priority.HIGH, "it is an id, and no row lacks it"
    elif not roles.is_model(table) and _identifies_rows(column):
        priority, evidence = Priority.LOW, "no row lacks it"
    elif roles.is_code(column) or categories.is_category(column):
        priority, evidence = Priority.MINOR, "no row lacks it"
    else:
        priority, evidence = Priority.EXTRA, "no row lacks it"
    yield Proposal(
        "completeness", {"failure": 0}, evidence, priority, max_bad_share=0, is_on_event_time=is_event_time
    )


def _identifies_rows(column: ColumnProfile) -> bool:
    """Return whether the column holds a code or an email address that differs from row to row."""
    is_single_word = bool(column.formats) and all(" " not in mask.name for mask in column.formats)
    return column.kind == "text" and is_single_word and keys.is_nearly_unique(column)


def missing_representation(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose one way to write a missing value, if nulls and blanks both occur or a word such as N/A does."""
    word_count = sum(
        frequent.rows
        for frequent in column.frequent
        if frequent.value.strip().lower() in WORDS_FOR_MISSING
        # NA is also Namibia and North America, so it counts only among numbers or dates.
        and (frequent.value != "NA" or column.inferred_type)
    )
    if column.kind != "text":
        return
    if not word_count and not (column.nulls and column.blanks):
        # A list of values would catch these words too, and then takes this check's place.
        if categories.is_main_category(table, column) and not column.blanks and not roles.is_model(table):
            evidence = "a word such as N/A would pass for one of its labels"
            yield Proposal(
                "missing_representation", {"style": "nulls"}, evidence, Priority.LOW, max_bad_share=0
            )
        return
    counts_by_form = {"null": column.nulls, "blank": column.blanks or 0, "word such as N/A": word_count}
    forms = ", ".join(f"{form} {count:,} times" for form, count in counts_by_form.items() if count)
    style = "empty" if (column.blanks or 0) > column.nulls else "nulls"
    evidence = f"missing is written as {forms}"
    yield Proposal("missing_representation", {"style": style}, evidence, Priority.MINOR, max_bad_share=1)
