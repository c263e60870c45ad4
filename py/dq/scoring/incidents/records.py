"""An incident is the issues and broken builds that one fault seems to have caused."""

from datetime import datetime

from msgspec import Struct

from dq.model.records import Build, Check, Severity
from dq.scoring.builds import was_skipped
from dq.scoring.graph import Reach

SEVERITY_OF_BUILDS: Severity = "high"


class Incident(Struct, frozen=True):
    # Such as "raw.orders.status/values". It names the place and the kind of the fault, so it is the same on
    # every machine, and again if the fault comes back. It changes if the cause is found further upstream.
    id: str
    # The id of the asset on which the fault is placed. None for a hook, or a test that reads no asset.
    cause: str | None
    # What is wrong and where, in a few words: "duplicates in raw.payments.order_id".
    title: str
    # Whole sentences that say why the members were grouped, or "" if there is only one member.
    explanation: str
    # True if no check shows a fault on the cause itself, so that dq only suspects it.
    is_suspected: bool
    # The members. In each list, the one that is nearest to the cause comes first. One list may be empty.
    checks: list[Check]
    builds: list[Build]
    # The member that shows the fault best.
    lead: Check | Build
    # The cause first, then the other assets that have a member.
    asset_ids: tuple[str, ...]
    # The owners of the check that shows the fault on the cause, or else those of the cause.
    owners: tuple[str, ...]
    # The highest severity among the checks. A failed build counts as high.
    severity: Severity
    # How much less weight the checks earned than passes would have.
    weight_lost: float
    # The models and exposures downstream of those assets.
    reach: Reach
    # When the first member began. None if the run has no time.
    since: datetime | None
    # True if it began after the previous run. Without a previous run, no incident is new.
    is_new: bool
    # Whether the cause's file changed in the run in which the incident began. None if that is unknown.
    code_changed: bool | None
    # The ids of the assets upstream of the cause whose files changed in that run.
    changed_upstream: tuple[str, ...]
    # True if a waiver holds for every member that needs one.
    is_waived: bool


def leading_or_failed(builds: list[Build], lead: Check | Build) -> list[Build]:
    """Return the builds that have a severity and need a waiver. A skipped model follows what skipped it."""
    return [build for build in builds if build is lead or not was_skipped(build)]


class UpstreamIncidents(Struct, frozen=True, gc=False):
    """The open incidents that lie upstream of an asset, or of which it is the suspected cause."""

    count: int = 0
    # The ids of the first few, in the order of their rank.
    ids: tuple[str, ...] = ()


NO_INCIDENTS = UpstreamIncidents()
