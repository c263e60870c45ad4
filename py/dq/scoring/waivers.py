"""Finds the checks and builds for which the waivers in dq.yml hold."""

from datetime import date

from msgspec import Struct

from dq.config.gate import Waiver
from dq.model.records import Run
from dq.scoring.handles import Handles


class AppliedWaivers(Struct, frozen=True):
    # The waivers that hold, by the id of their check or build.
    holding: dict[str, Waiver] = {}
    # For an issue whose waiver no longer holds: why not, as in "its waiver expired on 2030-01-31".
    lapsed: dict[str, str] = {}


def apply_waivers(run: Run, waivers: tuple[Waiver, ...], today: date) -> AppliedWaivers:
    if not waivers:
        return AppliedWaivers()
    handles = Handles(run)
    return AppliedWaivers(
        {
            matches[0].id: waiver
            for waiver in waivers
            if waiver.check
            and waiver.expires >= today
            and len(matches := handles.matching(waiver.check)) == 1
        }
    )
