"""The metrics of dbt's semantic layer, down to the columns that they are made of."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dq.dbt.artifacts import files
from dq.model.documents import Metric

# Neither a cast nor a default for nulls changes what a sum means.
_PLAIN = re.compile(
    r"(?i)(?:(?:coalesce|cast|ifnull|nvl)\(\s*)*[\"`]?(\w+)[\"`]?(?:\s*,\s*0\s*\)|\s+as [\w (),]+\)"
    r"|::[\w(), ]+)*"
)


class _Formula(NamedTuple):
    text: str
    columns: dict[tuple[str, str], bool]

    def changed(self, text: str) -> "_Formula":
        return _Formula(text, dict.fromkeys(self.columns, False))

    def filtered(self, given: Any) -> "_Formula":
        conditions = [each["where_sql_template"].strip() for each in (given or {}).get("where_filters", [])]
        text = re.sub(r"\{\{\s*\w+\(\s*['\"]([^'\"]*)['\"].*?\}\}", r"\1", " and ".join(conditions))
        return self.changed(f"{self.text} where {text}") if conditions else self


def read_metrics(target: Path) -> list[Metric]:
    layer = files.load(target, files.SEMANTICS)
    models = {each["name"]: each for each in (layer.semantic_models or {}).values()}
    measures = {
        each["name"]: (model, each) for model in models.values() for each in model.get("measures") or []
    }
    metrics = {each["name"]: each for each in (layer.metrics or {}).values()}

    def aggregate(model: dict[str, Any], function: str, expression: object) -> _Formula:
        plain = _PLAIN.fullmatch(text := str(expression).strip())
        words = re.findall(r"[^\W\d]\w*", re.sub(r"'[^']*'", "", text.lower()))
        assets = model.get("depends_on", {}).get("nodes", [])
        return _Formula(
            f"{function}({text})", {(asset, word): bool(plain) for asset in assets for word in words}
        )

    def of_input(given: dict[str, Any]) -> _Formula:
        return of_metric(given["name"]).filtered(given.get("filter"))

    @cache
    def of_metric(name: str) -> _Formula:
        metric = metrics.get(name, {})
        given = metric.get("type_params") or {}
        inputs = [
            *(given.get("metrics") or []),
            *filter(None, (given.get("numerator"), given.get("denominator"))),
        ]
        found = _Formula(name, {})
        if (measure := given.get("measure")) and measure["name"] in measures:
            model, body = measures[measure["name"]]
            found = aggregate(model, body["agg"], body.get("expr") or body["name"]).filtered(
                measure.get("filter")
            )
        elif (inline := given.get("metric_aggregation_params")) and inline["semantic_model"] in models:
            found = aggregate(models[inline["semantic_model"]], inline["agg"], given.get("expr") or name)
        elif inputs:
            parts = {each.get("alias") or each["name"]: of_input(each) for each in inputs}
            expression = str(given.get("expr") or " / ".join(parts)).strip()
            text = re.sub(
                r"\w+", lambda word: parts[word[0]].text if word[0] in parts else word[0], expression
            )
            found = _Formula(
                text, {key: plain for each in parts.values() for key, plain in each.columns.items()}
            )
            found = found if expression in parts else found.changed(text)
        return found.filtered(metric.get("filter"))

    return [
        Metric(
            name,
            each.get("label") or name,
            each.get("original_file_path", "").replace("\\", "/"),
            *of_metric(name),
        )
        for name, each in metrics.items()
    ]
