"""Checks that a table's profile suggests. A rule is one function, and depends on the profile alone."""

import difflib
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dq.features.profile.disclosure import WORDS_FOR_MISSING, is_plain_mask
from dq.features.profile.records import ColumnProfile, Frequent, Share, TableProfile
from dq.features.suggest.records import Candidate
from dq.model import names, words
from dq.project.privacy.marks import has_sensitive_subject
from dq.warehouse.tables import MOMENTS, NUMBERS

# Fewer values show no pattern.
FEWEST_VALUES = 10
MOST_POSSIBLE_VALUES = 20

_CODES = "code sku number no num nr ref reference"
_SIGNED = """lat(itude)? lon(g|gitude)? lng delta change diff(erence)? balance profit margin net offset
    temp(erature)? growth variance adjustment gain pnl x y z"""
_CATEGORIES = "status state type kind category class code flag level tier priority rating is has"
_GROWING = "year month week day date period quarter version batch build release file"
_HISTORY = "(valid|effective)_(to|until) is_current"
# A column whose name ends in one of these sorts its rows into a few groups.
_KINDS_OF_GROUP = """status state stage phase type kind category class tier level priority severity rating
    grade segment plan channel method mode medium platform currency country region unit uom size colou?r
    flag"""


class Idea(NamedTuple):
    check: str
    arguments: dict[str, Any]
    evidence: str
    is_habit: bool = True
    most_bad: float = 1


def from_profile(table: TableProfile) -> Iterator[Candidate]:
    rows = table.rows or 0
    half = rows // 2
    floor = half - half % 10 ** (len(str(half)) - 1)
    # Only an empty table fails: a target for development may hold few rows.
    bounds = {"min": 1} | ({"warn_min": floor} if floor > 1 else {})
    yield Candidate(table.asset, (), "row_count", bounds, "profile", f"it has {words.count(rows, 'row')}")
    for column in table.columns if rows else ():
        # A snapshot's own columns are dbt's business.
        for rule in [uniqueness] if column.name.lower().startswith("dbt_") else RULES:
            if idea := rule(table, column):
                yield Candidate(table.asset, (column.name,), idea.check, idea.arguments, "profile", *idea[2:])


def _percent(share: float) -> str:
    return words.percent(100 * share)


def _judged(table: TableProfile, column: ColumnProfile, found: Share | None) -> float:
    """A share as the check will see it: to a check on values, a blank is one."""
    present = (table.rows or 0) - column.nulls
    if not found or column.kind != "text" or column.values < FEWEST_VALUES:
        return 0
    return found.share * (1 - (column.blanks or 0) / present)


def _stands_for_the_row(table: TableProfile, column: ColumnProfile) -> bool:
    """The first column, or `id`, or the order_id of orders."""
    subjects = (), *map(names.subject, table.label.split("."))
    return column is table.columns[0] or names.words(column.name) in [(*each, "id") for each in subjects]


def is_key(table: TableProfile, column: ColumnProfile) -> bool:
    """Nearly every value differs, and it is named or placed as a key is."""
    filled = column.values - (column.blanks or 0) * column.values // max(1, (table.rows or 0) - column.nulls)
    if filled < 2 or (column.distinct or 0) < 0.95 * filled:
        return False
    if any(names.says(each.name, _HISTORY) for each in table.columns):
        # What is unique today repeats as soon as a row changes.
        return names.says(column.name, "scd_id sk surrogate")
    if _stands_for_the_row(table, column):
        return column.kind in ("text", "exact", "parsed", "date") or names.is_identifier(column.name)
    is_named = names.is_identifier(column.name) or names.says(column.name, f"({_CODES.replace(' ', '|')})$")
    is_of_class = bool(column.data_class and column.data_class.name in ("uuid", "email"))
    return (is_named or is_of_class) and filled >= 5 * FEWEST_VALUES


def _is_own_key(table: TableProfile, column: ColumnProfile) -> bool:
    return _stands_for_the_row(table, column) and is_key(table, column)


