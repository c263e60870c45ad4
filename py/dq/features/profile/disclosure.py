"""Takes out of a column's profile whatever may not leave the warehouse."""

import re

from dq.features.profile.records import ColumnProfile
from dq.project.privacy.policy import Sensitivity

NOT_ASKED = "it is not marked as public; --values shows them"
# dq.missing_representation's own words. They say nothing of the row that holds them.
WORDS_FOR_MISSING = ("null", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "\\n")

# A mask keeps each character that is no digit and no cased letter, so some masks are the value itself.
_PLAIN_MASK = re.compile(r"(?=.*[Aa9])[Aa9\x20-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]*")


def is_plain_mask(mask: str) -> bool:
    return _PLAIN_MASK.fullmatch(mask) is not None


def withhold(column: ColumnProfile, standing: Sensitivity, *, is_asked_for: bool) -> None:
    if not standing.personal and (standing.is_public or is_asked_for):
        return
    column.withheld, column.personal = standing.personal or NOT_ASKED, bool(standing.personal)
    column.min = column.max = None
    column.formats = [mask for mask in column.formats if is_plain_mask(mask.name)]
    if standing.personal:
        column.frequent, column.digits, column.span_days = [], None, None
    elif column.kind == "boolean":
        column.withheld = None
    else:
        column.frequent = [
            frequent
            for frequent in column.frequent
            if frequent.value in standing.declared
            or frequent.value.strip().lower() in ("", *WORDS_FOR_MISSING)
        ]
