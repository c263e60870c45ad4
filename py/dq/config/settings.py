"""A project's settings, from dq.yml and from the dbt var `dq_settings`.

dq's dbt package has views that compute scores in the warehouse. dbt cannot read dq.yml, so those views take
their settings from the var. dq's commands read the var too, which lets users write the settings once. Where
dq.yml gives the same key, it wins.
"""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from dq.config.alerts import Destination, hide_urls, read_destinations
from dq.config.dbt_vars import find_var
from dq.config.gate import GateRules, read_gate_rules
from dq.config.language_model import ModelSettings, read_model_settings
from dq.config.suggest import SuggestPreferences, read_preferences
from dq.config.vocabulary import read_dimension, read_keys, read_severity
from dq.model.errors import DqError
from dq.model.records import Dimension, Severity

DEFAULT_WEIGHTS: dict[Severity, int] = {"critical": 5, "high": 3, "medium": 2, "low": 1}
DEFAULT_MAX_AGE_DAYS = 7

SETTINGS_VAR = "dq_settings"
# Both dq.yml and the var can give these keys.
SCORING_KEYS = ("test_dimensions", "weights", "max_age_days")
# Only dq.yml can give these.
_DQ_YML_ONLY_PARSERS: dict[str, Callable[[Any], object]] = {
    "gate": read_gate_rules,
    "alerts": read_destinations,
    "suggest": read_preferences,
    "glossary": str,
    "rulesets": str,
    "language_model": read_model_settings,
}
_KEYS = (*SCORING_KEYS, *_DQ_YML_ONLY_PARSERS)


class SettingsOrigin(Struct, frozen=True):
    """Where the settings came from, so that a notice can name the place to change."""

    # The keys that dq.yml gives.
    dq_yml_keys: frozenset[str] = frozenset()
    # The var's values for SCORING_KEYS, including those that dq.yml overrides.
    var_values: dict[str, Any] = {}
    # The keys that belong in dq.yml but are given only in the var, where they have no effect.
    misplaced_keys: tuple[str, ...] = ()
    # Why the project's vars could not be read, if its files mention the var.
    var_error: str | None = None


class Settings(Struct, frozen=True):
    # The dimension that the user has chosen for a test, by "package.test" or by the test's bare name.
    test_dimensions: dict[str, Dimension | None] = {}
    weights: dict[Severity, int] = field(default_factory=DEFAULT_WEIGHTS.copy)
    # How long a check keeps its result when later runs leave it out.
    max_age_days: int = DEFAULT_MAX_AGE_DAYS
    gate: GateRules = field(default_factory=GateRules)
    alerts: tuple[Destination, ...] = ()
    suggest: SuggestPreferences = field(default_factory=SuggestPreferences)
    # The glossary's path and the folder of rulesets (docs/rules.md), both relative to the project's folder.
    glossary: str | None = None
    rulesets: str = "rulesets"
    # None if no model is to be asked.
    language_model: ModelSettings | None = None
    origin: SettingsOrigin = field(default_factory=SettingsOrigin)

    @property
    def max_age(self) -> timedelta:
        return timedelta(days=self.max_age_days)


def settings_file(project_dir: Path) -> Path:
    """Return the path of the project's dq.yml or dq.yaml. The file need not exist."""
    paths = [path for name in ("dq.yml", "dq.yaml") if (path := project_dir / name).exists()]
    if len(paths) > 1:
        raise DqError(f"{project_dir} has both dq.yml and dq.yaml. Keep one.")
    return paths[0] if paths else project_dir / "dq.yml"


def load_settings(project_dir: Path) -> Settings:
    """Return the settings. Each key comes from dq.yml, else from the var, else from the defaults."""
    dq_yml_values = _read_dq_yml(settings_file(project_dir))
    origin = _read_project_var(project_dir, frozenset(dq_yml_values))
    return Settings(**(origin.var_values | dq_yml_values), origin=origin)


