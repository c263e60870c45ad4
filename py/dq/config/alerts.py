"""The `alerts` section of dq.yml, which lists the destinations of `dq alert`.

A destination's URL is a secret, and a slip in the YAML can put a part of it anywhere in the section. The
errors here therefore repeat only values that are short and plain.
"""

import re
from collections.abc import Mapping

from msgspec import Struct

from dq.config.gate import read_hours
from dq.config.vocabulary import read_keys, read_severity
from dq.model.errors import DqError, closest_match
from dq.model.records import Severity

_KEYS = ("to", "select", "min_severity", "remind_after_hours", "report_url")
_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
# A quote or a full stop after a URL belongs to the sentence.
_URL = re.compile(r"[\w+.-]*://(?:\S*[^\s'\".])?")
_PLAIN_VALUE = re.compile(r"[\w .-]{0,12}")


class Destination(Struct, frozen=True):
    # Its place in the list, from 1.
    number: int
    # An Apprise URL as it is written in dq.yml, with any ${NAME} still in it.
    to: str
    select: tuple[str, ...] = ()
    min_severity: Severity = "low"
    # None means that there are no reminders.
    remind_after_hours: float | None = None
    report_url: str | None = None

    def __repr__(self) -> str:
        """Name the destination without its URL."""
        return f"Destination {self.number}" + (f" ({self.to})" if _VARIABLE.fullmatch(self.to) else "")


def hide_urls(text: str) -> str:
    return _URL.sub("(a URL)", text)


def expand_variables(text: str, environment: Mapping[str, str]) -> str:
    """Replace each ${NAME} with its value. Raises DqError if one is missing or empty."""
    for name in _VARIABLE.findall(text):
        if not environment.get(name, "").strip():
            raise DqError(f"the environment variable {name} is missing or empty. Set it.")
    if "${" in _VARIABLE.sub("", text):
        raise DqError("a variable is not written as ${NAME}, with only letters, digits and underscores.")
    return _VARIABLE.sub(lambda variable: environment[variable[1]].strip(), text)


def read_destinations(section: object) -> tuple[Destination, ...]:
    if not isinstance(section, list):
        raise DqError("alerts must be a list. Start each destination with `- to:`.")
    return tuple(_read_destination(entry, number) for number, entry in enumerate(section, 1))


def _read_destination(entry: object, number: int) -> Destination:
    label = f"destination {number} of alerts"
    for key in entry if isinstance(entry, dict) else ():
        if not closest_match(str(key).lower(), _KEYS, cutoff=0.6) and not _is_word(key):
            raise DqError(f"{label} has an unknown key. The keys are {', '.join(_KEYS)}.")
    fields = read_keys(entry, _KEYS, label)
    url, report_url = fields.get("to"), fields.get("report_url")
    if not isinstance(url, str) or not url.strip():
        raise DqError(f"{label} needs one Apprise URL in `to`, such as `to: ${{SLACK_URL}}`.")
    if not isinstance(report_url, str | None):
        raise DqError(f"{label} needs one address in `report_url`.")
    selectors = fields.get("select", [])
    selectors = selectors if isinstance(selectors, list) else [selectors]
    if not all(isinstance(selector, str) for selector in selectors):
        raise DqError(
            f"{label} needs selectors in `select`, such as tag:finance, with no space after a colon."
        )
    severity, hours = fields.get("min_severity", "low"), fields.get("remind_after_hours")
    return Destination(
        number=number,
        to=url.strip(),
        select=tuple(" ".join(selectors).split()),
        min_severity=read_severity(_if_plain(severity), f"min_severity of {label}"),
        remind_after_hours=(
            None if hours is None else read_hours(_if_plain(hours), f"remind_after_hours of {label}")
        ),
        report_url=report_url and report_url.strip(),
    )


def _is_word(key: object) -> bool:
    return re.fullmatch(r"[a-z_]{1,12}", str(key)) is not None


def _if_plain(value: object) -> object:
    """Return the value if an error may repeat it, and otherwise a stand-in."""
    return value if _PLAIN_VALUE.fullmatch(str(value).strip()) else "..."
