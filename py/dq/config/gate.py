"""The rules by which `dq gate` passes or fails a CI job, read from dq.yml's `gate` section or from options.

The `key` argument of a `read_` function is the name of the setting or option, for use in error messages.
"""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from dq.config.vocabulary import read_dimension, read_keys, read_severity
from dq.config.waivers import Waiver, read_waivers
from dq.model.errors import DqError
from dq.model.records import SEVERITIES, Dimension, Severity

# The conditions that fail the gate unless the user allows them.
Allowance = Literal["errors", "nothing-scored", "stale"]
ALLOWANCES: tuple[Allowance, ...] = get_args(Allowance)
# The key of `min_score` that stands for the whole project.
PROJECT = "project"


class GateRules(Struct, frozen=True):
    # A key is PROJECT, a dimension, or a selector whose assets must all reach the score.
    min_score: dict[str, float] = {}
    # A failed check of this severity or higher blocks, that is, fails the gate. "none" means no severity.
    # None means unset: every failure blocks, except one that the baseline (a saved earlier result) has too.
    fail_on: Severity | Literal["none"] | None = None
    # The dimensions in which a selector's assets must have a check.
    require: dict[str, tuple[Dimension, ...]] = {}
    stale_after_hours: float = 24
    # At least this percentage of the checks must have passed, warned or failed.
    min_checked: float = 0
    allow: frozenset[Allowance] = frozenset()
    waivers: tuple[Waiver, ...] = ()

    @property
    def blocking_severities(self) -> tuple[Severity, ...]:
        """The severities whose failures block."""
        return _severities_down_to(self.fail_on or "low")

    @property
    def severities_to_keep_fresh(self) -> tuple[Severity, ...]:
        """The severities at which a single result older than `stale_after_hours` fails the gate.

        A check that is not critical may run only weekly, so it counts only if `fail_on` includes it.
        """
        return _severities_down_to(self.fail_on or "critical")


def _severities_down_to(lowest: Severity | Literal["none"]) -> tuple[Severity, ...]:
    return () if lowest == "none" else SEVERITIES[: SEVERITIES.index(lowest) + 1]


def read_gate_rules(section: object) -> GateRules:
    settings = read_keys(section, GateRules.__struct_fields__, "gate")
    min_scores = settings.get("min_score", {})
    if not isinstance(min_scores, dict):
        min_scores = {PROJECT: min_scores}
    required = settings.get("require", {})
    if not isinstance(required, dict):
        required = {"*": required}
    stale_after = settings.get("stale_after_hours", GateRules().stale_after_hours)
    return GateRules(
        min_score={
            str(name).strip(): read_score(score, f"gate.min_score.{name}")
            for name, score in min_scores.items()
        },
        fail_on=read_fail_on(settings["fail_on"], "gate.fail_on") if "fail_on" in settings else None,
        require={
            str(selector).strip(): read_dimensions([dimensions], f"gate.require.{selector}")
            for selector, dimensions in required.items()
        },
        stale_after_hours=read_hours(stale_after, "gate.stale_after_hours"),
        min_checked=read_score(settings.get("min_checked", 0), "gate.min_checked", "a percentage"),
        allow=read_allowances([settings.get("allow", [])], "gate.allow"),
        waivers=read_waivers(settings.get("waivers", [])),
    )


def _split_words(values: Iterable[object]) -> list[str]:
    """Return the words in the values, which may be lists, or texts with commas, semicolons or spaces."""
    texts = (text for value in values for text in (value if isinstance(value, list) else [value]))
    return [word for text in texts for word in re.split(r"[,;\s]+", str(text)[:1000]) if word]


def read_dimensions(values: Iterable[object], key: str) -> tuple[Dimension, ...]:
    return tuple(read_dimension(word, key) for word in _split_words(values))


def read_allowances(values: Iterable[object], key: str) -> frozenset[Allowance]:
    words = {word.lower().replace("_", "-") for word in _split_words(values)}
    if unknown := words - set(ALLOWANCES):
        raise DqError(f"{key} has '{min(unknown)}'. Use any of {', '.join(ALLOWANCES)}.")
    return frozenset(allowance for allowance in ALLOWANCES if allowance in words)


def read_fail_on(value: object, key: str) -> Severity | Literal["none"]:
    if str(value).strip().lower() in ("none", "never", "no", "false"):
        return "none"
    return read_severity(value, key)


def _parse_number(value: object) -> float | None:
    text = str(value).strip()
    return float(text) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text) else None


def read_score(value: object, key: str, noun: str = "a score") -> float:
    score = _parse_number(str(value).strip().removesuffix("%"))
    # A fraction such as 0.9 probably means 90%, and would let everything through.
    if score is None or score > 100 or 0 < score < 1:
        raise DqError(f"{key} is {value!r}. Give {noun} from 0 to 100, such as 90.")
    return score


def read_hours(value: object, key: str) -> float:
    if not (hours := _parse_number(value)):
        raise DqError(f"{key} is {value!r}. Give a number of hours above 0, such as 24.")
    return hours
