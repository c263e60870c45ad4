"""The rules for columns that sort rows into a few groups."""

import difflib
import re
from collections.abc import Iterator

from dq.features.profile.disclosure import WORDS_FOR_MISSING
from dq.features.profile.records import ColumnProfile, FrequentValue, TableProfile
from dq.features.suggest.from_profile import roles
from dq.features.suggest.from_profile.proposal import Proposal
from dq.features.suggest.records import Priority
from dq.model import names, words
from dq.project.privacy.marks import has_sensitive_subject

MAX_POSSIBLE_VALUES = 12
# A set counts as settled once it has this many rows for each of its values, and for five at least.
MIN_ROWS_FOR_EACH_VALUE = 10
_MIN_ROWS_FOR_LABELS = 200
# docs/privacy.md promises that a rarer value is never listed.
MIN_ROWS_OF_LISTED_VALUE = 3

# A column whose name ends in one of these has a set of values that a program defines.
_CATEGORY_SUFFIXES = """status state stage phase type kind category class tier level priority severity
    grade segment plan channel method mode medium flag"""
_FLAG_PHRASES = "^(is|has|was|can) (flag|flg|ind|indicator|enabled|active|deleted)$"
_CATEGORY_PHRASES = " ".join(f"{suffix}$" for suffix in _CATEGORY_SUFFIXES.split()) + " ^is ^has"
# Such a column gets new values as time passes or as the business grows.
_GROWING_SET_PHRASES = """year month week day date period quarter version batch build release file sku product
    item brand model store shop location site branch warehouse vendor supplier merchant customer campaign team
    city county country region currency colou?r name title description"""
_ADDRESS_PHRASES = "city zip(code)? post(al|code)? county country address billing shipping origin"


def has_few_values(column: ColumnProfile) -> bool:
    """Return whether the column's values could make a list, with room for some misspellings."""
    distinct = column.distinct or 0
    return 2 <= distinct <= 4 * MAX_POSSIBLE_VALUES and column.values >= max(20, 3 * distinct)


def _category_name(column: ColumnProfile) -> str:
    """Return the column's name without the last word of status_code or status_name."""
    return re.sub("_(code|cd|name)$", "", "_".join(names.split_words(column.name)))


def is_category(column: ColumnProfile) -> bool:
    """Return whether the column is a known category, whose values may be listed without --values.

    Its name or bounds must say so. Few values are not enough: medical diagnoses repeat too.
    """
    has_category_name = names.contains_any_phrase(_category_name(column), _CATEGORY_PHRASES)
    is_flag = column.kind == "exact" and (column.min, column.max) == (0, 1)
    return (has_category_name and not has_sensitive_subject(column.name)) or is_flag


def may_grow(table: TableProfile, column: ColumnProfile) -> bool:
    is_part_of_address = names.contains_any_phrase(column.name, "state province") and any(
        names.contains_any_phrase(sibling.name, _ADDRESS_PHRASES) for sibling in table.columns
    )
    return (
        is_part_of_address
        or roles.is_reference(column)
        or column.data_class is not None
        or names.contains_any_phrase(_category_name(column), _GROWING_SET_PHRASES)
    )


def _holds_labels(column: ColumnProfile) -> bool:
    """Return whether the column is text that sorts many rows into a few groups."""
    return (
        column.kind == "text"
        and column.values >= _MIN_ROWS_FOR_LABELS
        # A status may have only one value so far.
        and (1 if is_category(column) else 2) <= (column.distinct or 0) <= column.values / 10
        and (not column.inferred_type or roles.is_code(column))
        and not (roles.is_reference(column) or roles.is_hash(column) or roles.may_name_people(column))
    )


