"""Profiles tables. One that cannot be read is reported, and the rest go on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from dq.errors import DqError
from dq.measure.statements import Figures
from dq.measure.warehouse import NUMBERS, Column, Relation, Warehouse
from dq.messages import reason_of
from dq.privacy import Privacy
from dq.profile.inference import add_values
from dq.profile.queries import TEXTS, Queries
from dq.profile.records import ColumnProfile, TableProfile
from dq.records import Asset
from dq.workspace import Workspace

SAMPLE_ROWS = 100_000
# By default a table of over 50 columns has a smaller sample.
SAMPLE_CELLS = 5_000_000


class Profiler:
    def __init__(self, warehouse: Warehouse, workspace: Workspace) -> None:
        self._warehouse, self._queries = warehouse, Queries(warehouse)
        self.privacy = Privacy(workspace, self._queries.own_classes)

    def profile(self, assets: Sequence[Asset], sample_rows: int | None = None) -> list[TableProfile]:
        """`sample_rows` of 0 means all rows."""
        tables = [TableProfile(asset.id, asset.label) for asset in assets]
        relations = self._warehouse.relations([asset.id for asset in assets])
        found = []
        for table in tables:
            relation = relations[table.asset]
            if isinstance(relation, str):
                table.error = relation
            else:
                found.append((table, relation))
        self._add_totals(found)
        self._add_values([each for each in found if not each[0].error], sample_rows)
        for table in tables:
            if table.error:
                table.rows, table.sample_rows, table.columns = None, None, []
        return tables

    def _add_totals(self, tables: list[tuple[TableProfile, Relation]]) -> None:
        columns = [(table, relation, column) for table, relation in tables for column in relation.columns]
        probes = [self._queries.totals(relation, column) for _, relation, column in columns]
        for (table, _, column), found in zip(
            columns, self._warehouse.executor.measure("Counting", probes), strict=True
        ):
            if isinstance(found, DqError):
                table.error = table.error or reason_of(found)
            else:
                table.rows = int(found["rows"])
                table.columns.append(
                    _from_totals(column, found, self.privacy.reason(table.asset, column.name))
                )

    def _add_values(self, tables: list[tuple[TableProfile, Relation]], sample_rows: int | None) -> None:
        asked, queries = [], []
        for table, relation in tables:
            pairs = [
                each for each in zip(relation.columns, table.columns, strict=True) if each[0].kind != "opaque"
            ]
            if not pairs:
                continue
            most = min(SAMPLE_ROWS, SAMPLE_CELLS // len(pairs)) if sample_rows is None else sample_rows
            share = most / table.rows if table.rows and 0 < most < table.rows else 1
            table.sample_rows = most if share < 1 else None
            matched = [place for place, (_, column) in enumerate(pairs) if _has_patterns(column)]
            asked.append((table, [each[1] for each in pairs]))
            queries.append(self._queries.values(relation, [each[0] for each in pairs], matched, share))

        answers = self._warehouse.executor.fetch("Reading values", queries)
        for (table, columns), answer in zip(asked, answers, strict=True):
            if isinstance(answer, DqError):
                table.error = reason_of(answer)
                continue
            groups = defaultdict(list)
            for group in map(self._queries.group, answer.rows):
                groups[group.place].append(group)
            for place, column in enumerate(columns):
                add_values(column, groups[place], self._queries.classes, self.privacy.classes)


def _has_patterns(column: ColumnProfile) -> bool:
    may_be_cards = column.kind == "exact" and isinstance(column.max, int) and column.max >= 10**11
    return column.kind in TEXTS or may_be_cards


def _from_totals(column: Column, totals: Figures, withheld: str | None) -> ColumnProfile:
    profile = ColumnProfile(column.name, column.type, column.kind, int(totals["rows"] - totals["present"]))
    for name in ("blanks", "negatives", "min_length", "max_length"):
        if totals.get(name) is not None:
            setattr(profile, name, int(totals[name]))
    profile.min, profile.max = (_bound(column, totals.get(end)) for end in ("min", "max"))
    profile.withheld = withheld
    return profile


def _bound(column: Column, text: str | None) -> int | float | str | None:
    if text is not None and column.kind in NUMBERS:
        for number in (int, float):
            with suppress(ValueError):
                if math.isfinite(value := number(text)):
                    return value
    return text
