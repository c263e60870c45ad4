"""Each check's rule in plain Python, written from the manual, to compare the macros with."""

import math
import re
import unicodedata
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import pairwise

SPACES = " \t\n\r\f\v\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
NULL_TOKENS = {"null", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "\\n"}
INTEGER_BITS = {"tinyint": 7, "smallint": 15, "integer": 31, "bigint": 63}


def _mask_symbol(character):
    """Return A for an upper-case letter, a for a lower-case one, 9 for a digit, and else nothing."""
    if character in "0123456789":
        return "9"
    return {"Lu": "A", "Ll": "a"}.get(unicodedata.category(character), "")


def _mask_of(text):
    return "".join(map(_mask_symbol, text))


def is_missing(value):
    return value is None or not str(value).strip(SPACES)


def is_misrepresented(value, style):
    if value is None:
        return style == "empty"
    return value.strip(SPACES).lower() in NULL_TOKENS or (style == "nulls" and is_missing(value))


def breaks_mask(value, mask):
    def fits(character, symbol):
        return symbol == (_mask_symbol(character) if symbol in "Aa9" else character)

    return len(value) != len(mask) or not all(map(fits, value, mask))


def breaks_capitalization(value, style):
    def starts_in_lower_case(text):
        return _mask_of(text).startswith("a")

    if style == "lower":
        return "A" in _mask_of(value)
    if style == "upper":
        return "a" in _mask_of(value)
    if style == "title":
        has_inner_capital = any(
            previous in ("A", "a") and symbol == "A"
            for previous, symbol in pairwise(map(_mask_symbol, value))
        )
        return has_inner_capital or any(map(starts_in_lower_case, re.split("[ \t\n\f\r\u00a0]", value)))
    sentence_masks = (_mask_of(sentence).replace("9", "") for sentence in re.split("[.!?]", value))
    return starts_in_lower_case(value) or any("A" in mask[1:] for mask in sentence_masks)


def breaks_data_type(value, type_):
    text = value.strip(" ")
    if type_ == "date":
        try:
            return date.fromisoformat(text).isoformat() != text
        except ValueError:
            return True
    if bits := INTEGER_BITS.get(type_):
        return not (re.fullmatch("[-+]?[0-9]+", text) and -(2**bits) <= int(text) < 2**bits)
    precision, scale = map(int, re.findall("[0-9]+", type_))
    if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)", text):
        return True
    numerator, denominator = Decimal(text).as_integer_ratio()
    has_too_many_decimals = numerator * 10**scale % denominator != 0
    is_too_large = abs(numerator) >= denominator * 10 ** (precision - scale)
    return has_too_many_decimals or is_too_large


def is_invalid_card(value):
    if not re.fullmatch("[0-9]([ -]?[0-9]){11,18}", value):
        return True
    digits = [int(character) for character in reversed(value) if character.isdigit()]
    luhn_sum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return luhn_sum % 10 != 0 or not luhn_sum


def iban_remainder(value):
    """A valid IBAN has the remainder 1."""
    return int("".join(str(int(character, 36)) for character in value[4:] + value[:4])) % 97


def _fence(distances):
    """Return how far from the median an outlier must lie, given the sorted distances on its side."""
    typical, wide = (distances[math.ceil(len(distances) * tenths / 10) - 1] for tenths in (5, 9))
    tail_weight = min(wide / typical, 1000) / 1.8
    return wide * max(6, tail_weight ** max(5, 0.6 * math.log(len(distances))))


def _first_outlier_distance(distances, fence, value_count):
    """Return the first of one side's sorted distances that follows a large enough gap."""
    most_copies_of_a_rare_value = max(1, math.sqrt(value_count / 20))
    for nearer_count, (near, far) in enumerate(pairwise([0, *distances])):
        is_rare = distances.count(far) <= most_copies_of_a_rare_value
        is_past_the_fence = far >= 3 * near and far > fence * (1 if is_rare else 10)
        is_a_small_remote_group = (
            far >= 1000 * near and nearer_count >= 10 and (len(distances) - nearer_count) * 20 <= value_count
        )
        if is_past_the_fence or is_a_small_remote_group:
            return far
    return math.inf


def flag_outliers(values):
    """Return, for each value, whether it is an outlier. A side is -1 below the median and 1 above it."""
    finite = sorted(value for value in values if abs(value) < 1e100)
    median = finite[(len(finite) - 1) // 2]
    distances = {
        side: sorted(abs(value - median) for value in finite if (value - median) * side > 0)
        for side in (-1, 1)
    }
    fences = {side: _fence(distances[side]) for side in distances if len(distances[side]) >= 10}
    default_fence = max(fences.values(), default=10 * abs(median) or math.inf)
    limits = {
        side: _first_outlier_distance(distances[side], fences.get(side, default_fence), len(finite))
        for side in distances
    }
    return [
        not abs(value) < 1e100 or abs(value - median) >= limits[1 if value > median else -1]
        for value in values
    ]


def compare_tables(rows, other_rows):
    """Return how many records are judged and how many are bad. A row's first cell is its key."""
    records = Counter(row[0] for row in rows) | Counter(row[0] for row in other_rows)
    equal_rows = Counter(rows) & Counter(other_rows)
    return records.total(), records.total() - equal_rows.total()
