"""Proposes checks from a table's profile.

Each rule in RULES is one function. It sees only the profile, and returns a Proposal for a column or None.
A mask is a value's shape, such as AA-99. A column of the kind "exact" holds integers or decimals.
"""

import difflib
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dq.features.profile.disclosure import WORDS_FOR_MISSING, is_plain_mask
from dq.features.profile.records import ColumnProfile, FrequentValue, Share, TableProfile
from dq.features.suggest.records import Candidate
from dq.model import names, words
from dq.project.privacy.marks import has_sensitive_subject
from dq.warehouse.tables import DATE_AND_TIME_KINDS, NUMBER_KINDS

# Fewer values than this show no pattern.
MIN_VALUES_FOR_PATTERN = 10
MAX_POSSIBLE_VALUES = 20

# Phrases to look for in the names of columns: regular expressions, separated by spaces.
_CODE_SUFFIX = "(code|sku|number|no|num|nr|ref|reference)$"
_MAY_BE_NEGATIVE_PHRASES = """lat(itude)? lon(g|gitude)? lng delta change diff(erence)? balance profit margin
    net offset temp(erature)? growth variance adjustment gain pnl x y z"""
_NUMERIC_CATEGORY_PHRASES = (
    "status state type kind category class code flag level tier priority rating is has"
)
# Such a column keeps getting new values, so a list of them would soon be out of date.
_GROWING_SET_PHRASES = "year month week day date period quarter version batch build release file"
# A table with such a column has a row for each version of a key, as a snapshot does.
_ROW_VERSION_PHRASES = "(valid|effective)_(to|until) is_current"
# A column whose name ends in one of these sorts its rows into a few groups.
_CATEGORY_SUFFIXES = """status state stage phase type kind category class tier level priority severity rating
    grade segment plan channel method mode medium platform currency country region unit uom size colou?r
    flag"""
_CATEGORY_PHRASES = " ".join(f"{suffix}$" for suffix in _CATEGORY_SUFFIXES.split()) + " ^is ^has"


class Proposal(NamedTuple):
    """The check that a rule proposes for a column. Candidate in records.py explains the fields."""

    check: str
    arguments: dict[str, Any]
    evidence: str
    is_habit: bool = True
    max_bad_share: float = 1


def profile_candidates(table: TableProfile) -> Iterator[Candidate]:
    """Yield a row count check and, unless the table is empty, what the rules propose for each column."""
    yield _row_count_candidate(table)
    if not table.rows:
        return
    for column in table.columns:
        # dbt itself maintains the columns that it adds to a snapshot.
        rules = [uniqueness] if column.name.lower().startswith("dbt_") else RULES
        for rule in rules:
            if proposal := rule(table, column):
                yield Candidate(table.asset, (column.name,), origin="profile", **proposal._asdict())


def _row_count_candidate(table: TableProfile) -> Candidate:
    row_count = table.rows or 0
    half = row_count // 2
    # Half of today's rows, rounded down to one significant digit.
    warn_min = half - half % 10 ** (len(str(half)) - 1)
    # Only an empty table fails, because a development target may hold few rows.
    bounds = {"min": 1} | ({"warn_min": warn_min} if warn_min > 1 else {})
    evidence = f"it has {words.count(row_count, 'row')}"
    return Candidate(table.asset, (), "row_count", bounds, origin="profile", evidence=evidence)


def _percent(share: float) -> str:
    return words.percent(100 * share)


def _non_null_count(table: TableProfile, column: ColumnProfile) -> int:
    return (table.rows or 0) - column.nulls


def _passing_share(table: TableProfile, column: ColumnProfile, pattern: Share) -> float:
    """Return the share of values that would pass a check for a pattern, or 0 without enough text to tell.

    A profile's shares leave out blanks, but a check judges a blank like any other value.
    """
    if column.kind != "text" or column.values < MIN_VALUES_FOR_PATTERN:
        return 0
    return pattern.share * (1 - (column.blanks or 0) / _non_null_count(table, column))


