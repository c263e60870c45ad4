"""What the gate asks, from the `gate` section of dq.yml or from its options."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Any, Literal, get_args

from msgspec import Struct

from dq.config.vocabulary import read_dimension, read_keys, read_severity
from dq.model.errors import DqError
from dq.model.records import SEVERITIES, Dimension, Severity

Allowance = Literal["errors", "nothing-scored", "stale"]
ALLOWANCES: tuple[Allowance, ...] = get_args(Allowance)
PROJECT = "project"


class Waiver(Struct, frozen=True):
    """For a check or, with `asset` and `dimension`, for a gap."""

    reason: str
    # The last day on which it holds, in UTC.
    expires: date
    check: str | None = None
    asset: str | None = None
    dimension: Dimension | None = None

    def __str__(self) -> str:
        return self.check or f"{self.dimension} on {self.asset}"


class GateRules(Struct, frozen=True):
    # By PROJECT, a dimension, or a selector for each of its assets.
    min_score: dict[str, float] = {}
    # None stands for every severity, and lets the failures of a baseline pass.
    fail_on: Severity | Literal["none"] | None = None
    # By selector.
    require: dict[str, tuple[Dimension, ...]] = {}
    stale_after_hours: float = 24
    # The least percentage of checks that must have a verdict.
    min_checked: float = 0
    allow: frozenset[Allowance] = frozenset()
    waivers: tuple[Waiver, ...] = ()

    @property
    def blocking(self) -> tuple[Severity, ...]:
        return self._down_to(self.fail_on or "low")

    @property
    def must_be_fresh(self) -> tuple[Severity, ...]:
        """A minor check may run weekly, so its old pass is stale only if `fail_on` names its severity."""
        return self._down_to(self.fail_on or "critical")

    @staticmethod
    def _down_to(least: Severity | Literal["none"]) -> tuple[Severity, ...]:
        return () if least == "none" else SEVERITIES[: SEVERITIES.index(least) + 1]


def read_rules(section: object) -> GateRules:
    given = read_keys(section, GateRules.__struct_fields__, "gate")
    scores, required = given.get("min_score", {}), given.get("require", {})
    waivers = given.get("waivers", [])
    if not isinstance(waivers, list):
        raise DqError("gate.waivers must be a list. Start each waiver with a dash.")
    default = GateRules()
    return GateRules(
        min_score={
            str(name).strip(): read_score(score, f"gate.min_score.{name}")
            for name, score in (scores if isinstance(scores, dict) else {PROJECT: scores}).items()
        },
        fail_on=read_fail_on(given["fail_on"], "gate.fail_on") if "fail_on" in given else None,
        require={
            str(selector).strip(): read_dimensions([dimensions], f"gate.require.{selector}")
            for selector, dimensions in (required if isinstance(required, dict) else {"*": required}).items()
        },
        stale_after_hours=read_hours(
            given.get("stale_after_hours", default.stale_after_hours), "gate.stale_after_hours"
        ),
        min_checked=read_score(given.get("min_checked", 0), "gate.min_checked", "a percentage"),
        allow=read_allowances([given.get("allow", [])], "gate.allow"),
        waivers=tuple(_waiver(each, f"waiver {number}") for number, each in enumerate(waivers, 1)),
    )


def _words(values: Iterable[object]) -> list[str]:
    """From lists, or from text with commas or spaces."""
    flat = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [word for each in flat for word in re.split(r"[,;\s]+", str(each)[:1000]) if word]


def read_dimensions(values: Iterable[object], key: str) -> tuple[Dimension, ...]:
    return tuple(read_dimension(word, key) for word in _words(values))


def read_allowances(values: Iterable[object], key: str) -> frozenset[Allowance]:
    words = {word.lower().replace("_", "-") for word in _words(values)}
    if unknown := words - set(ALLOWANCES):
        raise DqError(f"{key} has '{min(unknown)}'. Use any of {', '.join(ALLOWANCES)}.")
    return frozenset(each for each in ALLOWANCES if each in words)


def read_fail_on(value: object, key: str) -> Severity | Literal["none"]:
    return (
        "none"
        if str(value).strip().lower() in ("none", "never", "no", "false")
        else read_severity(value, key)
    )


def _number(value: object) -> float | None:
    text = str(value).strip()
    return float(text) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text) else None


def read_score(value: object, key: str, noun: str = "a score") -> float:
    score = _number(str(value).strip().removesuffix("%"))
    # 0.9 would let everything through.
    if score is None or score > 100 or 0 < score < 1:
        raise DqError(f"{key} is {value!r}. Give {noun} from 0 to 100, such as 90.")
    return score


def read_hours(value: object, key: str) -> float:
    if not (hours := _number(value)):
        raise DqError(f"{key} is {value!r}. Give a number of hours above 0, such as 24.")
    return hours


def _waiver(entry: object, name: str) -> Waiver:
    given = read_keys(entry, Waiver.__struct_fields__, name)
    texts = {key: str(given.get(key, "")).strip() or None for key in ("check", "asset", "reason")}
    if given.keys() & {"check", "asset", "dimension"} not in ({"check"}, {"asset", "dimension"}) or not (
        texts["check"] or texts["asset"]
    ):
        raise DqError(f"{name} must name either a `check`, or an `asset` and the `dimension` of its gap.")
    name += f" ({texts['check'] or texts['asset']})"
    if not texts["reason"]:
        raise DqError(f"{name} has no `reason`. Say why it is acceptable for now.")
    dimension = read_dimension(given["dimension"], f"{name}: dimension") if "dimension" in given else None
    return Waiver(
        texts["reason"], _date(given.get("expires"), name), texts["check"], texts["asset"], dimension
    )


def _date(value: Any, name: str) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    text = str(value).strip()
    readings = set()
    for spelling in ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"):
        with suppress(ValueError):
            readings.add(datetime.strptime(re.sub(r"[-/.,\s]+", " ", text), spelling).date())
    # 01/02/2030 has two.
    if len(readings) == 1:
        return readings.pop()
    found = "has no `expires`" if value is None else f"expires on '{text[:40]}', which is not a clear date"
    raise DqError(f"{name} {found}. Give its last day with the year first, such as 2030-01-31.")
