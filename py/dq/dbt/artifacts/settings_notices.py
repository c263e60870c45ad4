"""The settings that the manifest carries, and notices where they differ from those that dq scores with.

A notice is a sentence that is shown with the scores. Settings come from dq.yml and from one dbt var, called
"the var" here. The views, which dq's dbt package builds to score in SQL, can read only the var.
"""

from typing import Any

from msgspec.structs import replace

from dq.config.settings import SCORING_KEYS, SETTINGS_VAR, Settings, parse_settings_var
from dq.dbt.artifacts.nodes import DQ_PACKAGE
from dq.dbt.artifacts.shapes import InvocationArguments, Manifest
from dq.model.errors import DqError
from dq.model.records import Check
from dq.model.words import shorten

# This model copies the var into its meta, so the manifest has it even with the history off.
_VIEW_MODEL_ID = f"model.{DQ_PACKAGE}.dq_latest_results"
_THE_VAR = f"the var {SETTINGS_VAR}"


def with_var_of_manifest(settings: Settings, manifest: Manifest) -> Settings:
    """Return the settings with the var as dbt resolved it. A key that dq.yml gives still wins."""
    view_model = manifest.nodes.get(_VIEW_MODEL_ID)
    var_values = (view_model and _parse_if_valid(view_model.all_meta().get(SETTINGS_VAR))) or {}
    new_values = {key: value for key, value in var_values.items() if key not in settings.origin.dq_yml_keys}
    return replace(settings, **new_values, origin=replace(settings.origin, var_values=var_values))


def unused_dimension_notices(settings: Settings, checks: list[Check]) -> list[str]:
    """Return a notice if `test_dimensions` names tests that the project does not use."""
    if not settings.test_dimensions:
        return []
    used_names: set[str] = set()
    for check in checks:
        used_names.update((check.test, check.test.partition(".")[2]) if check.test else (check.name,))
    unused_names = [name for name in settings.test_dimensions if name not in used_names]
    if not unused_names:
        return []
    origin = settings.origin
    is_from_var = "test_dimensions" in origin.var_values.keys() - origin.dq_yml_keys
    source = f"The var {SETTINGS_VAR}" if is_from_var else "dq.yml"
    return [f"{source} gives a dimension to {shorten(', '.join(unused_names), 60)}, which no test uses."]


def var_notices(settings: Settings, manifest: Manifest, arguments: InvocationArguments) -> list[str]:
    """Return notices where dq's settings differ from the var, either as written or as dbt resolved it."""
    origin = settings.origin
    overridden_keys = _differing_keys(settings, origin.var_values)
    notices = []
    view_model = manifest.nodes.get(_VIEW_MODEL_ID)
    if view_model and view_model.config.materialized != "ephemeral":
        # The model copies the var into its meta, so this value includes the effect of --vars.
        notices += _view_notices(settings, view_model.all_meta().get(SETTINGS_VAR), overridden_keys)
        if origin.var_error and not notices:
            # The manifest shows that the unreadable var would have changed nothing.
            return []
    elif isinstance(arguments.vars, dict) and SETTINGS_VAR in arguments.vars:
        command_line_values = _parse_if_valid(arguments.vars[SETTINGS_VAR])
        if command_line_values is None or _differing_keys(settings, command_line_values):
            notices.append(f"dq does not read {_THE_VAR} from --vars. Put it in dbt_project.yml.")
    if origin.var_error:
        return [f"These scores leave out {_THE_VAR}, which dq could not read. {origin.var_error}"]
    if overridden_keys:
        keys = _join_with_and(overridden_keys)
        notices.append(
            f"dq.yml overrides {keys} in {_THE_VAR}, which is all that dq's views in the warehouse read. "
            f"Keep {keys} in the var only."
        )
    if origin.misplaced_keys:
        keys = _join_with_and(list(origin.misplaced_keys))
        notices.append(f"dq does not read {keys} from {_THE_VAR}. Move {keys} to dq.yml.")
    return notices


def _view_notices(settings: Settings, resolved_var: object, overridden_keys: list[str]) -> list[str]:
    """Say why the views score differently, except for `overridden_keys`, which have their own notice."""
    view_values = _parse_if_valid(resolved_var)
    if view_values is None:
        return [
            f"dq's views in the warehouse may score differently: dbt ran with a bad value in {_THE_VAR}. "
            "Correct it, and build the views again."
        ]
    defaults = Settings()
    view_values = {key: getattr(defaults, key) for key in SCORING_KEYS} | view_values
    differing_keys = [key for key in _differing_keys(settings, view_values) if key not in overridden_keys]
    only_in_dq_yml = settings.origin.dq_yml_keys - settings.origin.var_values.keys()

    notices = []
    if keys := _join_with_and([key for key in differing_keys if key in only_in_dq_yml]):
        notices.append(
            "dq's views in the warehouse score differently, as dbt cannot read dq.yml. "
            f"Move {keys} from dq.yml to {_THE_VAR}, and build the views again."
        )
    if keys := _join_with_and([key for key in differing_keys if key not in only_in_dq_yml]):
        notices.append(
            f"dq's views in the warehouse may score differently: dbt ran with other {keys} in {_THE_VAR} "
            "than dq found. Set the var in the project, not with --vars, and build the views again."
        )
    return notices


def _parse_if_valid(value: object) -> dict[str, Any] | None:
    try:
        return parse_settings_var(value)
    except DqError:
        return None


def _differing_keys(settings: Settings, values: dict[str, Any]) -> list[str]:
    return [key for key, value in values.items() if getattr(settings, key) != value]


def _join_with_and(keys: list[str]) -> str:
    """Return "a", "a and b" or "a, b and c"."""
    return f"{', '.join(keys[:-1])} and {keys[-1]}" if len(keys) > 1 else "".join(keys)
