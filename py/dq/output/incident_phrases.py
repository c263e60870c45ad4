"""Phrases about incidents and waivers, without styles, that several outputs share.

scoring/incidents/records.py explains an incident. Its members are checks and broken builds.
"""

import shlex

from dq.config.waivers import Waiver
from dq.model import words
from dq.model.records import Build, Check
from dq.output import phrases
from dq.output.gap_phrases import same_table_words
from dq.scoring.builds import describe_broken_build, was_skipped
from dq.scoring.incidents.records import Incident, UpstreamIncidents
from dq.scoring.problems import describe_result, full_label
from dq.scoring.scorecard import Scorecard

MAX_ASSETS_NAMED = 3


def members_of(incident: Incident) -> list[Check | Build]:
    return [*incident.builds, *incident.checks]


def unwaived_incidents(card: Scorecard) -> list[Incident]:
    """Return the incidents that "Fix first" ranks."""
    return [incident for incident in card.incidents if not incident.is_waived]


def _is_grouped(incident: Incident) -> bool:
    # A selection can hide all but one member. The explanation still shows that there are others.
    return len(members_of(incident)) > 1 or incident.is_suspected or bool(incident.explanation)


def lone_check(incident: Incident) -> Check | None:
    """Return the incident's check if the incident is no more than that check's issue."""
    return incident.checks[0] if incident.checks and not _is_grouped(incident) else None


def leading_member(card: Scorecard, incident: Incident) -> Check | Build:
    """Return the member to show first. It is a waived one only if the whole incident is waived."""
    failed_builds = [build for build in incident.builds if not was_skipped(build)]
    candidates: list[Check | Build] = [incident.lead, *failed_builds, *incident.checks]
    return next((member for member in candidates if member.id not in card.waivers.holding), incident.lead)


def status_word(card: Scorecard, incident: Incident) -> str:
    """Return "broken" if a build leads the incident, or else the worst result that is not waived."""
    lead = leading_member(card, incident)
    if isinstance(lead, Build):
        return "broken"
    unwaived_checks = [check for check in incident.checks if check.id not in card.waivers.holding]
    if any(check.status == "failed" for check in unwaived_checks or incident.checks):
        return "failed"
    return phrases.result_words(lead.status)


def finding_words(card: Scorecard, incident: Incident) -> str:
    """Say what the leading member found. A check is named unless the incident's title is about it."""
    lead = leading_member(card, incident)
    if isinstance(lead, Build):
        return describe_broken_build(lead)
    if lone_check(incident) or (lead.id == incident.lead.id and lead.asset == incident.cause):
        return describe_result(lead)
    return f"{full_label(card.run.definition_of(lead))}: {describe_result(lead)}"


def extent_words(card: Scorecard, incident: Incident) -> str:
    """Count the members, as in "3 checks on 2 assets, 1 not built". Return "" if nothing was grouped."""
    if not _is_grouped(incident):
        return ""
    counts = []
    if incident.checks:
        asset_count = len({check.asset for check in incident.checks} - {None})
        on_assets = f" on {words.count(asset_count, 'asset')}" if asset_count else ""
        counts.append(words.count(len(incident.checks), "check") + on_assets)
    if incident.builds:
        counts.append(f"{len(incident.builds):,} not built")
    waived_count = sum(member.id in card.waivers.holding for member in members_of(incident))
    if waived_count and not incident.is_waived:
        counts.append(f"{waived_count:,} waived")
    return ", ".join(counts)


def _asset_label(card: Scorecard, asset_id: str) -> str:
    # A package's model is an asset only if it has a check.
    asset = card.run.assets.get(asset_id)
    return asset.label if asset else asset_id


def likely_cause_words(card: Scorecard, incident: Incident) -> str:
    """Name the cause as the guess that it is. Return "" if the fault shows on no other asset."""
    if incident.cause is None or lone_check(incident) or len(incident.asset_ids) < 2:
        return ""
    return f"{'suspected' if incident.is_suspected else 'likely'} cause: {_asset_label(card, incident.cause)}"


def age_phrases(card: Scorecard, incident: Incident, *, is_read_later: bool = False) -> list[str]:
    """Say since when the incident is open, and how old its leading result is if an earlier run gave it."""
    age = []
    # Without an earlier run to compare with, nothing says when an incident began.
    if card.change and incident.since:
        age.append("new" if incident.is_new else f"since {incident.since:%Y-%m-%d}")
    lead = leading_member(card, incident)
    if lead.carried and lead.outcome.measured_at:
        ran_at = lead.outcome.measured_at
        age.append(f"ran on {ran_at:%Y-%m-%d}" if is_read_later else f"ran {phrases.time_ago(ran_at)}")
    return age


