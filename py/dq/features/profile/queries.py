"""Builds the SQL of a profile's two scans: the totals of the whole table, and the values of a sample.

The conditions on a value are taken from the checks' macros, so a profile and a check cannot disagree.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dq.model.errors import DqError
from dq.warehouse.statements import Probe
from dq.warehouse.tables import DATE_AND_TIME_KINDS, NUMBER_KINDS, Column, Question, Relation, Warehouse

MAX_FREQUENT_VALUES = 50
MAX_FORMATS = 8
MAX_MASK_LENGTH = 60
# Matching against patterns is slow, so it is limited to about this many distinct values of a table.
MAX_MATCHED_VALUES = 200_000

# The kinds of column whose values are profiled as text.
TEXT_KINDS = ("text", "other")
CAPITALIZATION_STYLES = ("lower", "upper", "title", "sentence")
# Of two types that fit equally well the first wins, so the narrower type of a family comes first.
INFERRED_TYPES = ("bigint", "decimal(38,18)", "date", "timestamp", "time")


class ValueGroup(NamedTuple):
    """One row of the values query: a frequent value, or all of a column's rarer values that share a mask."""

    # The index among the columns that the query was given.
    column_index: int
    # None for a group of rarer values.
    value: str | None
    # The shape of the values, with A, a and 9 in place of capitals, small letters and digits.
    mask: str | None
    # This is an estimate if not every value was matched.
    rows: int
    # How many values, and how many distinct values, the sample of the whole column has.
    column_values: int
    column_distinct: int
    # How many of the rows have each trait, such as "blank", "capitalization upper" or "data_class email".
    rows_by_trait: dict[str, int]


