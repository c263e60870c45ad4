"""What is wrong, what a destination was told of it, and the news between the two.

The history stores `Told`, `ToldTopic` and `Member` by the names of their fields. A new field needs a default.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from dq.model.records import Outcome, Severity
from dq.scoring.strictness import Strictness

# A "one-off" is a failed build that dbt reports only in the run that had it, such as a hook. "stale" and
# "no results" are about the whole run.
MemberKind = Literal["issue", "build", "one-off", "error", "stale", "no results"]
# A member's kind and key.
Identity = tuple[MemberKind, str]
# "lapsed" is a topic whose waiver no longer holds. "recovered" is the end of an error, or of stale or missing
# results, and says nothing about the data.
NewsKind = Literal["new", "worse", "flapping", "lapsed", "reminder", "unfixed", "resolved", "recovered"]
ENDING_KINDS: tuple[NewsKind, ...] = ("unfixed", "resolved", "recovered")


class Member(Struct, frozen=True, omit_defaults=True):
    """One thing that is wrong. Members identify a topic, because an incident's id can change."""

    kind: MemberKind
    # A check's key in the history, or a build's id.
    key: str
    label: str
    # dbt's unique_id.
    id: str = ""
    # A Status of a check, or "failed" or "skipped" for a build.
    status: str = "failed"
    outcome: Outcome | None = None
    # The settings with which a check last found the issue. None if they are unknown.
    strictness: Strictness | None = None
    is_waived: bool = False
    # The time of the last run that showed it.
    seen_at: datetime | None = None

    @property
    def identity(self) -> Identity:
        return self.kind, self.key

    @property
    def is_skipped(self) -> bool:
        return self.status == "skipped"


class Topic(Struct, frozen=True):
    """What one paragraph of a message is about: an incident, a check's error, or stale or missing results."""

    title: str
    severity: Severity
    members: list[Member]
    # The assets that are affected. A topic with none concerns every destination.
    asset_ids: tuple[str, ...] = ()
    # The lines under the title.
    details: tuple[str, ...] = ()


class ToldTopic(Struct, frozen=True, omit_defaults=True):
    """A topic as a destination last heard of it."""

    title: str
    members: list[Member]
    asset_ids: tuple[str, ...] = ()
    # None if it was told under an earlier URL or selector, and so must be told again.
    told_at: datetime | None = None
    # None while the destination takes it to be open.
    ended_at: datetime | None = None
    # How often it came back soon after the destination heard that it had ended. Above 0, it is flapping.
    relapses: int = 0
    # For a topic that is flapping: the times of its passes since it last failed.
    pass_times: tuple[datetime, ...] = ()


class Told(Struct, frozen=True, omit_defaults=True):
    """All that one destination knows of one environment."""

    topics: list[ToldTopic] = []
    # It needs no news of the runs up to this time.
    up_to: datetime | None = None


class News(Struct, frozen=True):
    kind: NewsKind
    title: str
    details: tuple[str, ...] = ()
    # None for an ending.
    severity: Severity | None = None
    # False for an ending, and for a topic that has only warnings.
    is_failure: bool = False