def is_main_category(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether the column is the table's status, or else its first known category or set of labels."""
    if column.kind != "text":
        return False
    categories = [
        other
        for other in table.columns
        if other.kind == "text"
        and (other.distinct or 0) <= 2 * MAX_POSSIBLE_VALUES
        and (is_category(other) or (_holds_labels(other) and not roles.is_code(other)))
        and (has_few_values(other) or _holds_labels(other))
        and not roles.is_optional(other)
    ]

    def precedence(other: ColumnProfile) -> tuple[bool, bool, bool]:
        is_status = names.contains_any_phrase(other.name, "status$")
        return is_status, is_category(other), not may_grow(table, other)

    return column is max(categories, key=precedence, default=None)


def is_flag(column: ColumnProfile) -> bool:
    """Return whether the column holds integers that stand for yes and no."""
    if column.kind != "exact" or roles.is_reference(column):
        return False
    if names.contains_any_phrase(column.name, _FLAG_PHRASES):
        return True
    # A count may be no higher than 1 today.
    is_plural = column.name.lower().endswith("s")
    is_count = is_plural or roles.is_measure(column) or names.contains_any_phrase(column.name, "rank level")
    return (column.min, column.max, column.distinct) == (0, 1, 2) and column.values >= 50 and not is_count


def flag(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    if is_flag(column):
        yield Proposal("possible_values", {"values": [0, 1]}, "a flag is 0 or 1", Priority.MEDIUM)


def sex(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose the usual two codes. They come from the column's name, and are tried without being read."""
    has_two_letters = column.kind == "text" and column.distinct == 2 and column.max_length == 1
    if has_two_letters and names.contains_any_phrase(column.name, "gender$ sex$"):
        evidence = "it is coded as F or M, and a model may not expect another code"
        yield Proposal("possible_values", {"values": ["F", "M"]}, evidence, Priority.HIGH, max_bad_share=0)


def _is_misspelling(rare: FrequentValue, common: FrequentValue) -> bool:
    """Return whether a value looks like a misspelling of a far more common one."""
    rare_text, common_text = (" ".join(frequent.value.lower().split()) for frequent in (rare, common))
    if rare.rows * 5 > common.rows:
        return False
    # "plan a" and "plan b", or "tier 1" and "tier 12", are a series.
    is_series = len({re.sub(r"\d+|(?<=[ _-]).$", "", text) for text in (rare_text, common_text)}) == 1
    # Another letter often makes another word, as in shipped and skipped. A lost or doubled one seldom does.
    is_typo = sorted(rare_text) == sorted(common_text) or (
        abs(len(rare_text) - len(common_text)) == 1
        and difflib.SequenceMatcher(None, rare_text, common_text).ratio() >= 0.9
    )
    return rare_text == common_text or (is_typo and rare.rows * 10 <= common.rows and not is_series)


def _settled_values(table: TableProfile, column: ColumnProfile) -> list[FrequentValue]:
    """Return all of a closed set's values but misspellings and words for missing, or none if it is open."""
    if not column.lists_all_values or (column.max_length or 0) > 40 or may_grow(table, column):
        return []
    if column.kind == "exact":
        has_integers = all(re.fullmatch("-?[0-9]+", frequent.value) for frequent in column.frequent)
        if not has_integers or is_flag(column) or not names.contains_any_phrase(column.name, "status type"):
            return []
    elif column.kind != "text" or (column.inferred_type and column.inferred_type.name != "integer"):
        return []

    def is_wrong(frequent: FrequentValue) -> bool:
        text = frequent.value.strip().lower()
        means_missing = (text in WORDS_FOR_MISSING and frequent.value != "NA") or (not text and column.nulls)
        return bool(means_missing) or any(_is_misspelling(frequent, common) for common in column.frequent)

    values = [frequent for frequent in column.frequent if not is_wrong(frequent)]
    # A rare value may be valid, and shows that others are still to come.
    is_settled = column.values >= MIN_ROWS_FOR_EACH_VALUE * max(5, len(values)) and all(
        frequent.rows >= MIN_ROWS_OF_LISTED_VALUE for frequent in values
    )
    return values if is_settled and 2 <= len(values) <= MAX_POSSIBLE_VALUES else []


def possible_values(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    if not (values := _settled_values(table, column)):
        return
    allowed = sorted(int(frequent.value) if column.kind == "exact" else frequent.value for frequent in values)
    share = sum(frequent.rows for frequent in values) / column.values
    evidence = f"{len(allowed)} values make up {words.percent(100 * share)} of the column"
    priority = Priority.ESSENTIAL if is_main_category(table, column) else Priority.HIGH
    # Any further bad row has a value that the sample missed, and that may be valid.
    yield Proposal("possible_values", {"values": allowed}, evidence, priority, max_bad_share=2 * (1 - share))


def spelling(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose a watch on the spelling of labels that have no list. A new label passes it."""
    if not _holds_labels(column) or column.data_class or _settled_values(table, column):
        return
    label_count = column.distinct or 0
    max_labels = 50 if is_category(column) else MAX_POSSIBLE_VALUES
    # Labels are misspelt where they enter, and not by a model.
    is_main = is_main_category(table, column) and not roles.is_model(table)
    is_worth_listing = label_count <= max_labels and not roles.is_code(column) and not roles.is_model(table)
    if label_count > 1:
        priority = Priority.HIGH if is_main else Priority.LOW if is_worth_listing else Priority.EXTRA
        evidence = (
            f"a misspelling of one of its {label_count} labels would split a group, and a new one passes"
        )
        yield Proposal("suspect_values", {}, evidence, priority, max_bad_share=0.05)
    # suspect_values sees only rare spellings. Names that people chose, as of stores, follow no style.
    style = column.capitalization
    is_chosen_freely = may_grow(table, column) or label_count > max_labels
    if style and style.share >= 0.95 and (style.name in ("lower", "upper") or not is_chosen_freely):
        priority = Priority.MEDIUM if is_main and style.share == 1 else Priority.EXTRA
        evidence = f"{words.percent(100 * style.share)} of its labels are in {style.name} case"
        yield Proposal("capitalization", {"style": style.name}, evidence, priority, max_bad_share=0.05)
