"""Infers a column's formats, capitalization, type and data class from the groups of its sampled values.

A data class is a sort of value, such as email. A mask is a value's shape, such as AA-99. A trait is what the
sample's query counts for each group, such as "blank" or "data_class email": see ValueGroup in queries.py.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from dq.features.profile.queries import CAPITALIZATION_STYLES, INFERRED_TYPES, TEXT_KINDS, ValueGroup
from dq.features.profile.records import ColumnProfile, FrequentValue, Share
from dq.model import names
from dq.project.privacy.marks import may_be_card, may_hold_personal_data
from dq.warehouse.tables import NUMBER_KINDS

# If at least this share of a column's values is personal, the rest are taken for misspelt personal ones.
MIN_PERSONAL_SHARE = 0.1

# Unrelated codes fit these classes too. So a column has one of them only if its name has one of the
# class's phrases (regular expressions, separated by spaces), or if its values leave no doubt.
_NAME_PHRASES_BY_CLASS = {
    "us_zip": "zip(code)? post(al)?(code)?",
    "us_ssn": "ssn social",
    "phone": "(tele|cell)?phone(number)? tel mobile fax msisdn",
    "country_code": "country nation(ality)? iso",
    "currency_code": "currency ccy cur(r)?",
}
_UNMISTAKABLE_MASKS = {
    "us_zip": "99999-9999",
    "us_ssn": "999-99-9999",
    "phone": r"[+(].*|999[-. ]999[-. ]9999",
}


def add_sample_figures(
    column: ColumnProfile,
    groups: Sequence[ValueGroup],
    classes: Sequence[str],
    personal_classes: Collection[str],
) -> str | None:
    """Fill in the column's counts, patterns and frequent values from its sample.

    If the values turn out to be personal, return the reason, and add no frequent values.
    """
    column.values = groups[0].column_values if groups else 0
    column.distinct = groups[0].column_distinct if groups else 0
    rows_by_trait, rows_by_mask = Counter[str](), Counter[str]()
    for group in groups:
        rows_by_trait.update(group.rows_by_trait)
        if group.mask and not group.rows_by_trait["blank"]:
            rows_by_mask[group.mask] += group.rows
    filled_rows = sum(group.rows for group in groups) - rows_by_trait["blank"]
    trait_shares = (
        {trait: rows / filled_rows for trait, rows in rows_by_trait.items() if rows} if filled_rows else {}
    )
    if column.kind == "exact":
        # The column holds integers or decimals. Among those, only card numbers can be recognised.
        trait_shares = {
            trait: share
            for trait, share in trait_shares.items()
            if trait.endswith("credit_card") and share > 0.5
        }
    elif filled_rows and column.kind in TEXT_KINDS:
        ranked_masks = sorted(rows_by_mask.items(), key=lambda mask_rows: (-mask_rows[1], mask_rows[0]))
        column.formats = [Share(mask, rows / filled_rows) for mask, rows in ranked_masks]
        column.capitalization = _infer_capitalization(groups, filled_rows)
        column.inferred_type = _infer_type(column, trait_shares)
    class_fits = [Share(name, trait_shares.get(f"data_class {name}", 0)) for name in classes]
    good_fits = [fit for fit in class_fits if fit.share > 0.5 and _is_believable_class(column, fit)]
    # So many codes look like telephone numbers that any other class wins over that one.
    column.data_class = max(good_fits, key=lambda fit: (fit.name != "phone", fit.share), default=None)

    # For some classes a few fitting values prove nothing: any five digits fit a ZIP code, and many
    # decimals fit a telephone number.
    is_decimal = bool(column.inferred_type and column.inferred_type.name.startswith("decimal"))
    distinctive_classes = [
        name for name in personal_classes if name != "us_zip" and not (name == "phone" and is_decimal)
    ]
    personal_fits = [
        fit for fit in class_fits if fit.name in distinctive_classes and fit.share >= MIN_PERSONAL_SHARE
    ]
    if column.data_class and column.data_class.name in personal_classes:
        return f"its class is {column.data_class.name}"
    if personal_fits:
        return f"it may hold values of the class {personal_fits[0].name}"
    if column.kind in NUMBER_KINDS and any(may_be_card(bound or 0) for bound in (column.min, column.max)):
        column.min = column.max = None
    column.frequent = sorted(
        (
            FrequentValue(group.value, group.rows)
            for group in groups
            if group.value is not None and not _is_personal_value(column, group, distinctive_classes)
        ),
        key=lambda frequent: (-frequent.rows, frequent.value),
    )
    return None


def _is_personal_value(column: ColumnProfile, group: ValueGroup, personal_classes: Sequence[str]) -> bool:
    if column.kind not in TEXT_KINDS:
        return column.kind in NUMBER_KINDS and may_be_card(group.value)
    return may_hold_personal_data(group.value or "") or any(
        group.rows_by_trait.get(f"data_class {name}") for name in personal_classes
    )


def _infer_capitalization(groups: Sequence[ValueGroup], filled_rows: int) -> Share | None:
    """Return the style that most values with letters have. Values without letters fit every style."""
    rows_without_letters = sum(group.rows_by_trait["no letters"] for group in groups)
    rows_with_letters = sum(group.rows for group in groups) - rows_without_letters
    if rows_with_letters * 2 <= filled_rows:
        return None
    rows_by_style = {
        style: sum(group.rows_by_trait[f"capitalization {style}"] for group in groups)
        for style in CAPITALIZATION_STYLES
    }
    style = max(CAPITALIZATION_STYLES, key=rows_by_style.__getitem__)
    share = (rows_by_style[style] - rows_without_letters) / rows_with_letters
    return Share(style, share) if share > 0.5 else None


def _infer_type(column: ColumnProfile, trait_shares: dict[str, float]) -> Share | None:
    """Return the type that most of a text column's values can be read as, if there is one."""
    best_fit = max(
        (Share(name, trait_shares.get(f"data_type {name}", 0)) for name in INFERRED_TYPES),
        key=lambda fit: fit.share,
    )
    # A mask is as long as its values, and any number of up to 8 characters fits an integer.
    if best_fit.name == "bigint" and all(len(mask.name) <= 8 for mask in column.formats if mask.share > 0.01):
        best_fit = Share("integer", best_fit.share)
    return best_fit if best_fit.share > 0.5 else None


def _is_believable_class(column: ColumnProfile, fit: Share) -> bool:
    """Return whether the column is really of a class that its values fit, and not of a similar code."""
    name_phrases = _NAME_PHRASES_BY_CLASS.get(fit.name)
    if name_phrases is None or names.contains_any_phrase(column.name, name_phrases):
        return True
    if fit.name in _UNMISTAKABLE_MASKS:
        return bool(column.formats and re.fullmatch(_UNMISTAKABLE_MASKS[fit.name], column.formats[0].name))
    # That leaves country and currency codes. Many codes of states and provinces are also country codes.
    return (
        fit.share > 0.95
        and (column.distinct or 0) >= 3
        and not names.contains_any_phrase(column.name, "state province")
    )
