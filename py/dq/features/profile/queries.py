"""A profile's two scans: totals of the whole table, and the values of a sample.

The conditions on a value are those of the checks, so a profile and a check cannot disagree.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dq.model.errors import DqError
from dq.warehouse.statements import Probe
from dq.warehouse.tables import MOMENTS, NUMBERS, Column, Question, Relation, Warehouse

MOST_FREQUENT = 50
MOST_FORMATS = 8
LONGEST_MASK = 60
# A table's patterns are matched against about this many distinct values at most.
MOST_MATCHED = 200_000

TEXTS = ("text", "other")
STYLES = ("lower", "upper", "title", "sentence")
# The narrower of a family comes first.
TYPES = ("bigint", "decimal(38,18)", "date", "timestamp", "time")


class ValueGroup(NamedTuple):
    """A frequent value, or the other values of one mask."""

    place: int
    value: str | None
    mask: str | None
    # Estimated, where not every value was matched.
    rows: int
    # Of the whole column.
    values: int
    distinct: int
    # The traits of its values, with their rows.
    traits: dict[str, int]


class Queries:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self.own_classes = warehouse.macros.call("own_classes")
        self.classes = list(self.own_classes | warehouse.macros.call("built_in_classes"))
        items = warehouse.describe(f"(\nselect {warehouse.as_text('null')} as item\n) dq_items")
        asked = [
            *(("capitalization", "style", each) for each in STYLES),
            *(("data_type", "type", each) for each in TYPES),
            *(("data_class", "class", each) for each in self.classes),
        ]
        self._faults = {"blank": f"not {self._is_blank(items.columns[0].sql)}"}
        for check, argument, word in asked:
            try:
                found = warehouse.check(Question(items, check, {"column_name": "item", argument: word}))
            except DqError:
                # A class of the project's own that is defined wrongly. Its tests say how.
                continue
            if found["own_scan"] is None:
                self._faults[f"{check} {word}"] = found["bad"]
        self._faults["no letters"] = "{capitalization lower} or {capitalization upper}".format_map(
            self._faults
        )

    def _is_blank(self, text: str) -> str:
        return str(self._warehouse.macros.call("is_blank_sql", self._warehouse.scope, text))

    def totals(self, relation: Relation, column: Column) -> Probe:
        text, aggregates = self._warehouse.as_text, {"rows": "count(*)", "present": f"count({column.sql})"}
        count = self._warehouse.dialect["count_where"].format
        if column.kind in TEXTS:
            aggregates["blanks"] = count(condition=self._is_blank(text(column.sql)))
            aggregates |= {f"{end}_length": f"{end}(length({text(column.sql)}))" for end in ("min", "max")}
        if column.kind in NUMBERS + MOMENTS:
            aggregates |= {end: text(f"{end}({column.sql})") for end in ("min", "max")}
        if column.kind in NUMBERS:
            aggregates["negatives"] = count(condition=f"{column.sql} < 0")
        return Probe(relation.source, aggregates)

    def values(
        self, relation: Relation, columns: Sequence[Column], matched: Sequence[int], share: float
    ) -> str:
        """`matched` are the places of the columns whose values are matched against patterns."""
        warehouse, source = self._warehouse, relation.source
        if share < 1:
            size = {"share": f"{share:.12f}", "percent": f"{100 * share:.10f}"}
            source = f"({warehouse.dialect['sample'].format(source=source, **size)}) dq_row"
        items = [warehouse.as_text(each.sql) for each in columns]
        cells = warehouse.dialect["unpivot"].format(
            source=source,
            values=", ".join(items),
            numbers=", ".join(map(str, range(len(items)))),
            cases=" ".join(f"when {place} then {item}" for place, item in enumerate(items)),
            places=" union all ".join(f"select {place} as dq_place" for place in range(len(items))),
        )
        mask = "item"
        for letters, symbol in (("\\p{Lu}", "A"), ("\\p{Ll}", "a"), ("[0-9]", "9")):
            mask = warehouse.macros.call("replace_sql", warehouse.scope, mask, letters, symbol)
        is_matched = f"place in ({', '.join(map(str, matched)) or -1})"
        most = max(1_000, MOST_MATCHED // max(1, len(matched)))
        traits = ",\n".join(
            f"sum(case when not ({is_matched}) then 0 when {fault} then 0 else weight end) as trait_{index}"
            for index, fault in enumerate(self._faults.values())
        )
        return f"""
            with dq_counted as (
                select place, item, count(*) as copies
                from ({cells}) dq_cells
                where item is not null
                group by place, item
            ),
            dq_ranked as (
                select
                    place, item, copies,
                    row_number() over (partition by place order by copies desc, item) as standing,
                    sum(copies) over (partition by place) as all_values,
                    count(*) over (partition by place) as all_distinct
                from dq_counted
            ),
            dq_spaced as (
                select dq_ranked.*, cast(ceil(all_distinct / {most}.0) as bigint) as stride from dq_ranked
            ),
            dq_picked as (
                select
                    place, item, standing, all_values, all_distinct,
                    copies * case when standing <= {MOST_FREQUENT} then 1 else stride end as weight,
                    case when {is_matched} and length(item) <= {LONGEST_MASK} then {mask} end as mask
                from dq_spaced
                where standing <= {MOST_FREQUENT} or ({is_matched} and mod(standing, stride) = 0)
            ),
            dq_masked as (
                select dq_picked.*, sum(weight) over (partition by place, mask) as mask_rows from dq_picked
            ),
            dq_grouped as (
                select
                    dq_masked.*,
                    case when standing <= {MOST_FREQUENT} then item end as frequent,
                    case when dense_rank() over (
                        partition by place order by mask_rows desc, mask
                    ) <= {MOST_FORMATS} then mask end as common_mask
                from dq_masked
            )
            select place, frequent, common_mask, sum(weight), max(all_values), max(all_distinct),
            {traits}
            from dq_grouped dq_row
            group by place, frequent, common_mask
        """

    def group(self, row: Sequence[Any]) -> ValueGroup:
        place, value, mask, *counts = row
        rows, values, distinct, *traits = map(int, counts)
        return ValueGroup(
            int(place), value, mask, rows, values, distinct, dict(zip(self._faults, traits, strict=True))
        )
