"""dbt's selector methods `resource_type:`, `package:` and `config.KEY:`, which can match any kind of node."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import Any

from dq.model.errors import DqError, closest_match
from dq.model.records import Run

NODE_METHODS = ("resource_type", "package", "config.KEY")
_RESOURCE_TYPES = (
    *("model", "seed", "snapshot", "source", "test", "unit_test", "exposure", "metric", "semantic_model"),
    *("saved_query", "function", "analysis", "operation"),
)


def is_node_method(method: str) -> bool:
    return method in NODE_METHODS or method.startswith("config.")


def find_nodes(run: Run, node_ids: Collection[str], method: str, value: str) -> set[str]:
    """Return the ids that a method matches. dbt's ids start with the resource type and the package."""
    if method == "resource_type":
        if value not in _RESOURCE_TYPES:
            guess = closest_match(value.lower(), _RESOURCE_TYPES)
            raise DqError(f"dbt has no resource_type '{value}'. Did you mean '{guess}'?")
        return {node_id for node_id in node_ids if node_id.startswith(value + ".")}
    if method == "package":
        glob = run.project if value == "this" else value
        return {
            node_id for node_id in node_ids if fnmatchcase(node_id.partition(".")[2].partition(".")[0], glob)
        }
    configs = run.read_configs() if run.read_configs else {}
    keys = method.split(".")[1:]
    return {node_id for node_id in node_ids if _has_config(configs.get(node_id), keys, value)}


def _has_config(config: Any, keys: Sequence[str], wanted: str) -> bool:
    """Return whether the setting under these nested keys is the wanted value, or is a list that holds it.

    As in dbt, there are no wildcards, a number matches nothing, and letter case matters except in a test's
    severity and in true and false.
    """
    setting = config
    for key in keys:
        setting = setting.get(key) if isinstance(setting, dict) else None
    ignores_case = list(keys) == ["severity"]
    return any(
        str(value).lower() == wanted.lower() if ignores_case or isinstance(value, bool) else value == wanted
        for value in (setting if isinstance(setting, list) else [setting])
        if value is not None
    )