def uniqueness(table: TableProfile, column: ColumnProfile) -> Idea | None:
    if not is_key(table, column) or (column.blanks or 0) > 1:
        return None
    evidence = f"it looks like a key: {column.distinct:,} distinct in {words.count(column.values, 'value')}"
    own = _is_own_key(table, column)
    return Idea("uniqueness", {}, evidence, is_habit=not own, most_bad=0.05 if own else 0.01)


def completeness(table: TableProfile, column: ColumnProfile) -> Idea | None:
    missing, rows = column.nulls + (column.blanks or 0), table.rows or 1
    if _is_own_key(table, column):
        return Idea("completeness", {"failure": 0}, "a key needs a value in every row", is_habit=False)
    if not missing:
        return Idea("completeness", {"failure": 0}, "every row has a value")
    if missing * 20 > rows:
        evidence = f"{_percent(missing / rows)} of the rows have no value, which is past 5%"
        return Idea("completeness", {"failure": "5%"}, evidence, is_habit=False)
    return None


def missing_representation(table: TableProfile, column: ColumnProfile) -> Idea | None:
    tokens = [each for each in column.frequent if each.value.strip().lower() in WORDS_FOR_MISSING]
    # NA is also Namibia, and North America.
    spelt = sum(each.rows for each in tokens if each.value != "NA" or column.inferred_type)
    if column.kind != "text" or not (spelt or (column.nulls and column.blanks)):
        return None
    forms = {"null": column.nulls, "blank": column.blanks or 0, "word such as N/A": spelt}
    evidence = ", ".join(f"{form} {count:,} times" for form, count in forms.items() if count)
    style = "empty" if (column.blanks or 0) > column.nulls else "nulls"
    return Idea("missing_representation", {"style": style}, f"missing is written as {evidence}")


def capitalization(table: TableProfile, column: ColumnProfile) -> Idea | None:
    style = column.capitalization
    if not style or style.share <= 0.9 or not _judged(table, column, style) or column.inferred_type:
        return None
    return Idea("capitalization", {"style": style.name}, f"{_percent(style.share)} are in {style.name} case")


def format_(table: TableProfile, column: ColumnProfile) -> Idea | None:
    if not column.formats or _judged(table, column, column.formats[0]) <= 0.5:
        return None
    dominant, *others = column.formats
    common = [each for each in others if each.share >= 0.05]
    # The lengths of words, and of plain numbers, are no format.
    of_words = "9" not in dominant.name and has_few_values(column)
    of_numbers = column.inferred_type and dominant.share < 0.95 and re.fullmatch("[9.]+", dominant.name)
    if not all(is_plain_mask(mask.name) for mask in (dominant, *common)):
        return None
    if of_words or of_numbers or (column.data_class and column.data_class.name in ("email", "url")):
        return None
    listed = "".join(f", {_percent(each.share)} {each.name}" for each in common)
    pattern = [each.name for each in (dominant, *common)] if common else dominant.name
    return Idea(
        "format", {"pattern": pattern}, f"{_percent(dominant.share)} have the mask {dominant.name}{listed}"
    )


def data_type(table: TableProfile, column: ColumnProfile) -> Idea | None:
    found = column.inferred_type
    if not found or _judged(table, column, found) <= 0.5:
        return None
    return Idea(
        "data_type", {"type": found.name}, f"{_percent(found.share)} of the text reads as {found.name}"
    )


def data_class(table: TableProfile, column: ColumnProfile) -> Idea | None:
    found = column.data_class
    if not found or _judged(table, column, found) <= 0.5:
        return None
    return Idea("data_class", {"class": found.name}, f"{_percent(found.share)} are of the class {found.name}")


def positive(table: TableProfile, column: ColumnProfile) -> Idea | None:
    if (
        column.negatives is None
        or not column.values
        or column.negatives * 100 > (table.rows or 0) - column.nulls
    ):
        return None
    if names.is_identifier(column.name) or names.says(column.name, _SIGNED):
        return None
    evidence = (
        f"only {words.count(column.negatives, 'value')} below 0"
        if column.negatives
        else "no value is below 0"
    )
    return Idea("range", {"min": 0}, evidence)


