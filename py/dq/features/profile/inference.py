"""From the groups of a column's values to its format, style, type and class."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from dq.features.profile.queries import STYLES, TEXTS, TYPES, ValueGroup
from dq.features.profile.records import ColumnProfile, Frequent, Share
from dq.model import names
from dq.project.privacy.marks import holds_personal, may_be_card
from dq.warehouse.tables import NUMBERS

# From this share of personal values, a column's other values are taken for misspelt ones.
PERSONAL_SHARE = 0.1

# Other codes fit these classes too, so a column must be named for one, or its values leave no doubt.
_NAMED = {
    "us_zip": "zip(code)? post(al)?(code)?",
    "us_ssn": "ssn social",
    "phone": "(tele|cell)?phone(number)? tel mobile fax msisdn",
    "country_code": "country nation(ality)? iso",
    "currency_code": "currency ccy cur(r)?",
}
_BEYOND_DOUBT = {"us_zip": "99999-9999", "us_ssn": "999-99-9999", "phone": r"[+(].*|999[-. ]999[-. ]9999"}


def add_values(
    column: ColumnProfile, groups: Sequence[ValueGroup], classes: Sequence[str], personal: Collection[str]
) -> str | None:
    """Return why the values are personal, if they are. The column then holds none of them."""
    column.values, column.distinct = (groups[0].values, groups[0].distinct) if groups else (0, 0)
    traits, masks = Counter[str](), Counter[str]()
    for group in groups:
        traits.update(group.traits)
        if group.mask and not group.traits["blank"]:
            masks[group.mask] += group.rows
    filled = sum(group.rows for group in groups) - traits["blank"]
    shares = {name: rows / filled for name, rows in traits.items() if rows} if filled else {}
    if column.kind == "exact":
        # Of all classes, only a card's number can be told from any other number.
        shares = {
            name: share for name, share in shares.items() if name.endswith("credit_card") and share > 0.5
        }
    elif filled and column.kind in TEXTS:
        ranked = sorted(masks.items(), key=lambda each: (-each[1], each[0]))
        column.formats = [Share(mask, rows / filled) for mask, rows in ranked]
        column.capitalization = _style(groups, filled)
        column.inferred_type = _type(column, shares)
    fits = [Share(name, shares.get(f"data_class {name}", 0)) for name in classes]
    found = [each for each in fits if each.share > 0.5 and _is_believable(column, each)]
    column.data_class = max(found, key=lambda each: (each.name != "phone", each.share), default=None)

    # Any five digits fit a ZIP code, and many a decimal fits a telephone number.
    is_decimal = bool(column.inferred_type and column.inferred_type.name.startswith("decimal"))
    telling = [name for name in personal if name != "us_zip" and not (name == "phone" and is_decimal)]
    seen = [each for each in fits if each.name in telling and each.share >= PERSONAL_SHARE]
    if column.data_class and column.data_class.name in personal:
        return f"its class is {column.data_class.name}"
    if seen:
        return f"it may hold values of the class {seen[0].name}"
    if column.kind in NUMBERS and any(may_be_card(bound or 0) for bound in (column.min, column.max)):
        column.min = column.max = None
    column.frequent = sorted(
        (
            Frequent(group.value, group.rows)
            for group in groups
            if group.value is not None and not _is_personal(column, group, telling)
        ),
        key=lambda each: (-each.rows, each.value),
    )
    return None


def _is_personal(column: ColumnProfile, group: ValueGroup, classes: Sequence[str]) -> bool:
    if column.kind not in TEXTS:
        return column.kind in NUMBERS and may_be_card(group.value)
    return holds_personal(group.value or "") or any(
        group.traits.get(f"data_class {name}") for name in classes
    )


def _style(groups: Sequence[ValueGroup], filled: int) -> Share | None:
    """Of the values that have letters: the others fit every style."""
    bare = sum(each.traits["no letters"] for each in groups)
    lettered = sum(each.rows for each in groups) - bare
    if lettered * 2 <= filled:
        return None
    fitting = {style: sum(each.traits[f"capitalization {style}"] for each in groups) for style in STYLES}
    style = max(STYLES, key=fitting.__getitem__)
    share = (fitting[style] - bare) / lettered
    return Share(style, share) if share > 0.5 else None


def _type(column: ColumnProfile, shares: dict[str, float]) -> Share | None:
    best = max(
        (Share(name, shares.get(f"data_type {name}", 0)) for name in TYPES), key=lambda each: each.share
    )
    if best.name == "bigint" and all(len(each.name) <= 8 for each in column.formats if each.share > 0.01):
        best = Share("integer", best.share)
    return best if best.share > 0.5 else None


def _is_believable(column: ColumnProfile, found: Share) -> bool:
    if found.name not in _NAMED or names.says(column.name, _NAMED[found.name]):
        return True
    if found.name in _BEYOND_DOUBT:
        return bool(column.formats and re.fullmatch(_BEYOND_DOUBT[found.name], column.formats[0].name))
    return (
        found.share > 0.95 and (column.distinct or 0) >= 3 and not names.says(column.name, "state province")
    )
