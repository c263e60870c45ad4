"""Words about coverage, without styles, that all the outputs share.

A gap is a dimension in which a table has no check. A table can be several assets: see scoring/coverage.py.
"""

import re
import shlex
from collections.abc import Iterable

from dq.model import words
from dq.model.records import Asset
from dq.output.phrases import reach_words
from dq.scoring.gap_order import first_dimensions
from dq.scoring.scorecard import AssetScore, Scorecard

# A selector would read these as operators or wildcards.
_SELECTOR_SYNTAX = re.compile(r"[\s,:+@*\[/\\]|^-")


def selector_of(asset: Asset) -> str:
    return ("source:" if asset.kind == "source" else "") + _SELECTOR_SYNTAX.sub("?", asset.label)


def suggest_command(assets: Iterable[Asset]) -> str:
    """Return the command that proposes checks for these assets from their data."""
    return shlex.join(["dq", "suggest", "--select", *map(selector_of, assets)])


def shortfall_words(asset_score: AssetScore) -> str:
    """Say what a table with gaps lacks most, such as "no uniqueness or completeness check"."""
    if asset_score.unchecked:
        return "no check at all"
    *others, last = first_dimensions(asset_score.coverage)
    return f"no {', '.join(others)} or {last} check" if others else f"no {last} check"


def stake_words(asset_score: AssetScore) -> str:
    """Say why a table's gaps matter, such as "data enters here, and it feeds 3 models"."""
    reach = reach_words(asset_score.reach, name_exposures=True)
    return reach if asset_score.coverage.origin == "built" else f"data enters here, and it {reach}"


def not_applicable_words(asset_score: AssetScore) -> str:
    """Say which dimensions do not apply and why, such as "timeliness: all its rows come from seeds"."""
    reasons = sorted(asset_score.coverage.not_applicable.items())
    return "; ".join(f"{dimension}: {reason}" for dimension, reason in reasons)


def same_table_words(card: Scorecard, asset_score: AssetScore) -> str:
    """Name the other assets that are this asset's table. Return "" if there are none."""
    labels = [card.run.assets[asset_id].label for asset_id in asset_score.same_table_ids]
    return f"the same table as {', '.join(labels)}" if labels else ""


def table_count_words(card: Scorecard) -> str:
    """Count the assets or, if some of them are one table, the tables."""
    table_count = sum(not asset_score.counted_under for asset_score in card.assets)
    return words.count(table_count, "asset" if table_count == len(card.assets) else "table")