class ProfileQueries:
    """Builds the profile's queries in the dialect of one warehouse."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        # Data classes, such as email, are the project's own or built into dq.
        self.project_classes = warehouse.macros.call("own_classes")
        self.classes = list(self.project_classes | warehouse.macros.call("built_in_classes"))
        # The checks are compiled for a stand-in table with one column, `item`, as the values query has.
        stand_in = warehouse.describe(f"(\nselect {warehouse.as_text('null')} as item\n) dq_items")
        trait_checks = [
            *(("capitalization", "style", style) for style in CAPITALIZATION_STYLES),
            *(("data_type", "type", type_name) for type_name in INFERRED_TYPES),
            *(("data_class", "class", class_name) for class_name in self.classes),
        ]
        # For each trait, the SQL condition that a value does not have it.
        self._lacks_trait_sql = {"blank": f"not {self._is_blank_sql(stand_in.columns[0].sql)}"}
        for check, argument, choice in trait_checks:
            try:
                compiled = warehouse.check(
                    Question(stand_in, check, {"column_name": "item", argument: choice})
                )
            except DqError:
                # The project defines this class wrongly. The tests that use the class report how.
                continue
            # A check that needs a join or a grouping has no condition on a single value.
            if compiled["own_scan"] is None:
                self._lacks_trait_sql[f"{check} {choice}"] = compiled["bad"]
        # Only a value without letters is in both lower and upper case.
        self._lacks_trait_sql["no letters"] = "{capitalization lower} or {capitalization upper}".format_map(
            self._lacks_trait_sql
        )

    def _is_blank_sql(self, text_sql: str) -> str:
        return str(self._warehouse.macros.call("is_blank_sql", self._warehouse.scope, text_sql))

    def totals_probe(self, relation: Relation, column: Column) -> Probe:
        """Return the aggregates that describe one column over the whole table."""
        as_text = self._warehouse.as_text
        count_where = self._warehouse.dialect["count_where"].format
        aggregates = {"rows": "count(*)", "present": f"count({column.sql})"}
        if column.kind in TEXT_KINDS:
            aggregates["blanks"] = count_where(condition=self._is_blank_sql(as_text(column.sql)))
            for bound in ("min", "max"):
                aggregates[f"{bound}_length"] = f"{bound}(length({as_text(column.sql)}))"
        if column.kind in NUMBER_KINDS + DATE_AND_TIME_KINDS:
            for bound in ("min", "max"):
                aggregates[bound] = as_text(f"{bound}({column.sql})")
        if column.kind in NUMBER_KINDS:
            aggregates["negatives"] = count_where(condition=f"{column.sql} < 0")
        return Probe(relation.source, aggregates)

    def values_sql(
        self,
        relation: Relation,
        columns: Sequence[Column],
        matched_indexes: Sequence[int],
        sample_share: float,
    ) -> str:
        """Return one query for the sampled values of all the columns. `read_group` reads its rows.

        Only the columns at `matched_indexes` are matched against patterns. If such a column has too many
        distinct values, only every nth of its rarer ones is matched, and counts n times.
        In the SQL, `place` is the index of a column, `item` is one of its values as text, `stride` is that n,
        and `weight` is the number of rows that a value stands for.
        """
        warehouse = self._warehouse
        source = relation.source
        if sample_share < 1:
            size = {"share": f"{sample_share:.12f}", "percent": f"{100 * sample_share:.10f}"}
            source = f"({warehouse.dialect['sample'].format(source=source, **size)}) dq_row"
        texts = [warehouse.as_text(column.sql) for column in columns]
        cells_sql = warehouse.dialect["unpivot"].format(
            source=source,
            values=", ".join(texts),
            numbers=", ".join(map(str, range(len(texts)))),
            cases=" ".join(f"when {index} then {text}" for index, text in enumerate(texts)),
            places=" union all ".join(f"select {index} as dq_place" for index in range(len(texts))),
        )
        mask_sql = "item"
        for pattern, symbol in (("\\p{Lu}", "A"), ("\\p{Ll}", "a"), ("[0-9]", "9")):
            mask_sql = warehouse.macros.call("replace_sql", warehouse.scope, mask_sql, pattern, symbol)
        # `in ()` is not valid SQL, and no column has the index -1.
        is_matched = f"place in ({', '.join(map(str, matched_indexes)) or -1})"
        max_matched = max(1_000, MAX_MATCHED_VALUES // max(1, len(matched_indexes)))
        trait_sums = ",\n".join(
            f"sum(case when not ({is_matched}) then 0 when {lacks_trait} then 0 else weight end) "
            f"as trait_{index}"
            for index, lacks_trait in enumerate(self._lacks_trait_sql.values())
        )
        return f"""
            with dq_counted as (
                select place, item, count(*) as copies
                from ({cells_sql}) dq_cells
                where item is not null
                group by place, item
            ),
            dq_ranked as (
                select
                    place, item, copies,
                    row_number() over (partition by place order by copies desc, item) as frequency_rank,
                    sum(copies) over (partition by place) as all_values,
                    count(*) over (partition by place) as all_distinct
                from dq_counted
            ),
            dq_spaced as (
                select dq_ranked.*, cast(ceil(all_distinct / {max_matched}.0) as bigint) as stride
                from dq_ranked
            ),
            dq_picked as (
                select
                    place, item, frequency_rank, all_values, all_distinct,
                    copies * case when frequency_rank <= {MAX_FREQUENT_VALUES} then 1 else stride end
                        as weight,
                    case when {is_matched} and length(item) <= {MAX_MASK_LENGTH}
                        then {mask_sql} end as mask
                from dq_spaced
                where frequency_rank <= {MAX_FREQUENT_VALUES}
                    or ({is_matched} and mod(frequency_rank, stride) = 0)
            ),
            dq_masked as (
                select dq_picked.*, sum(weight) over (partition by place, mask) as mask_rows from dq_picked
            ),
            dq_grouped as (
                select
                    dq_masked.*,
                    case when frequency_rank <= {MAX_FREQUENT_VALUES} then item end as frequent,
                    case when dense_rank() over (
                        partition by place order by mask_rows desc, mask
                    ) <= {MAX_FORMATS} then mask end as common_mask
                from dq_masked
            )
            select place, frequent, common_mask, sum(weight), max(all_values), max(all_distinct),
            {trait_sums}
            from dq_grouped dq_row
            group by place, frequent, common_mask
        """

    def read_group(self, row: Sequence[Any]) -> ValueGroup:
        column_index, value, mask, *counts = row
        rows, column_values, column_distinct, *trait_rows = map(int, counts)
        rows_by_trait = dict(zip(self._lacks_trait_sql, trait_rows, strict=True))
        return ValueGroup(int(column_index), value, mask, rows, column_values, column_distinct, rows_by_trait)