def code_change_words(card: Scorecard, incident: Incident) -> str:
    """Say whether code changed in the run in which the incident began. Return "" if there is no telling."""
    if incident.code_changed:
        return "began with a change to its code"
    if incident.changed_upstream:
        labels = [_asset_label(card, asset_id) for asset_id in incident.changed_upstream[:MAX_ASSETS_NAMED]]
        return f"began with a code change upstream, in {_list_first(labels, len(incident.changed_upstream))}"
    cause = card.run.assets.get(incident.cause or "")
    has_code = cause is not None and cause.kind != "source"
    return "its file is unchanged" if incident.code_changed is False and has_code else ""


def fact_phrases(card: Scorecard, incident: Incident) -> list[str]:
    """Return the cause, age, owner, reach and code change of an incident, as far as they are known."""
    facts = [
        likely_cause_words(card, incident),
        *age_phrases(card, incident),
        words.shorten(phrases.owner_words(incident.owners), 40),
        phrases.reach_words(incident.reach),
        code_change_words(card, incident),
    ]
    return list(filter(None, facts))


def all_waived_words(card: Scorecard) -> str:
    """Say why "Fix first" is empty although there are incidents."""
    return f"{words.count(len(card.incidents), 'incident')} still open, all waived"


def waive_command(incident: Incident) -> str:
    return f"dq waive {shlex.quote(incident.id)} --reason TEXT --until DATE"


def incident_waiver(card: Scorecard, incident: Incident) -> Waiver | None:
    """Return the waiver of a waived incident. If its members have several, return the first to expire."""
    if not incident.is_waived:
        return None
    waivers = (card.waivers.holding.get(member.id) for member in members_of(incident))
    return min(filter(None, waivers), key=lambda waiver: waiver.expires, default=None)


def incident_lapse(card: Scorecard, incident: Incident) -> str | None:
    """Say why a waiver of one of the incident's members no longer holds, or return None if none lapsed."""
    return next(filter(None, (card.waivers.lapsed.get(member.id) for member in members_of(incident))), None)


def _describe_waiver(waiver: Waiver | None, lapse: str | None) -> str:
    return f"waived until {waiver.expires}: {waiver.reason}" if waiver else lapse or ""


def waiver_words(card: Scorecard, member: Check | Build) -> str:
    """Give the last day and the reason of a check's or build's waiver, or why it lapsed, or else ""."""
    return _describe_waiver(card.waivers.holding.get(member.id), card.waivers.lapsed.get(member.id))


def incident_waiver_words(card: Scorecard, incident: Incident) -> str:
    return _describe_waiver(incident_waiver(card, incident), incident_lapse(card, incident))


def describe_with_waiver(card: Scorecard, member: Check | Build) -> str:
    """Describe a check's result or a broken build, and then any waiver."""
    description = describe_broken_build(member) if isinstance(member, Build) else describe_result(member)
    return "; ".join(filter(None, [description, waiver_words(card, member)]))


def _list_first(names: list[str], total: int) -> str:
    return ", ".join(names) + (f" and {total - len(names):,} more" if total > len(names) else "")


def upstream_id_words(fed_by: UpstreamIncidents) -> str:
    return _list_first(list(fed_by.ids), fed_by.count)


def asset_cautions(card: Scorecard) -> dict[str, str]:
    """Say, by the asset's id, why an asset may be worse than its score.

    That holds for the suspected cause of an incident, and for an asset that has no issue but is fed by one.
    It also holds if the asset's table has an issue under another name.
    """
    cautions = {
        score.asset.id: f"fed by {words.count(score.fed_by.count, 'open incident')}: "
        + upstream_id_words(score.fed_by)
        for score in card.assets
        if score.fed_by.count and not score.tally.issues
    }
    for score in card.assets:
        if score.same_table_issue_count:
            issues = words.count(score.same_table_issue_count, "open issue")
            cautions[score.asset.id] = f"{same_table_words(card, score)}, with {issues} there"
    # In reverse, so that the first in rank is the one that stays.
    for incident in reversed(card.incidents):
        if incident.is_suspected and incident.cause:
            cautions[incident.cause] = f"the suspected cause of an open incident: {incident.id}"
    return cautions


def unselected_incident_words(card: Scorecard) -> str:
    """Name an asset that an incident feeds, if the selection has no incident of its own. Else return ""."""
    cautions = {} if card.incidents else asset_cautions(card)
    asset_id = next(iter(cautions), None)
    return f"{_asset_label(card, asset_id)} is {cautions[asset_id]}" if asset_id else ""
