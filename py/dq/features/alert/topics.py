"""Lists what is wrong in a scorecard, and decides what concerns a destination."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from dq.config.alerts import Destination
from dq.config.gate import GateRules
from dq.features.alert.records import Member, Topic
from dq.features.alert.text import is_inert
from dq.model import words
from dq.model.errors import DqError
from dq.model.records import SEVERITIES, Build, Check, Run
from dq.output import phrases
from dq.scoring.builds import describe_broken_build, was_skipped
from dq.scoring.gate.conditions import Breach
from dq.scoring.gate.verdict import judge
from dq.scoring.graph import AssetGraph, walk
from dq.scoring.handles import Handles
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_problem, full_label
from dq.scoring.scorecard import Scorecard
from dq.scoring.selection import select
from dq.scoring.strictness import strictness_of

_TEST_RESULTS = Member("no results", "tests", "the results of the tests")
_OTHER_RESULTS = Member("no results", "other", "other results")
_NOTHING_CHECKED = Topic(
    "nothing was checked",
    "critical",
    [Member("no results", "verdicts", "the results of the checks")],
    details=(
        "No check passed, warned or failed. dbt may have run no test.",
        "Run: dq score --show unchecked",
    ),
)
NO_RESULTS = Topic(
    "there are no results that dq can read",
    "critical",
    [_TEST_RESULTS],
    details=(
        "Nothing was checked. dbt may have crashed or never run, or dq.yml may have a mistake.",
        "Run: dq score",
    ),
)


class Audience:
    """Decides what concerns one destination. Raises DqError if one of its selectors matches nothing."""

    def __init__(self, destination: Destination, run: Run) -> None:
        self._severities = SEVERITIES[: SEVERITIES.index(destination.min_severity) + 1]
        self._has_selectors = bool(destination.select)
        graph = AssetGraph(run.graph)
        try:
            self._check_ids = {check.id for check in select(run, graph, destination.select, ()).checks}
        except DqError as error:
            raise DqError(str(error).removeprefix("--")) from None
        # A selected check would bring its asset along, so the assets are selected from a run without checks.
        asset_ids: set[str] = set()
        for selector in destination.select:
            with suppress(DqError):
                asset_ids.update(
                    asset.id
                    for asset in select(replace(run, checks=[], paused=[]), graph, [selector], ()).assets
                )
        self._selected_or_upstream = walk(asset_ids, graph.parents, depth=None)

    def wants(self, topic: Topic) -> bool:
        if topic.severity not in self._severities:
            return False
        return (
            not self._has_selectors
            or not topic.asset_ids
            or not self._selected_or_upstream.isdisjoint(topic.asset_ids)
            or any(member.id in self._check_ids for member in topic.members)
        )


class TopicFinder:
    """Turns a scorecard into topics. Their text holds no row's value, no database message and no --vars."""

    def __init__(self, card: Scorecard, rules: GateRules, now: datetime) -> None:
        self._card = card
        self._run = card.run
        # What the gate is allowed to overlook is still worth an alert, so only its limits are taken.
        limits = GateRules(stale_after_hours=rules.stale_after_hours, fail_on=rules.fail_on)
        self._stale_breaches = [
            breach
            for breach in judge(card, limits, None, now).breaches
            if breach.condition == "stale" and breach.check not in card.waivers.holding
        ]

    def about_the_run(self, audience: Audience) -> list[Topic]:
        """Return the topics that say that the results cannot be trusted."""
        topics = []
        if alerts := self._run.out_of_date_alerts:
            # A lasting fault in sources.json must not hide a later crash of the tests.
            members = [_TEST_RESULTS if "run_results.json" in alert else _OTHER_RESULTS for alert in alerts]
            topics.append(Topic("the results are out of date", "critical", members, details=alerts))
        total = self._card.total
        if total.undecided == total.checks and not (topics or self.about_the_data):
            topics.append(_NOTHING_CHECKED)
        if breaches := [breach for breach in self._stale_breaches if self._concerns(breach, audience)]:
            members = [Member("stale", "some", "some results are stale")]
            if breaches[0].check is None:
                members.append(Member("stale", "all", "all results are stale"))
            details = (
                f"What: {breaches[0].message}{words.and_more(len(breaches) - 1)}",
                "Is dbt's scheduler running?",
            )
            topics.append(Topic("the results are stale", "critical", members, details=details))
        return topics

    def _concerns(self, breach: Breach, audience: Audience) -> bool:
        return breach.check is None or audience.wants(self._error_topic([self._checks_by_id[breach.check]]))

    @cached_property
    def about_the_data(self) -> list[Topic]:
        """The incidents in the order of their rank, and then the checks that could not run."""
        errored_checks = [check for check in self._card.checks if check.last_attempt.is_error]
        errored_checks.sort(key=lambda check: SEVERITIES.index(check.severity))
        # The checks of one table that fail for one reason are one fault.
        checks_by_fault = defaultdict(list)
        for check in errored_checks:
            checks_by_fault[check.asset or check.id, check.last_attempt.reason].append(check)
        error_topics = map(self._error_topic, checks_by_fault.values())
        return [*map(self._incident_topic, self._card.incidents), *error_topics]

    @cached_property
    def _checks_by_id(self) -> dict[str, Check]:
        return {check.id: check for check in self._run.checks}

    @cached_property
    def _handles(self) -> Handles:
        return Handles(self._run)

    def _label(self, check: Check) -> str:
        return full_label(self._run.definition_of(check))

    def _error_topic(self, checks: list[Check]) -> Topic:
        """The checks share an asset and a reason, and the most severe comes first."""
        waived_ids = self._card.waivers.holding
        members = [
            Member("error", check.key, self._label(check), check.id, is_waived=check.id in waived_ids)
            for check in checks
        ]
        first = checks[0]
        details = (f"What: {first.last_attempt.reason}", f"Owner: {phrases.owner_words(first.owners)}")
        title = f"{members[0].label}{words.and_more(len(checks) - 1)} could not run"
        return Topic(title, first.severity, members, (first.asset,) if first.asset else first.reads, details)

    def _incident_topic(self, incident: Incident) -> Topic:
        members = [*map(self._issue_member, incident.checks), *map(_build_member, incident.builds)]
        members = [
            replace(member, is_waived=incident.is_waived or member.id in self._card.waivers.holding)
            for member in members
        ]
        details = (
            f"What: {self._describe_lead(incident)}{words.and_more(len(members) - 1)}",
            self._cause_line(incident),
            f"Owner: {phrases.owner_words(incident.owners)}",
            f"Reach: {phrases.reach_words(incident.reach, name_exposures=True)}",
            self._waiver_line(members),
            self._command_line(incident),
        )
        return Topic(
            incident.title, incident.severity, members, incident.asset_ids, tuple(filter(None, details))
        )

    def _issue_member(self, check: Check) -> Member:
        bad_groups = check.outcome.bad_groups
        return Member(
            "issue",
            check.key,
            self._label(check),
            check.id,
            check.status,
            replace(
                check.outcome,
                message=None,
                details=None if bad_groups is None else {"bad_groups": bad_groups},
            ),
            # A result from an earlier run may have been judged with other settings.
            None if check.carried else strictness_of(check, check.version),
        )

    def _describe_lead(self, incident: Incident) -> str:
        lead = incident.lead
        if isinstance(lead, Build):
            return describe_broken_build(lead)
        return f"{self._label(lead)}: {describe_problem(lead)}"

    def _cause_line(self, incident: Incident) -> str:
        cause = self._run.assets.get(incident.cause or "")
        if cause is None:
            return ""
        heading = "Suspected cause" if incident.is_suspected else "Likely cause"
        code_change = ", whose code had just changed" if incident.code_changed else ""
        since = f"; since {incident.since:%Y-%m-%d %H:%M} UTC" if incident.since else ""
        return f"{heading}: {cause.label}{code_change}{since}"

    def _waiver_line(self, members: list[Member]) -> str:
        waivers = self._card.waivers
        for member in members:
            if member.id in waivers.lapsed:
                return f"Waiver: {waivers.lapsed[member.id]}"
        for member in members:
            if waiver := waivers.holding.get(member.id):
                return f"Waived: {member.label}, until {waiver.expires}: {waiver.reason}"
        return ""

    def _command_line(self, incident: Incident) -> str:
        command = self._handles.command(incident.lead) if isinstance(incident.lead, Check) else None
        # A command that the message would have to alter is of no use.
        return (
            f"Run: {command}" if command and is_inert(f"Run: {command}") else "Run: dq score --show incidents"
        )


def _build_member(build: Build) -> Member:
    status = "skipped" if was_skipped(build) else "failed"
    return Member("build" if build.is_lasting else "one-off", build.id, build.label, build.id, status)
