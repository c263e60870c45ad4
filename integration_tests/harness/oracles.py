"""Each check's rule in plain Python, written from the manual. Each says whether one value is bad."""

import math
import re
import unicodedata
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import pairwise

SPACES = " \t\n\r\f\v\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
TOKENS = {"null", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "\\n"}


def _case(character):
    return {"Lu": "A", "Ll": "a"}.get(
        unicodedata.category(character), "9" if character in "0123456789" else ""
    )


def is_missing(value):
    return value is None or not str(value).strip(SPACES)


def is_misrepresented(value, style):
    if value is None:
        return style == "empty"
    return value.strip(SPACES).lower() in TOKENS or (style == "nulls" and is_missing(value))


def is_off_mask(value, mask):
    pairs = zip(value, mask, strict=False)
    return len(value) != len(mask) or any(
        _case(found) != wanted if wanted in "Aa9" else found != wanted for found, wanted in pairs
    )


def is_off_style(value, style):
    def starts_low(text):
        return "".join(map(_case, text)).startswith("a")

    if style in ("lower", "upper"):
        return ("A" if style == "lower" else "a") in map(_case, value)
    if style == "title":
        follows_letter = any(
            _case(one) in ("A", "a") and _case(other) == "A" for one, other in pairwise(value)
        )
        return follows_letter or any(map(starts_low, re.split("[ \t\n\f\r\u00a0]", value)))
    sentences = ("".join(map(_case, each)).replace("9", "") for each in re.split("[.!?]", value))
    return starts_low(value) or any("A" in each[1:] for each in sentences)


def is_misfit(value, type_):
    text = value.strip(" ")
    if type_ == "date":
        try:
            return date.fromisoformat(text).isoformat() != text
        except ValueError:
            return True
    if bits := {"tinyint": 7, "smallint": 15, "integer": 31, "bigint": 63}.get(type_):
        return not (re.fullmatch("[-+]?[0-9]+", text) and -(2**bits) <= int(text) < 2**bits)
    precision, scale = map(int, re.findall("[0-9]+", type_))
    if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)", text):
        return True
    numerator, denominator = Decimal(text).as_integer_ratio()
    return bool(numerator * 10**scale % denominator) or abs(numerator) >= denominator * 10 ** (
        precision - scale
    )


def is_no_card(value):
    if not re.fullmatch("[0-9]([ -]?[0-9]){11,18}", value):
        return True
    digits = [int(each) for each in reversed(value) if each.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 != 0 or not total


def iban_remainder(value):
    return int("".join(str(int(each, 36)) for each in value[4:] + value[:4])) % 97


def outliers(values):
    finite = sorted(value for value in values if abs(value) < 1e100)
    middle = finite[(len(finite) - 1) // 2]
    sides = {
        side: sorted(abs(each - middle) for each in finite if (each - middle) * side > 0) for side in (-1, 1)
    }
    fences = {}
    for side, distances in sides.items():
        if len(distances) >= 10:
            usual, wide = (distances[math.ceil(len(distances) * tenths / 10) - 1] for tenths in (5, 9))
            fences[side] = wide * max(
                6, (min(wide / usual, 1000) / 1.8) ** max(5, 0.6 * math.log(len(distances)))
            )
    first, rare = {}, max(1, math.sqrt(len(finite) / 20))
    for side, distances in sides.items():
        fence = fences.get(side) or max(fences.values(), default=10 * abs(middle) or math.inf)
        leaps = (
            far
            for before, (near, far) in enumerate(pairwise([0, *distances]))
            if (far >= 3 * near and far > fence * (1 if distances.count(far) <= rare else 10))
            or (far >= 1000 * near and before >= 10 and (len(distances) - before) * 20 <= len(finite))
        )
        first[side] = next(leaps, math.inf)
    return [
        not abs(each) < 1e100 or abs(each - middle) >= first[1 if each > middle else -1] for each in values
    ]


def compare(here, there):
    """Records judged and bad, for rows whose first cell is the key."""
    records = Counter(row[0] for row in here) | Counter(row[0] for row in there)
    return records.total(), records.total() - (Counter(here) & Counter(there)).total()
