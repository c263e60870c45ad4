"""Tells each destination its news, and remembers that only once the message has been delivered."""

import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dq.config.alerts import Destination, expand_variables, hide_urls
from dq.config.paths import PROJECT_FILE, history_file, locate
from dq.config.settings import Settings, load_destinations, load_settings, settings_file
from dq.config.yaml_files import read_mapping
from dq.dbt.artifacts import read_project
from dq.features.alert.delivery import Channel
from dq.features.alert.endings import EndingJudge
from dq.features.alert.memory import Memory, taking_turns
from dq.features.alert.message import Layout, Message, compose, greeting
from dq.features.alert.missed import find_missed_topics, keys_at_fault
from dq.features.alert.news import Situation, find_news
from dq.features.alert.records import News, Told, Topic
from dq.features.alert.topics import NO_RESULTS, Audience, TopicFinder
from dq.features.file_errors import explain_file_errors
from dq.features.score.last_run import ScoreRequest, score_last_run
from dq.model.errors import DqError
from dq.model.records import Run
from dq.scoring.scorecard import Scorecard

_WITHOUT_MEMORY = "dq cannot remember what it tells, so it sends all that is open."


class AlertRequest(NamedTuple):
    """The options of `dq alert`."""

    score: ScoreRequest
    is_dry_run: bool = False
    is_test: bool = False
    report_url: str | None = None


class Receipt(NamedTuple):
    """What was done for one destination, or why it could not be done."""

    destination: Destination
    text: str
    has_failed: bool = False


def send_alerts(request: AlertRequest, notify: Callable[[str], None]) -> Iterator[Receipt]:
    """Yield a receipt for each destination. `notify` gets the notices for the user."""
    project_dir, _ = locate(request.score.project_dir, request.score.target_path)
    settings_error = None
    try:
        settings = load_settings(project_dir)
    except DqError as error:
        # A mistake in another section must not silence the alerts. They then say that there are no results.
        settings, settings_error = Settings(alerts=load_destinations(project_dir)), error
    if not settings.alerts:
        raise settings_error or DqError(
            f"{settings_file(project_dir)} lists no destination. Add `alerts:` to it, and under that "
            "`- to: ${SLACK_URL}` with an Apprise URL in that variable."
        )
    uses_history = not request.score.no_history and not request.is_test
    history = history_file(project_dir, request.score.history_path) if uses_history else None
    with taking_turns(history) if history and not request.is_dry_run else nullcontext():
        alerter = _Alerter(request, settings, project_dir, history, notify)
        for destination in settings.alerts:
            try:
                receipt = Receipt(destination, alerter.tell(destination))
            except DqError as error:
                receipt = Receipt(destination, hide_urls(str(error)), has_failed=True)
            yield receipt
    if settings_error:
        raise settings_error


def _project_name(project_dir: Path) -> str:
    """Return the name in dbt_project.yml, or else the folder's, for when there are no artifacts."""
    with suppress(DqError, OSError, KeyError):
        return str(read_mapping(project_dir / PROJECT_FILE)["name"])
    return project_dir.resolve().name