def _may_identify_row(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether the column is the first, or is `id`, or is named like the order_id of orders."""
    key_names = [("id",)] + [(*names.row_subject(part), "id") for part in table.label.split(".")]
    return column is table.columns[0] or names.split_words(column.name) in key_names


def _looks_like_key(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether nearly every value differs, and the column is named or placed as a key is."""
    blanks_in_sample = (column.blanks or 0) * column.values // max(1, _non_null_count(table, column))
    filled_count = column.values - blanks_in_sample
    if filled_count < 2 or (column.distinct or 0) < 0.95 * filled_count:
        return False
    if any(names.contains_any_phrase(sibling.name, _ROW_VERSION_PHRASES) for sibling in table.columns):
        # Only the key of a version stays unique. Any other key repeats as soon as a row changes.
        return names.contains_any_phrase(column.name, "scd_id sk surrogate")
    if _may_identify_row(table, column):
        return column.kind in ("text", "exact", "parsed", "date") or names.is_identifier(column.name)
    has_key_name = names.is_identifier(column.name) or names.contains_any_phrase(column.name, _CODE_SUFFIX)
    has_key_class = bool(column.data_class and column.data_class.name in ("uuid", "email"))
    return (has_key_name or has_key_class) and filled_count >= 5 * MIN_VALUES_FOR_PATTERN


def _is_primary_key(table: TableProfile, column: ColumnProfile) -> bool:
    return _may_identify_row(table, column) and _looks_like_key(table, column)


def uniqueness(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    if not _looks_like_key(table, column) or (column.blanks or 0) > 1:
        return None
    evidence = f"it looks like a key: {column.distinct:,} distinct in {words.count(column.values, 'value')}"
    if _is_primary_key(table, column):
        return Proposal("uniqueness", {}, evidence, is_habit=False, max_bad_share=0.05)
    return Proposal("uniqueness", {}, evidence, max_bad_share=0.01)


def completeness(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    missing_count = column.nulls + (column.blanks or 0)
    row_count = table.rows or 1
    if _is_primary_key(table, column):
        return Proposal("completeness", {"failure": 0}, "a key needs a value in every row", is_habit=False)
    if not missing_count:
        return Proposal("completeness", {"failure": 0}, "every row has a value")
    if missing_count * 20 > row_count:
        evidence = f"{_percent(missing_count / row_count)} of the rows have no value, which is past 5%"
        return Proposal("completeness", {"failure": "5%"}, evidence, is_habit=False)
    return None


def missing_representation(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    """Propose one way to write a missing value, if nulls and blanks both occur or a word such as N/A does."""
    word_count = sum(
        frequent.rows
        for frequent in column.frequent
        if frequent.value.strip().lower() in WORDS_FOR_MISSING
        # NA is also Namibia and North America, so it counts only among numbers or dates.
        and (frequent.value != "NA" or column.inferred_type)
    )
    if column.kind != "text" or not (word_count or (column.nulls and column.blanks)):
        return None
    counts_by_form = {"null": column.nulls, "blank": column.blanks or 0, "word such as N/A": word_count}
    forms = ", ".join(f"{form} {count:,} times" for form, count in counts_by_form.items() if count)
    style = "empty" if (column.blanks or 0) > column.nulls else "nulls"
    return Proposal("missing_representation", {"style": style}, f"missing is written as {forms}")


def capitalization(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    style = column.capitalization
    if not style or style.share <= 0.9 or not _passing_share(table, column, style) or column.inferred_type:
        return None
    evidence = f"{_percent(style.share)} are in {style.name} case"
    return Proposal("capitalization", {"style": style.name}, evidence)


def format_(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    """Propose the mask that most values have, together with any other common masks."""
    if not column.formats or _passing_share(table, column, column.formats[0]) <= 0.5:
        return None
    dominant, *other_masks = column.formats
    common_masks = [mask for mask in other_masks if mask.share >= 0.05]
    # For words and plain numbers a mask shows only their length, which is not worth checking.
    holds_words = "9" not in dominant.name and has_few_values(column)
    holds_numbers = column.inferred_type and dominant.share < 0.95 and re.fullmatch("[9.]+", dominant.name)
    if not all(is_plain_mask(mask.name) for mask in (dominant, *common_masks)):
        return None
    if holds_words or holds_numbers or (column.data_class and column.data_class.name in ("email", "url")):
        return None
    evidence = f"{_percent(dominant.share)} have the mask {dominant.name}"
    evidence += "".join(f", {_percent(mask.share)} {mask.name}" for mask in common_masks)
    pattern = [mask.name for mask in (dominant, *common_masks)] if common_masks else dominant.name
    return Proposal("format", {"pattern": pattern}, evidence)


def data_type(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    inferred_type = column.inferred_type
    if not inferred_type or _passing_share(table, column, inferred_type) <= 0.5:
        return None
    evidence = f"{_percent(inferred_type.share)} of the text reads as {inferred_type.name}"
    return Proposal("data_type", {"type": inferred_type.name}, evidence)


def data_class(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    inferred_class = column.data_class
    if not inferred_class or _passing_share(table, column, inferred_class) <= 0.5:
        return None
    evidence = f"{_percent(inferred_class.share)} are of the class {inferred_class.name}"
    return Proposal("data_class", {"class": inferred_class.name}, evidence)


def not_negative(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    """Propose a minimum of 0 for numbers of which at most 1% are negative."""
    if (
        column.negatives is None
        or not column.values
        or column.negatives * 100 > _non_null_count(table, column)
    ):
        return None
    if names.is_identifier(column.name) or names.contains_any_phrase(column.name, _MAY_BE_NEGATIVE_PHRASES):
        return None
    evidence = (
        f"only {words.count(column.negatives, 'value')} below 0"
        if column.negatives
        else "no value is below 0"
    )
    return Proposal("range", {"min": 0}, evidence)


def _is_misspelling(rare: FrequentValue, common: FrequentValue) -> bool:
    """Return whether a value looks like a misspelling of a far more common one."""
    rare_text, common_text = (" ".join(frequent.value.lower().split()) for frequent in (rare, common))
    if rare.rows * 5 > common.rows:
        return False
    # "plan a" and "plan b", or "store 11" and "store 12", are a series.
    is_series = len({re.sub(r"\d+|(?<=[ _-]).$", "", text) for text in (rare_text, common_text)}) == 1
    is_similar = (
        len(common_text) >= 4 and difflib.SequenceMatcher(None, rare_text, common_text).ratio() >= 0.75
    )
    may_be_typo = abs(len(rare_text) - len(common_text)) <= 1 and rare.rows * 10 <= common.rows
    return rare_text == common_text or (is_similar and may_be_typo and not is_series)


def has_few_values(column: ColumnProfile) -> bool:
    """Return whether the column's values could make a list, with room for some misspellings."""
    distinct = column.distinct or 0
    min_values = max(2 * MIN_VALUES_FOR_PATTERN, 3 * distinct)
    return 2 <= distinct <= 2.5 * MAX_POSSIBLE_VALUES and column.values >= min_values


def is_category(column: ColumnProfile) -> bool:
    """Return whether the column is a known category, whose values may be listed without --values.

    Its name, bounds or class must say so. Few values are not enough: medical diagnoses repeat too.
    """
    # status_code and status_name count as status.
    name = "_".join(word for word in names.split_words(column.name) if word not in ("code", "cd", "name"))
    has_category_name = names.contains_any_phrase(name, _CATEGORY_PHRASES)
    is_flag = column.kind == "exact" and (column.min, column.max) == (0, 1)
    is_code = column.data_class is not None and column.data_class.name in ("country_code", "currency_code")
    return (has_category_name and not has_sensitive_subject(column.name)) or is_flag or is_code


def possible_values(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    """Propose a list of the column's values, without misspellings and words for missing."""
    values = column.frequent
    if (
        not column.lists_all_values
        or column.values < 2 * MIN_VALUES_FOR_PATTERN
        or (column.max_length or 0) > 60
    ):
        return None
    if column.kind == "exact":
        texts = {frequent.value for frequent in values}
        is_flag = texts == {"0", "1"}
        is_numeric_category = is_flag or names.contains_any_phrase(column.name, _NUMERIC_CATEGORY_PHRASES)
        if not is_numeric_category or not all(re.fullmatch("-?[0-9]+", text) for text in texts):
            return None
    elif column.kind != "text" or (column.inferred_type and column.inferred_type.name != "integer"):
        return None
    if names.is_identifier(column.name) or names.contains_any_phrase(column.name, _GROWING_SET_PHRASES):
        return None

    def means_missing(frequent: FrequentValue) -> bool:
        text = frequent.value.strip().lower()
        return (text in WORDS_FOR_MISSING and frequent.value != "NA") or (not text and column.nulls > 0)

    real_values = [
        frequent
        for frequent in values
        if not means_missing(frequent) and not any(_is_misspelling(frequent, common) for common in values)
    ]
    repeated = [frequent for frequent in real_values if frequent.rows >= 3]
    # The values that were seen only once or twice tell how many new ones are still to come.
    rare = [frequent for frequent in real_values if frequent.rows < 3]
    if len(rare) > len(repeated) / 2 or sum(frequent.rows for frequent in rare) * 100 > column.values:
        return None
    if not 2 <= len(repeated) <= MAX_POSSIBLE_VALUES or column.values < 5 * len(repeated):
        return None
    allowed = sorted(
        int(frequent.value) if column.kind == "exact" else frequent.value for frequent in repeated
    )
    share = sum(frequent.rows for frequent in repeated) / column.values
    evidence = f"{len(allowed)} values make up {_percent(share)} of the column"
    return Proposal("possible_values", {"values": allowed}, evidence)


def suspect_values(table: TableProfile, column: ColumnProfile) -> Proposal | None:
    supported_kinds = ("text", *NUMBER_KINDS, *DATE_AND_TIME_KINDS)
    if column.values < 2 * MIN_VALUES_FOR_PATTERN or column.kind not in supported_kinds:
        return None
    if column.kind != "text" and (names.is_identifier(column.name) or (column.distinct or 0) < 3):
        return None
    if column.kind == "text" and (column.max_length or 0) > 200:
        return None
    suspects = "misspellings and odd shapes" if column.kind == "text" else "outliers"
    evidence = f"there are enough values for {suspects} to stand out"
    # Values that fill over 5% of the rows are not exceptions.
    return Proposal("suspect_values", {}, evidence, max_bad_share=0.05)


RULES: list[Callable[[TableProfile, ColumnProfile], Proposal | None]] = [
    uniqueness,
    completeness,
    possible_values,
    not_negative,
    data_class,
    data_type,
    format_,
    capitalization,
    missing_representation,
    suspect_values,
]
