"""The entries of `gate.waivers` in dq.yml. docs/waivers.md describes them."""

import math
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, get_args

from msgspec import Struct

from dq.config.vocabulary import read_dimension, read_keys
from dq.model.errors import DqError
from dq.model.records import Dimension

WaivedResult = Literal["warning", "failed", "emptied", "error"]

_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


class WaivedLevel(Struct, frozen=True, omit_defaults=True):
    """How bad an issue was when it was waived. The field names are keys in users' files."""

    result: WaivedResult
    bad_rows: float | None = None
    rows_judged: float | None = None
    bad_groups: float | None = None
    # dbt's own count, which need not be a number of rows.
    failures: float | None = None
    row_count: float | None = None
    changed_columns: float | None = None
    z_score: float | None = None
    metric: float | None = None
    # The age of the newest row, and the day on which it had that age.
    hours_old: float | None = None
    measured_on: date | None = None


class Waiver(Struct, frozen=True):
    """For a time, accepts one `check`, one broken `build`, or an `asset` having no check in a `dimension`."""

    reason: str
    # The last day on which it holds, in UTC.
    expires: date
    check: str | None = None
    build: str | None = None
    asset: str | None = None
    dimension: Dimension | None = None
    # Without a level, the waiver holds however bad the issue gets.
    level: WaivedLevel | None = None

    def __str__(self) -> str:
        return self.check or self.build or f"{self.dimension} on {self.asset}"


def read_waivers(entries: object) -> tuple[Waiver, ...]:
    if not isinstance(entries, list):
        raise DqError("gate.waivers must be a list. Start each waiver with a dash.")
    return tuple(_read_waiver(entry, f"waiver {number}") for number, entry in enumerate(entries, 1))


def read_date(value: object, key: str) -> date:
    """Read a date in any common format. `key` names the setting or option in the error."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    text = str(value).strip()
    possible_dates = set()
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            possible_dates.add(datetime.strptime(re.sub(r"[-/.,\s]+", " ", text), date_format).date())
    # A text such as 01/02/2030 has two readings, and is refused.
    if len(possible_dates) == 1:
        return possible_dates.pop()
    raise DqError(
        f"{key} is '{text[:40]}', which is not a clear date. Give it with the year first, such as 2030-01-31."
    )


def _read_waiver(section: object, label: str) -> Waiver:
    fields = read_keys(section, Waiver.__struct_fields__, label)
    check, build, asset, reason = (
        str(fields.get(key, "")).strip() or None for key in ("check", "build", "asset", "reason")
    )
    subject = check or build or asset
    subject_keys = fields.keys() & {"check", "build", "asset", "dimension"}
    if subject_keys not in ({"check"}, {"build"}, {"asset", "dimension"}) or not subject:
        raise DqError(
            f"{label} must name either a `check`, a `build`, or an `asset` and the `dimension` of its gap."
        )
    label += f" ({subject})"
    if not reason:
        raise DqError(f"{label} has no `reason`. Say why it is acceptable for now.")
    if "expires" not in fields:
        raise DqError(f"{label} has no `expires`. Give its last day with the year first, such as 2030-01-31.")
    if "level" in fields and not check:
        raise DqError(f"{label} has a `level`, which only the waiver of a check can have. Remove it.")
    return Waiver(
        reason=reason,
        expires=read_date(fields["expires"], f"{label}: expires"),
        check=check,
        build=build,
        asset=asset,
        dimension=read_dimension(fields["dimension"], f"{label}: dimension") if asset else None,
        level=_read_level(fields["level"], f"{label}: level") if "level" in fields else None,
    )


def _read_level(section: object, label: str) -> WaivedLevel:
    fields = read_keys(section, WaivedLevel.__struct_fields__, label)
    result = fields.pop("result", "missing")
    if result not in get_args(WaivedResult):
        raise DqError(f"{label}.result is {result}. Use one of {', '.join(get_args(WaivedResult))}.")
    day = fields.pop("measured_on", None)
    for key, figure in fields.items():
        is_number = type(figure) in (int, float) and abs(figure) < math.inf
        if not is_number or (figure < 0 and key != "metric"):
            raise DqError(f"{label}.{key} is {figure!r}. Give a plain number, such as 1200.")
    measured_on = None if day is None else read_date(day, f"{label}.measured_on")
    return WaivedLevel(result, measured_on=measured_on, **fields)