class _Alerter:
    """Scores the last run once, and then serves one destination after another."""

    def __init__(
        self,
        request: AlertRequest,
        settings: Settings,
        project_dir: Path,
        history: Path | None,
        notify: Callable[[str], None],
    ) -> None:
        self._request = request
        self._settings = settings
        self._history = history
        self._notify = notify
        self._card = None if request.is_test else self._score()
        self._now = datetime.now(UTC)
        self._finder = self._card and TopicFinder(self._card, settings.gate, self._now)
        self._missed_topics_by_time: dict[datetime, list[Topic]] = {}

        run = self._card.run if self._card else None
        self._subject = run.project if run else _project_name(project_dir)
        if run and run.environment.target_name:
            self._subject += f" ({run.environment.target_name})"
        self._memory = None
        if self._history:
            try:
                self._memory = Memory(self._history, run, settings.alerts, is_dry_run=request.is_dry_run)
            except DqError as error:
                notify(f"{_WITHOUT_MEMORY} {error}")

    def _score(self) -> Scorecard | None:
        """Return the scorecard, without the history if that is unusable, or None if the artifacts are."""
        try:
            with explain_file_errors():
                return score_last_run(self._request.score).card
        except DqError as error:
            problem = str(error)
        with suppress(DqError, OSError):
            card = score_last_run(self._request.score._replace(no_history=True)).card
            self._history = None
            self._notify(f"{_WITHOUT_MEMORY} {problem}")
            return card
        self._notify(problem)
        return None

    @cached_property
    def _parsed_project(self) -> Run | None:
        with suppress(DqError, OSError):
            _, target_path = locate(self._request.score.project_dir, self._request.score.target_path)
            return read_project(target_path, self._settings)
        return None

    def tell(self, destination: Destination) -> str:
        """Send the destination its message, and say what was done. Raises DqError if it cannot be told."""
        channel = self._open_channel(destination)
        if self._request.is_test:
            if destination.select and self._parsed_project:
                # This raises an error if a selector matches nothing.
                Audience(destination, self._parsed_project)
            return self._send(greeting(self._subject), channel)

        told_before = self._memory.told(destination) if self._memory else Told()
        news, told = self._find_news(destination, told_before)
        report = "nothing to tell"
        if news:
            open_count = sum(
                not topic.ended_at and not all(member.is_waived for member in topic.members)
                for topic in told.topics
            )
            layout = channel.layout if channel else Layout()
            report = self._send(
                compose(self._subject, news, open_count, self._report_url(destination), layout), channel
            )
        if self._memory and not self._request.is_dry_run and told != told_before:
            try:
                self._memory.remember(destination, told)
            except DqError as error:
                self._notify(f"{destination} may be told the same again. {error}")
        return report

    def _open_channel(self, destination: Destination) -> Channel | None:
        """Return the destination's channel. A dry run can do without one, as on a machine with no secrets."""
        try:
            return Channel(expand_variables(destination.to, os.environ))
        except DqError as error:
            if not self._request.is_dry_run:
                raise
            self._notify(f"{destination} could not be told from here: {error}")
            return None

    def _send(self, message: Message, channel: Channel | None) -> str:
        if self._request.is_dry_run or channel is None:
            return f"would send\n\n{message.title}\n\n{message.body}\n"
        channel.send(message)
        return f'sent "{message.title}"'

    def _report_url(self, destination: Destination) -> str | None:
        try:
            return self._request.report_url or expand_variables(destination.report_url or "", os.environ)
        except DqError as error:
            self._notify(f"{destination} gets no link to the report: {error}")
            return None

    def _find_news(self, destination: Destination, told: Told) -> tuple[list[News], Told]:
        now, hours = self._now, destination.remind_after_hours
        remind_after = timedelta(hours=hours) if hours else None
        # Until a run says more, nothing has ended.
        situation = Situation([NO_RESULTS], [], lambda _: True, lambda _: None, now, now, remind_after)
        if self._card and self._finder:
            run = self._card.run
            audience = Audience(destination, run)
            ran_at = min(run.at or now, now)
            topics = self._finder.about_the_run(audience)
            situation = situation._replace(open_topics=topics, is_wanted=audience.wants, ran_at=ran_at)
            # Artifacts that are older than the last ones told would bring back what has ended since.
            if told.up_to is None or ran_at >= told.up_to:
                judge = EndingJudge(run)
                situation = situation._replace(
                    open_topics=[*topics, *self._finder.about_the_data],
                    missed_topics=self._missed_topics(self._card, told.up_to),
                    ending_of=judge.ending_of,
                )
                known_topics = [
                    replace(topic, members=list(map(judge.with_current_key, topic.members)))
                    for topic in told.topics
                ]
                told = Told(known_topics, told.up_to if run.unfit_reason else ran_at)
            else:
                situation = situation._replace(open_topics=[*topics, *self._untold_and_still_open(told)])
        news, told_topics = find_news(told.topics, situation)
        return news, Told(told_topics, told.up_to)

    def _untold_and_still_open(self, told: Told) -> list[Topic]:
        """Return the incidents of older artifacts that no later run has ended, as when two jobs overlap."""
        if not (self._history and self._card and self._finder):
            return []
        open_keys = keys_at_fault(self._history, self._card, self._settings.max_age)
        told_keys = {member.key for topic in told.topics for member in topic.members}
        return [
            topic
            for topic in self._finder.about_the_data
            if (keys := {member.key for member in topic.members}) & open_keys and not keys & told_keys
        ]

    def _missed_topics(self, card: Scorecard, after: datetime | None) -> list[Topic]:
        if self._history is None or after is None:
            return []
        if after not in self._missed_topics_by_time:
            try:
                topics = find_missed_topics(self._history, card, after, self._settings.max_age)
            except DqError as error:
                self._notify(f"Faults that ended before this run are left out. {error}")
                topics = []
            self._missed_topics_by_time[after] = topics
        return self._missed_topics_by_time[after]