def load_destinations(project_dir: Path) -> tuple[Destination, ...]:
    """Return the section `alerts` alone, or nothing if that cannot be read either."""
    from dq.config.yaml_files import read_mapping

    try:
        return read_destinations(read_mapping(settings_file(project_dir), unique_keys=True).get("alerts", []))
    except (DqError, OSError):
        return ()


def parse_settings_var(value: object) -> dict[str, Any]:
    """Return the scoring settings in a value of the var, by key. Raises DqError for a bad value."""
    text = str([value.get(key) for key in SCORING_KEYS] if isinstance(value, dict) else value)
    if "{{" in text or "{%" in text:
        raise DqError("it holds Jinja, which neither dq nor its views render. Write plain values.")
    # The var may be a copy of a whole dq.yml, so it may have that file's other keys.
    return _parse_scoring_settings(read_keys(value or None, _KEYS, "its value"))


def _read_dq_yml(path: Path) -> dict[str, Any]:
    """Return the settings that the file gives, by key."""
    if not path.exists():
        return {}

    from dq.config.yaml_files import read_mapping

    # An alert's URL is a secret. An error may quote it, and so may the parser's error that caused it.
    try:
        document = read_mapping(path, unique_keys=True)
    except DqError as error:
        raise DqError(hide_urls(str(error))) from None
    try:
        sections = read_keys(document, _KEYS)
        return _parse_scoring_settings(sections) | {
            key: parse(sections[key]) for key, parse in _DQ_YML_ONLY_PARSERS.items() if key in sections
        }
    except DqError as error:
        raise DqError(f"{path}: {hide_urls(str(error))}") from None


def _read_project_var(project_dir: Path, dq_yml_keys: frozenset[str]) -> SettingsOrigin:
    """Return the var's settings and any problem with them, together with `dq_yml_keys`."""
    try:
        var = find_var(project_dir, SETTINGS_VAR)
    except DqError as error:
        # dbt may accept a file that dq refuses, and saved artifacts can be scored without it.
        return SettingsOrigin(dq_yml_keys, var_error=str(error))
    if var is None:
        return SettingsOrigin(dq_yml_keys)
    try:
        var_values = parse_settings_var(var.value)
    except DqError as error:
        raise DqError(f"The var {SETTINGS_VAR} in {var.path}: {error}") from None
    var_sections = var.value if isinstance(var.value, dict) else {}
    misplaced_keys = tuple(
        key for key in _DQ_YML_ONLY_PARSERS if var_sections.get(key) and key not in dq_yml_keys
    )
    return SettingsOrigin(dq_yml_keys, var_values, misplaced_keys)


def _parse_scoring_settings(sections: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if "test_dimensions" in sections:
        settings["test_dimensions"] = {
            str(test).strip(): None if word is None else read_dimension(word, f"test_dimensions.{test}")
            for test, word in _flat_mapping(sections, "test_dimensions", "my_test: validity").items()
        }
    if "weights" in sections:
        settings["weights"] = DEFAULT_WEIGHTS | {
            read_severity(severity, "a key of weights"): _whole_number(f"weights.{severity}", weight, 1)
            for severity, weight in _flat_mapping(sections, "weights", "critical: 10").items()
        }
    if "max_age_days" in sections:
        settings["max_age_days"] = _whole_number("max_age_days", sections["max_age_days"], minimum=0)
    return settings


def _flat_mapping(sections: dict[str, Any], key: str, example: str) -> dict[Any, str | float | None]:
    """Return the section under `key`, which must map names to single values."""
    section = sections[key]
    if isinstance(section, str) and "\xa0" in section:
        raise DqError(f"{key} holds a no-break space, which YAML does not read as a space. Retype it.")
    if not isinstance(section, dict) or any(isinstance(value, list | dict) for value in section.values()):
        raise DqError(f"{key} must hold lines of one name and one value, such as `{example}`.")
    return section


def _whole_number(key: str, value: object, minimum: int) -> int:
    digits = str(value).strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) <= 4 and minimum <= int(digits) <= 1000):
        raise DqError(f"{key} is {value!r}. Give a whole number from {minimum} to 1000.")
    return int(digits)
