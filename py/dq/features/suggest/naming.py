"""Names the suggested tests as dbt would, but briefly: range_orders_amount.

A name that starts with its check counts as generated, so dq's outputs show the check beside its table and
column, and never have to cut the name short.
"""

import re

from dq.features.suggest.records import Candidate
from dq.model import names
from dq.model.documents import DeclaredTest
from dq.model.identity import digest
from dq.model.records import Asset
from dq.project.writer.writer import short_name

# A longer name loses the words that its column repeats from its table.
MAX_PLAIN_LENGTH = 40


def is_suggested_name(test: DeclaredTest) -> bool:
    """Return whether one of dq's tests is named as `name_test` does it. dbt's own names start with dq_."""
    return test.test.startswith("dq.") and test.name.startswith(test.test.removeprefix("dq.") + "_")


def name_test(candidate: Candidate, asset: Asset, used_names: set[str], *, has_namesake: bool = False) -> str:
    """Return the shortest name that is not among `used_names`, which are in lower case.

    `has_namesake` is true if another table has the name of the asset, so that a source needs its whole label.
    """
    # raw.orders gives orders, and stg_shop__orders gives stg_orders.
    table = (
        asset.name
        if asset.kind == "source" and not has_namesake
        else re.sub(r"^([a-z]+)_[a-z0-9_]*__", r"\1_", asset.label)
    )
    table = table.replace("__", "_")
    columns = ["_".join(names.split_words(column)) for column in candidate.columns]
    if len("_".join([candidate.check, table, *columns])) > MAX_PLAIN_LENGTH:
        table_words = "|".join(map(names.singular, names.split_words(table)))
        columns = [re.sub(f"^(({table_words})s?_)+(?=[^_]+_|[^_]{{4}})", "", column) for column in columns]
    choices = [
        (table, *columns),
        (asset.label, *candidate.columns),
        (table, *columns, digest(asset.id, *candidate.columns)[:6]),
    ]
    # A test's name keeps only ASCII, so it cannot spell such a column.
    if not all(column.isascii() for column in candidate.columns):
        choices = [(table, digest(asset.id, *candidate.columns)[:6])]
    spellings = [short_name(candidate.check, *parts).lower().replace("-", "_") for parts in choices]
    name = next((spelling for spelling in spellings if spelling not in used_names), spellings[-1])
    while name in used_names:
        name = short_name(name, digest(name)[:6])
    return name
