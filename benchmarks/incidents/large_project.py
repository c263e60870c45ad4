"""Invents a large project: staging models that rename, intermediate models that join, and marts that sum."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

STAGING_COUNT = 600
# The layers that follow the staging models, as each layer's prefix and its number of models.
LAYERS = (("int", 300), ("int", 250), ("int", 200), ("fct", 250), ("int", 100), ("fct", 200), ("fct", 100))
ATTRIBUTES = ("status", "code", "name", "amount", "quantity", "created_at", "updated_at", "category")
MAX_PASSED_COLUMNS = 35


class Column(NamedTuple):
    name: str
    # The staging model and the column from which its values come, unchanged. None if it is computed.
    origin: tuple[str, str] | None = None


class Model(NamedTuple):
    name: str
    # A staging model has none, and reads a source of its own.
    parents: list[str]
    # The first is the key, and the second refers to another model.
    columns: list[Column]
    sql: str


def relation(name: str) -> str:
    return f'"shop"."main"."{name}"'


def source_table(model: Model) -> str:
    return model.name.replace("stg_", "raw_")


def invent_models(random: Random) -> list[Model]:
    """Return the models, each after its parents."""
    models = [_staging_model(number, random) for number in range(STAGING_COUNT)]
    # As in a real project, a few core models feed much of the rest.
    weights = [1 / rank for rank in range(1, STAGING_COUNT + 1)]
    previous_layer = list(models)
    for prefix, model_count in LAYERS:
        layer = []
        for number in range(len(models), len(models) + model_count):
            [main_parent] = random.choices(previous_layer, weights[: len(previous_layer)])
            others = random.sample(models, random.randint(2, 4) if prefix == "fct" else 1)
            joined = [model for model in others if model is not main_parent]
            write_model = _mart if prefix == "fct" else _intermediate_model
            layer.append(write_model(f"{prefix}_{number}", main_parent, joined, random))
        models += layer
        previous_layer = layer
    return models


def _staging_model(number: int, random: Random) -> Model:
    name = f"stg_{number}"
    attributes = [f"{ATTRIBUTES[index % len(ATTRIBUTES)]}_{index}" for index in range(random.randint(6, 22))]
    raw_names = ["id", "parent_id", *attributes]
    columns = [Column(f"entity_{number}_{raw}", (name, raw)) for raw in raw_names]
    forms = ("{}", "{}", "{}", "cast({} as varchar)", "nullif(trim({}), '')")
    selected = [
        f"{random.choice(forms).format(raw)} as {column.name}"
        for raw, column in zip(raw_names, columns, strict=True)
    ]
    ctes = {
        "source": f"select * from {relation(f'raw_{number}')}",
        "renamed": f"{_select(selected)}\n    from source\n    where not is_deleted",
    }
    return Model(name, [], columns, _query(ctes))


def _intermediate_model(name: str, main_parent: Model, joined: Sequence[Model], random: Random) -> Model:
    """Pass on the main parent's columns, with a star or by name, and add a few of the joined model's."""
    if random.random() < 0.5 and len(main_parent.columns) < MAX_PASSED_COLUMNS:
        columns, selected = list(main_parent.columns), ["base.*"]
    else:
        columns, selected = _pass_on(name, main_parent, random)
    ctes = _import_ctes(main_parent, joined)
    joins = ""
    for model in joined:
        for index, column in enumerate(random.sample(model.columns[2:], 3)):
            columns.append(Column(f"{name}_detail_{index}", column.origin))
            selected.append(f"{model.name}.{column.name} as {columns[-1].name}")
        condition = f"base.{main_parent.columns[1].name} = {model.name}.{model.columns[0].name}"
        joins += f"\n    left join {model.name} on {condition}"
    ctes["joined"] = f"{_select(selected)}\n    from base{joins}"
    return Model(name, [main_parent.name, *(model.name for model in joined)], columns, _query(ctes))


def _mart(name: str, main_parent: Model, joined: Sequence[Model], random: Random) -> Model:
    """Pass on the main parent's columns, and add totals of each joined model, with a label and a rank."""
    columns, selected = _pass_on(name, main_parent, random)
    ctes = _import_ctes(main_parent, joined)
    joins = ""
    for model in joined:
        totals, parent_key = f"{model.name}_totals", model.columns[1].name
        flag, amount, moment = (column.name for column in random.sample(model.columns[2:], 3))
        aggregates = {
            "row_count": "count(*)",
            "open_amount": f"sum(case when {flag} = 'open' then {amount} else 0 end)",
            "latest": f"max({moment})",
        }
        aggregated = [
            f"{parent_key} as join_key",
            *(f"{sql} as {alias}" for alias, sql in aggregates.items()),
        ]
        ctes[totals] = f"{_select(aggregated)}\n    from {model.name}\n    group by 1"
        window = f"partition by base.{main_parent.columns[1].name} order by {totals}.latest desc"
        expressions = {
            "count": f"coalesce({totals}.row_count, 0)",
            "band": f"case when {totals}.open_amount > 100 then 'high' else 'low' end",
            "rank": f"row_number() over ({window})",
        }
        for suffix, expression in expressions.items():
            columns.append(Column(f"{name}_{model.name}_{suffix}"))
            selected.append(f"{expression} as {columns[-1].name}")
        joins += f"\n    left join {totals} on base.{main_parent.columns[0].name} = {totals}.join_key"
    ctes["final"] = f"{_select(selected)}\n    from base{joins}"
    return Model(name, [main_parent.name, *(model.name for model in joined)], columns, _query(ctes))


def _pass_on(name: str, parent: Model, random: Random) -> tuple[list[Column], list[str]]:
    """Return most of the parent's columns, some of them renamed, and the SQL that selects each."""
    columns, selected = [], []
    for index, column in enumerate(parent.columns[:MAX_PASSED_COLUMNS]):
        if index < 8 or random.random() < 0.7:
            is_renamed = random.random() < 0.2
            columns.append(Column(f"{name}_field_{index}", column.origin) if is_renamed else column)
            selected.append(f"base.{column.name}" + (f" as {columns[-1].name}" if is_renamed else ""))
    return columns, selected


def _import_ctes(main_parent: Model, joined: Sequence[Model]) -> dict[str, str]:
    models_by_alias = {"base": main_parent} | {model.name: model for model in joined}
    return {alias: f"select * from {relation(model.name)}" for alias, model in models_by_alias.items()}


def _select(expressions: Sequence[str]) -> str:
    return "select\n        " + ",\n        ".join(expressions)


def _query(ctes: dict[str, str]) -> str:
    definitions = ",\n\n".join(f"{name} as (\n    {sql}\n)" for name, sql in ctes.items())
    return f"with {definitions}\n\nselect * from {list(ctes)[-1]}\n"
