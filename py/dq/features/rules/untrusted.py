"""Decides whether a rule that a language model or an assistant wrote may run.

Such a rule has no Jinja, and calls other tables by their names. Call `unsafe_reasons` first. If it finds
none, `with_references` gives the rule that can be tried and written, with a ref() or source() for each name.
"""

import re
import string
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from dq.features.rules.library import Library
from dq.features.rules.shapes import normalize_word
from dq.features.rules.untrusted_counts import require_only_counts
from dq.features.rules.untrusted_sql import (
    UnsafeSql,
    outside_tables,
    read_condition,
    read_query,
    require_known_columns,
)
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.model.words import shorten
from dq.project.privacy.marks import has_personal_name, is_marked
from dq.project.workspace import Workspace
from dq.warehouse.tables import Warehouse

# dbt renders an argument that looks like one of these calls even without braces, and Spark replaces ${...}.
_TEMPLATE_CODE = re.compile(r"\{[{%#]|\$\{|^\s*(env_var|ref|var|source|doc)\s*\(")
_CONDITION_KEYS = ("expression", "where", "to_where", "groups_where")
# The arguments that the checks read as data. One that is not listed may be code, and is refused.
_DATA_KEYS = re.findall(
    r"\w+",
    """bucket business_days class column column_name columns comparator data_type delay_hours direction
    empty_is_missing exclude_dates field fields group_by key lookback max metric min pattern secondary_value
    style timestamp_column timezone tokens tolerance type value values warn_max warn_min""",
)
# A condition may start with its comparison, and is then about the rule's column.
_LACKS_SUBJECT = re.compile(r"(?i)\s*([<>=]|!=|(not\s+)?(is|in|between|i?like)\b)")
_TESTED_TABLE = "dq_model"


def unsafe_reasons(
    rule: dict[str, Any], workspace: Workspace, warehouse: Warehouse, asset: Asset
) -> list[str]:
    """Return why the rule may not run, or nothing if it may. No reason holds a row's value.

    A safe rule can still be invalid, which `try_rules` finds out.
    """
    reasons = [
        f"`{key}` has Jinja. Write plain text, and call a table by its name."
        for key, text in _texts(rule, "rule")
        if _TEMPLATE_CODE.search(text) and not (key == "to" and _asset_with_call(text, workspace))
    ]
    if not reasons:
        inspector = _Inspector(workspace, warehouse, asset)
        if rule.get("check") is not None:
            reasons += inspector.check_reasons(_flat_check(rule["check"]))
        if rule.get("template") is not None:
            reasons += inspector.template_reasons(rule["template"], rule.get("binding") or {})
    return list(dict.fromkeys(reasons))


def with_references(rule: dict[str, Any], workspace: Workspace, warehouse: Warehouse) -> dict[str, Any]:
    """Return a copy of a safe rule, in which each table's name has become its ref() or source()."""
    rewritten = dict(rule)
    for key, value in rule.items():
        if key in ("check", "binding", "arguments") and isinstance(value, dict):
            rewritten[key] = with_references(value, workspace, warehouse)
        elif key == "to" and value is not None:
            rewritten[key] = workspace.documents.assets[_find_table(str(value), workspace).id].call
        elif key == "sql" and value is not None:
            rewritten[key] = _query_with_references(_without_semicolon(value), workspace, warehouse.adapter)
    return rewritten


def _query_with_references(sql: str, workspace: Workspace, adapter: str) -> str:
    tables = _other_tables(read_query(sql, adapter))
    for table in sorted(tables, key=lambda table: -table.this.meta["start"]):
        start, end = table.parts[0].meta["start"], table.parts[-1].meta["end"] + 1
        call = workspace.documents.assets[_find_table(_dotted_name(table), workspace).id].call
        # The alias keeps `customers.id` working if the table has another name in the warehouse.
        alias = "" if table.alias or not re.fullmatch(r"\w+", table.name) else f" as {table.name}"
        sql = f"{sql[:start]}{{{{ {call} }}}}{alias}{sql[end:]}"
    return sql


