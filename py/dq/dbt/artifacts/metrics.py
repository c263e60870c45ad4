"""Reading the metrics of dbt's semantic layer, down to the columns that they are computed from."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dq.dbt.artifacts import files
from dq.model.documents import Metric

# One column, perhaps with casts or a default of 0 for nulls, neither of which changes what a sum means.
_PLAIN_COLUMN = re.compile(
    r"(?i)(?:(?:coalesce|cast|ifnull|nvl)\(\s*)*[\"`]?(\w+)[\"`]?(?:\s*,\s*0\s*\)|\s+as [\w (),]+\)"
    r"|::[\w(), ]+)*"
)
# A call such as {{ Dimension('order__status') }}. The group is its first argument.
_JINJA_REFERENCE = re.compile(r"\{\{\s*\w+\(\s*['\"]([^'\"]*)['\"].*?\}\}")


class _MetricFormula(NamedTuple):
    """How a metric is computed, and from which columns."""

    # Such as "sum(amount) / count(id)".
    text: str
    # By (asset id, column name): True if the formula takes the column as it is, neither scaled nor filtered.
    columns: dict[tuple[str, str], bool]

    def transformed(self, text: str) -> "_MetricFormula":
        """Return a formula with this text over the same columns, each marked as not taken as it is."""
        return _MetricFormula(text, dict.fromkeys(self.columns, False))

    def filtered(self, metric_filter: Any) -> "_MetricFormula":
        """Return the formula with a where clause for the manifest's `filter`, if there is one."""
        where_filters = (metric_filter or {}).get("where_filters", [])
        conditions = [where_filter["where_sql_template"].strip() for where_filter in where_filters]
        where = _JINJA_REFERENCE.sub(r"\1", " and ".join(conditions))
        return self.transformed(f"{self.text} where {where}") if conditions else self


def read_metrics(artifacts_dir: Path) -> list[Metric]:
    layer = files.load(artifacts_dir, files.SEMANTIC_LAYER)
    models = {model["name"]: model for model in (layer.semantic_models or {}).values()}
    measures = {
        measure["name"]: (model, measure)
        for model in models.values()
        for measure in model.get("measures") or []
    }
    metrics = {metric["name"]: metric for metric in (layer.metrics or {}).values()}

    @cache
    def formula_of(name: str) -> _MetricFormula:
        metric = metrics.get(name, {})
        parameters = metric.get("type_params") or {}
        measure_input = parameters.get("measure")
        aggregation = parameters.get("metric_aggregation_params")
        metric_inputs = [
            *(parameters.get("metrics") or []),
            *filter(None, (parameters.get("numerator"), parameters.get("denominator"))),
        ]
        formula = _MetricFormula(name, {})
        if measure_input and measure_input["name"] in measures:
            model, measure = measures[measure_input["name"]]
            formula = _aggregate(model, measure["agg"], measure.get("expr") or measure["name"])
            formula = formula.filtered(measure_input.get("filter"))
        elif aggregation and aggregation["semantic_model"] in models:
            model = models[aggregation["semantic_model"]]
            formula = _aggregate(model, aggregation["agg"], parameters.get("expr") or name)
        elif metric_inputs:
            operands = {}
            for metric_input in metric_inputs:
                alias = metric_input.get("alias") or metric_input["name"]
                operands[alias] = formula_of(metric_input["name"]).filtered(metric_input.get("filter"))
            # A ratio has no expression of its own.
            formula = _substitute(str(parameters.get("expr") or " / ".join(operands)).strip(), operands)
        return formula.filtered(metric.get("filter"))

    return [
        Metric(
            name=name,
            label=metric.get("label") or name,
            file=metric.get("original_file_path", "").replace("\\", "/"),
            formula=formula_of(name).text,
            columns=formula_of(name).columns,
        )
        for name, metric in metrics.items()
    ]


def _aggregate(semantic_model: dict[str, Any], function: str, expression: object) -> _MetricFormula:
    """Return the formula function(expression). Any word outside a string literal may be a column."""
    sql = str(expression).strip()
    is_plain = bool(_PLAIN_COLUMN.fullmatch(sql))
    words = re.findall(r"[^\W\d]\w*", re.sub(r"'[^']*'", "", sql.lower()))
    asset_ids = semantic_model.get("depends_on", {}).get("nodes", [])
    columns = {(asset_id, word): is_plain for asset_id in asset_ids for word in words}
    return _MetricFormula(f"{function}({sql})", columns)


def _substitute(expression: str, operands: dict[str, _MetricFormula]) -> _MetricFormula:
    """Return the expression with each operand's name replaced by that operand's formula."""
    text = re.sub(r"\w+", lambda word: operands[word[0]].text if word[0] in operands else word[0], expression)
    columns = {
        column: is_plain for operand in operands.values() for column, is_plain in operand.columns.items()
    }
    formula = _MetricFormula(text, columns)
    # An expression that is just one operand's name leaves that operand's columns as they are.
    return formula if expression in operands else formula.transformed(text)
