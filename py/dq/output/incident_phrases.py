"""Phrases about incidents and waivers, without styles, that several outputs share.

scoring/incidents/records.py explains an incident. Its members are checks and broken builds.
"""

from dq.config.gate import Waiver
from dq.model.records import Build, Check
from dq.scoring.incidents.records import Incident
from dq.scoring.scorecard import Scorecard


def members_of(incident: Incident) -> list[Check | Build]:
    return [*incident.builds, *incident.checks]


def incident_waiver(card: Scorecard, incident: Incident) -> Waiver | None:
    """Return the waiver of a waived incident. If its members have several, return the first to expire."""
    if not incident.is_waived:
        return None
    waivers = (card.waivers.holding.get(member.id) for member in members_of(incident))
    return min(filter(None, waivers), key=lambda waiver: waiver.expires, default=None)


def incident_lapse(card: Scorecard, incident: Incident) -> str | None:
    """Say why a waiver of one of the incident's members no longer holds, or return None if none lapsed."""
    return next(filter(None, (card.waivers.lapsed.get(member.id) for member in members_of(incident))), None)
