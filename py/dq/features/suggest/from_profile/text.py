"""The rules for the form of text. A mask is a value's shape, such as AA-99."""

import re
from collections.abc import Iterator

from dq.features.profile.disclosure import is_plain_mask
from dq.features.profile.records import ColumnProfile, Share, TableProfile
from dq.features.suggest.from_profile import categories, keys, roles
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN, Proposal
from dq.features.suggest.records import Priority
from dq.model import names, words

_FREE_TEXT_PHRASES = (
    "description notes? comments? review text body message summary title subject bio feedback"
)
# Such a number counts up, and gets another digit sooner or later.
_SERIAL_PHRASES = "serial seq(uence)? (number|no|num|nr)$"


def _has_enough_text(column: ColumnProfile) -> bool:
    return column.kind == "text" and column.values >= MIN_VALUES_FOR_PATTERN


def data_class(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    if not _has_enough_text(column) or not (fit := column.data_class) or fit.share < 0.9:
        return
    evidence = f"{words.percent(100 * fit.share)} are of the class {fit.name}"
    # A machine writes UUIDs, and seldom gets one wrong.
    if fit.name != "uuid":
        # People write a phone number in many ways, and models seldom read it.
        priority = Priority.MINOR if "phone" in fit.name else Priority.HIGH
        yield Proposal("data_class", {"class": fit.name}, evidence, priority, max_bad_share=0.1)
    elif keys.is_named_as_key(table.label, column.name):
        yield Proposal("data_class", {"class": fit.name}, evidence, Priority.MINOR)


def data_type(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose a type for text that a model will have to cast. A code may be all digits by chance."""
    if not _has_enough_text(column) or not (fit := column.inferred_type) or fit.share < 0.9:
        return
    if not roles.is_code(column) and not column.data_class:
        priority = Priority.MINOR if fit.name in ("integer", "bigint") else Priority.MEDIUM
        evidence = f"{words.percent(100 * fit.share)} of the text reads as {fit.name}"
        yield Proposal("data_type", {"type": fit.name}, evidence, priority, max_bad_share=0.1)


def format_(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose the one or two masks of a code. For words and plain numbers a mask shows only their length."""
    if not _has_enough_text(column) or column.data_class or column.inferred_type or roles.is_hash(column):
        return
    masks = [mask for mask in column.formats if mask.share >= 0.05]
    patterns = [mask.name for mask in masks]
    share = sum(mask.share for mask in masks)
    if not 1 <= len(masks) <= 2 or share < 0.95 or (column.distinct or 0) < MIN_VALUES_FOR_PATTERN:
        return
    is_abbreviation = patterns in (["AA"], ["AAA"])
    has_digits = all("9" in pattern and not re.search("a{3}|a ", pattern) for pattern in patterns)
    # Masks that differ only in their number of digits belong to a counter, which will outgrow them.
    is_counter = len({re.sub("9+", "9", pattern) for pattern in patterns}) < len(patterns)
    is_counter |= keys.is_nearly_unique(column) and names.contains_any_phrase(column.name, _SERIAL_PHRASES)
    if not (is_abbreviation or has_digits) or is_counter or not all(map(is_plain_mask, patterns)):
        return
    # The next entry of a small catalogue may well have another shape.
    is_large_set = (column.distinct or 0) >= 50
    is_settled = (
        len(masks) == 1 and share >= 0.999 and column.values >= 100 and (is_abbreviation or is_large_set)
    )
    priority = Priority.LOW if is_settled else Priority.EXTRA
    if is_settled and roles.is_reference(column):
        # An id in another form would match nothing in a join.
        priority = Priority.HIGH
    evidence = f"{words.percent(100 * share)} have the mask {' or '.join(patterns)}"
    pattern = patterns if len(patterns) > 1 else patterns[0]
    # A mask is a habit and no rule, so the odd exception is not worth a warning.
    yield Proposal("format", {"pattern": pattern, "failure": "1%"}, evidence, priority, max_bad_share=0.05)


def short_code(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose the width and characters of a main category whose codes, such as UA and B6, share no mask."""
    masks = [mask.name for mask in column.formats]
    is_mixed_code = len(masks) > 1 and all(re.fullmatch("[A9]{2,4}", mask) for mask in masks)
    has_one_width = column.min_length == column.max_length
    if (
        is_mixed_code
        and has_one_width
        and not column.data_class
        and categories.is_main_category(table, column)
    ):
        pattern = f"^[A-Z0-9]{{{column.max_length}}}$"
        evidence = f"every code has {column.max_length} capitals or digits, and a new code passes"
        yield Proposal("regex", {"pattern": pattern}, evidence, Priority.HIGH, max_bad_share=0)


def lower_case_email(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    is_email = column.data_class is not None and column.data_class.name == "email"
    if _has_enough_text(column) and is_email and column.capitalization == Share("lower", 1):
        evidence = "an address in another case would not match in a join, nor count as a duplicate"
        is_second_key = keys.is_nearly_unique(column) and not roles.is_model(table)
        priority = Priority.LOW if is_second_key else Priority.EXTRA
        yield Proposal("capitalization", {"style": "lower"}, evidence, priority, max_bad_share=0)


def garbled_characters(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose suspect_values for free text, in which it looks only for garbled characters."""
    # The check gives no verdict on fewer than 20 values.
    if column.kind != "text" or column.values < 20 or (column.distinct or 0) < 0.8 * column.values:
        return
    if column.data_class or roles.is_code(column) or roles.is_hash(column) or (column.max_length or 0) < 20:
        return
    is_named_as_text = names.contains_any_phrase(column.name, _FREE_TEXT_PHRASES)
    has_words = any(re.search("a+ [Aa]+ [Aa]", mask.name) for mask in column.formats)
    if (is_named_as_text or has_words) and all(
        mask.share < 0.5 or "9" not in mask.name for mask in column.formats
    ):
        priority = Priority.LOW if is_named_as_text else Priority.MINOR
        evidence = "in free text it finds garbled characters, which a wrong encoding leaves"
        yield Proposal("suspect_values", {}, evidence, priority, max_bad_share=0.2)
