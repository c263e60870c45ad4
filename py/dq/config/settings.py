"""dq.yml."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from dq.config.gate import GateRules, read_rules
from dq.config.suggest import SuggestPreferences, read_preferences
from dq.config.vocabulary import read_dimension, read_keys, read_severity
from dq.model.errors import DqError
from dq.model.records import Dimension, Severity

DEFAULT_WEIGHTS: dict[Severity, int] = {"critical": 5, "high": 3, "medium": 2, "low": 1}
DEFAULT_MAX_AGE_DAYS = 7


class Settings(Struct, frozen=True):
    # By "package.test", or by the bare name of the project's own test.
    test_dimensions: dict[str, Dimension | None] = {}
    weights: dict[Severity, int] = field(default_factory=DEFAULT_WEIGHTS.copy)
    # How long a check that later runs leave out keeps its result.
    max_age_days: int = DEFAULT_MAX_AGE_DAYS
    gate: GateRules = field(default_factory=GateRules)
    suggest: SuggestPreferences = field(default_factory=SuggestPreferences)
    # Paths in the project.
    glossary: str | None = None
    rulesets: str = "rulesets"

    @property
    def max_age(self) -> timedelta:
        return timedelta(days=self.max_age_days)


def settings_file(project_dir: Path) -> Path:
    paths = [path for name in ("dq.yml", "dq.yaml") if (path := project_dir / name).exists()]
    if len(paths) > 1:
        raise DqError(f"{project_dir} has both dq.yml and dq.yaml. Keep one.")
    return paths[0] if paths else project_dir / "dq.yml"


def load_settings(project_dir: Path) -> Settings:
    path = settings_file(project_dir)
    if not path.exists():
        return Settings()

    from dq.config.yaml_files import read_mapping

    data = read_mapping(path, unique_keys=True)
    try:
        return _read(data)
    except DqError as error:
        raise DqError(f"{path}: {error}") from None


def agrees(settings: Settings, copy: object) -> bool:
    """dbt cannot read dq.yml, so the package takes a copy of it as a var."""
    try:
        other = _read(copy if isinstance(copy, dict) else {})
    except DqError:
        return False
    return all(
        getattr(settings, key) == getattr(other, key)
        for key in ("test_dimensions", "weights", "max_age_days")
    )


def _read(data: dict[Any, Any]) -> Settings:
    data = read_keys(data, Settings.__struct_fields__)
    max_age = data.get("max_age_days")
    return Settings(
        test_dimensions={
            str(test).strip(): None if word is None else read_dimension(word, f"test_dimensions.{test}")
            for test, word in _section(data, "test_dimensions", "my_test: validity").items()
        },
        weights=DEFAULT_WEIGHTS
        | {
            read_severity(severity, "a key of weights"): _whole(f"weights.{severity}", weight, 1)
            for severity, weight in _section(data, "weights", "critical: 10").items()
        },
        max_age_days=DEFAULT_MAX_AGE_DAYS if max_age is None else _whole("max_age_days", max_age, 0),
        gate=read_rules(data.get("gate")),
        suggest=read_preferences(data.get("suggest")),
        glossary=str(data["glossary"]) if "glossary" in data else None,
        rulesets=str(data.get("rulesets", "rulesets")),
    )


def _section(data: dict[Any, Any], key: str, example: str) -> dict[Any, str | float | None]:
    section = {} if data.get(key) is None else data[key]
    if isinstance(section, str) and "\xa0" in section:
        raise DqError(f"{key} holds a no-break space, which YAML does not read as a space. Retype it.")
    if not isinstance(section, dict) or any(isinstance(value, list | dict) for value in section.values()):
        raise DqError(f"{key} must hold lines of one name and one value, such as `{example}`.")
    return section


def _whole(key: str, value: object, least: int) -> int:
    text = str(value).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) <= 4 and least <= int(text) <= 1000):
        raise DqError(f"{key} is {value!r}. Give a whole number from {least} to 1000.")
    return int(text)