class _Inspector:
    def __init__(self, workspace: Workspace, warehouse: Warehouse, asset: Asset) -> None:
        self._workspace = workspace
        self._warehouse = warehouse
        self._asset = asset

    def check_reasons(self, check: dict[Any, Any]) -> Iterator[str]:
        for key, value in check.items():
            if value is not None and key not in _DATA_KEYS:
                yield from self._argument_reasons(key, value, check)
        yield from self._metric_reasons(check)

    def template_reasons(self, reference: object, binding: object) -> Iterator[str]:
        """Check the binding with each version of the template. The template itself is the project's."""
        name = reference.get("id") or reference.get("name") if isinstance(reference, dict) else reference
        name = normalize_word(str(name).partition("@")[0])
        library = Library(self._workspace.folder).search([], None, None)
        templates = [template for template in library if template.name == name]
        if not templates:
            yield f"`template` is {shorten(name, 40)}, which is not in the library."
        elif not isinstance(binding, dict):
            yield "`binding` is not a mapping."
        else:
            for template in templates:
                for template_check in template.checks:
                    yield from self._binding_reasons(_flat_check(template_check), binding)

    def _binding_reasons(self, template_check: dict[Any, Any], binding: dict[Any, Any]) -> Iterator[str]:
        check = template_check | _flat_check(binding)
        placeholders: set[str] = set()
        for key in ("sql", "expression"):
            code = string.Template(str(template_check.get(key, "")))
            names = set(code.get_identifiers()) & binding.keys()
            placeholders |= names
            # A number, or a column in a condition, cannot change what the project's SQL does.
            is_plain = all(self._is_plain(binding[name], allows_column=key == "expression") for name in names)
            # A filter could narrow the project's query to one row, whose value its metric would then be.
            is_narrowed = key == "sql" and key in template_check and binding.get("where")
            if not is_plain or is_narrowed:
                sql = code.safe_substitute(check)
                yield from self._argument_reasons(key, sql, check, allows_other_tables=False)
        for key, value in _flat_check(binding).items():
            is_argument = key not in placeholders or key in (*_CONDITION_KEYS, "sql", "to")
            if is_argument and value is not None and key not in _DATA_KEYS:
                yield from self._argument_reasons(key, value, check)
        yield from self._metric_reasons(check)

    def _is_plain(self, value: object, *, allows_column: bool) -> bool:
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", str(value)):
            return True
        is_word = re.fullmatch(r"\w+", str(value)) is not None
        return allows_column and is_word and str(value).lower() in self._columns_of([self._asset])

    def _argument_reasons(
        self, key: object, value: object, check: dict[Any, Any], *, allows_other_tables: bool = True
    ) -> Iterator[str]:
        try:
            if key == "to":
                _find_table(str(value), self._workspace)
            elif key != "sql" and key not in _CONDITION_KEYS:
                raise UnsafeSql("is not an argument that dq knows.")
            elif _TEMPLATE_CODE.search(str(value)):
                raise UnsafeSql("has Jinja, so dq cannot tell what the binding makes of it.")
            elif key == "sql":
                self._require_safe_query(_without_semicolon(value), allows_other_tables)
            else:
                self._require_safe_condition(str(key), str(value), check)
        except UnsafeSql as error:
            yield f"`{shorten(str(key), 40)}` {error}"

    def _require_safe_condition(self, key: str, sql: str, check: dict[Any, Any]) -> None:
        if key == "expression":
            sql = ("null " if _LACKS_SUBJECT.match(sql) else "") + _without_semicolon(sql)
        table = _find_table(str(check.get("to")), self._workspace) if key == "to_where" else self._asset
        require_known_columns(read_condition(sql, self._warehouse.adapter), self._columns_of([table]))

    def _require_safe_query(self, sql: str, allows_other_tables: bool) -> None:
        query = read_query(sql, self._warehouse.adapter)
        tables = [_find_table(_dotted_name(table), self._workspace) for table in _other_tables(query)]
        if tables and not allows_other_tables:
            raise UnsafeSql(f"may read only {_TESTED_TABLE} when a binding fills it in.")
        columns = self._columns_of([self._asset, *tables])
        require_known_columns(query, columns)
        require_only_counts(query, columns)

    def _metric_reasons(self, check: dict[Any, Any]) -> Iterator[str]:
        """Two checks report a figure that is made of values: the newest date's age, and a sum or average."""
        is_freshness = normalize_word(check.get("type")).removeprefix("dq.") == "freshness"
        if not is_freshness and normalize_word(check.get("metric")) not in ("sum", "average"):
            return
        if check.get("where"):
            yield "`where` could narrow this check to one row, whose value its metric would then show."
        name = str(check.get("column") or check.get("column_name") or "")
        column = self._workspace.documents.assets[self._asset.id].column(name)
        mark = is_marked(column.meta, column.tags)
        if mark or column.has_policy_tags or (mark is None and has_personal_name(name, self._asset.label)):
            yield f"`column` is personal, and this check's metric is made of the values of {name}."

    def _columns_of(self, assets: list[Asset]) -> set[str]:
        """Return the names of the assets' columns in lower case. One that is not built has none."""
        relations = self._warehouse.relations([asset.id for asset in assets]).values()
        return {
            column.name.lower()
            for relation in relations
            if not isinstance(relation, str)
            for column in relation.columns
        }


def _texts(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Yield every text in a value, its keys included, each with the key that it stands under."""
    if isinstance(value, dict):
        for child_key, child in value.items():
            yield key, str(child_key)
            yield from _texts(child, shorten(str(child_key), 40))
    elif isinstance(value, list | tuple):
        for child in value:
            yield from _texts(child, key)
    else:
        yield key, str(value)


def _flat_check(check: object) -> dict[Any, Any]:
    """Return a check's keys together with those under its `arguments`, which win, as in a ruleset."""
    if not isinstance(check, dict):
        return {"type": check}
    if not isinstance(check.get("arguments"), dict):
        return check
    own_keys = {key: value for key, value in check.items() if key != "arguments"}
    return {**own_keys, **check["arguments"], **({"type": check["type"]} if "type" in check else {})}


def _without_semicolon(sql: object) -> str:
    return str(sql).strip().removesuffix(";")


def _other_tables(query: exp.Expr) -> list[exp.Table]:
    return [
        table
        for table in outside_tables(query)
        if table.this.quoted or _dotted_name(table).lower() != _TESTED_TABLE
    ]


def _dotted_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts)


def _asset_with_call(text: str, workspace: Workspace) -> Asset | None:
    """Return the asset whose ref() or source() is exactly this text."""
    documents = workspace.documents.assets
    return next((asset for asset in workspace.run.assets.values() if documents[asset.id].call == text), None)


def _find_table(name: str, workspace: Workspace) -> Asset:
    try:
        return _asset_with_call(name, workspace) or workspace.asset_named(name)
    except DqError as error:
        raise UnsafeSql(f"must name a table of the project: {shorten(str(error), 200)}") from None