def _is_slip(rare: Frequent, usual: Frequent) -> bool:
    one, other = (" ".join(each.value.lower().split()) for each in (rare, usual))
    if rare.rows * 5 > usual.rows:
        return False
    # "plan a" and "plan b", or "store 11" and "store 12", are a series.
    is_series = len({re.sub(r"\d+|(?<=[ _-]).$", "", each) for each in (one, other)}) == 1
    is_near = len(other) >= 4 and difflib.SequenceMatcher(None, one, other).ratio() >= 0.75
    differs_by_one = abs(len(one) - len(other)) <= 1 and rare.rows * 10 <= usual.rows
    return one == other or (is_near and differs_by_one and not is_series)


def has_few_values(column: ColumnProfile) -> bool:
    """Return whether its values could make a list, with room for some misspellings."""
    distinct = column.distinct or 0
    return 2 <= distinct <= 2.5 * MOST_POSSIBLE_VALUES and column.values >= max(
        2 * FEWEST_VALUES, 3 * distinct
    )


def is_category(column: ColumnProfile) -> bool:
    """Return whether something says that it is one. Few values do not, as diagnoses repeat too."""
    name = "_".join(word for word in names.words(column.name) if word not in ("code", "cd", "name"))
    is_named = names.says(name, " ".join(f"{word}$" for word in _KINDS_OF_GROUP.split()) + " ^is ^has")
    is_flag = column.kind == "exact" and (column.min, column.max) == (0, 1)
    is_code = column.data_class is not None and column.data_class.name in ("country_code", "currency_code")
    return (is_named and not has_sensitive_subject(column.name)) or is_flag or is_code


def possible_values(table: TableProfile, column: ColumnProfile) -> Idea | None:
    values = column.frequent
    if not column.lists_all or column.values < 2 * FEWEST_VALUES or (column.max_length or 0) > 60:
        return None
    if column.kind == "exact":
        is_category = names.says(column.name, _CATEGORIES) or {each.value for each in values} == {"0", "1"}
        if not is_category or not all(re.fullmatch("-?[0-9]+", each.value) for each in values):
            return None
    elif column.kind != "text" or (column.inferred_type and column.inferred_type.name != "integer"):
        return None
    if names.is_identifier(column.name) or names.says(column.name, _GROWING):
        return None

    def is_missing(each: Frequent) -> bool:
        text = each.value.strip().lower()
        return (text in WORDS_FOR_MISSING and each.value != "NA") or (not text and column.nulls > 0)

    rest = [
        each for each in values if not is_missing(each) and not any(_is_slip(each, usual) for usual in values)
    ]
    settled = [each for each in rest if each.rows >= 3]
    # Values that were seen once or twice tell how many are still to come.
    strays = [each for each in rest if each.rows < 3]
    if len(strays) > len(settled) / 2 or sum(each.rows for each in strays) * 100 > column.values:
        return None
    if not 2 <= len(settled) <= MOST_POSSIBLE_VALUES or column.values < 5 * len(settled):
        return None
    listed = sorted(int(each.value) if column.kind == "exact" else each.value for each in settled)
    share = sum(each.rows for each in settled) / column.values
    return Idea(
        "possible_values", {"values": listed}, f"{len(listed)} values make up {_percent(share)} of the column"
    )


def suspect_values(table: TableProfile, column: ColumnProfile) -> Idea | None:
    if column.values < 2 * FEWEST_VALUES or column.kind not in ("text", *NUMBERS, *MOMENTS):
        return None
    if column.kind != "text" and (names.is_identifier(column.name) or (column.distinct or 0) < 3):
        return None
    if column.kind == "text" and (column.max_length or 0) > 200:
        return None
    what = "misspellings and odd shapes" if column.kind == "text" else "outliers"
    # What is in over a twentieth of the rows is no exception.
    return Idea("suspect_values", {}, f"there are enough values for {what} to stand out", most_bad=0.05)


RULES: list[Callable[[TableProfile, ColumnProfile], Idea | None]] = [
    uniqueness,
    completeness,
    possible_values,
    positive,
    data_class,
    data_type,
    format_,
    capitalization,
    missing_representation,
    suspect_values,
]
