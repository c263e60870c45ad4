"""Compares what is wrong with what one destination was told. Nothing here reads a file or a clock."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from dq.features.alert.endings import Ending
from dq.features.alert.records import Identity, Member, News, NewsKind, ToldTopic, Topic
from dq.model import words
from dq.scoring.growth import describe_growth

# A topic is flapping if it comes back within this time of its end. It has settled when it has passed for as
# long, or in PASSES_TO_SETTLE runs in a row for each time that it came back.
FLAPPING_WINDOW = timedelta(hours=24)
PASSES_TO_SETTLE = 3

_FLAPPING_NOTE = "It came back after it had ended. Take it as open until dq says that it has settled."


class Situation(NamedTuple):
    """How things stand for one destination."""

    # All that is wrong, including what does not concern the destination.
    open_topics: Sequence[Topic]
    # A topic for each fault in the runs that the destination has had no news of.
    missed_topics: Sequence[Topic]
    is_wanted: Callable[[Topic], bool]
    ending_of: Callable[[Member], Ending | None]
    # Flapping goes by the time of the run, and reminders by the present time.
    ran_at: datetime
    now: datetime
    remind_after: timedelta | None = None


def find_news(told_topics: Sequence[ToldTopic], situation: Situation) -> tuple[list[News], list[ToldTopic]]:
    """Return the news, and what the destination will know once it has had it."""
    comparison = _TopicComparison(told_topics, situation)
    comparison.compare()
    return comparison.news, comparison.told_topics


class _TopicComparison:
    def __init__(self, told_topics: Sequence[ToldTopic], situation: Situation) -> None:
        self.news: list[News] = []
        self.told_topics: list[ToldTopic] = []
        self._situation = situation
        self._open_members = {member.identity for topic in situation.open_topics for member in topic.members}
        self._earlier = [
            told
            for told in told_topics
            if not told.ended_at or situation.ran_at - told.ended_at < FLAPPING_WINDOW
        ]
        self._positions_by_member = defaultdict(list)
        for position, told in enumerate(self._earlier):
            for member in told.members:
                self._positions_by_member[member.identity, member.is_skipped].append(position)
        # How many open topics each earlier one has become.
        self._successor_counts = Counter(
            position for topic in situation.open_topics for position in self._positions_of(topic)
        )

    def compare(self) -> None:
        """Fill in `news` and `told_topics`."""
        situation = self._situation
        # The earlier topics that an open one has taken the place of.
        replaced_positions: set[int] = set()
        for topic in situation.open_topics:
            positions = self._positions_of(topic)
            if open_positions := [position for position in positions if not self._earlier[position].ended_at]:
                self._follow(topic, open_positions, replaced_positions)
                replaced_positions.update(open_positions)
            elif situation.is_wanted(topic) and not all(member.is_waived for member in topic.members):
                self._announce(topic, [self._earlier[position] for position in positions])
                replaced_positions.update(positions)
        self._mention_missed_topics()
        for position, told in enumerate(self._earlier):
            if position not in replaced_positions:
                self._end_if_mended(told)

    def _positions_of(self, topic: Topic) -> list[int]:
        """Return the positions of the earlier topics that share a member with this one.

        Unrelated failures make dbt skip the same models, so those count only where no failure is left.
        """
        members = [member for member in topic.members if not member.is_skipped] or topic.members
        keys = ((member.identity, member.is_skipped) for member in members)
        return sorted({position for key in keys for position in self._positions_by_member.get(key, ())})

    def _tell(self, kind: NewsKind, topic: Topic, *notes: str) -> None:
        is_failure = any(member.status != "warning" for member in topic.members if not member.is_waived)
        self.news.append(News(kind, topic.title, (*notes, *topic.details), topic.severity, is_failure))

    def _as_seen(self, members: list[Member]) -> list[Member]:
        return [replace(member, seen_at=self._situation.ran_at) for member in members]

    def _announce(self, topic: Topic, ended_topics: list[ToldTopic]) -> None:
        """Tell of a topic that the destination does not take to be open."""
        ended_members = {member.identity for told in ended_topics for member in told.members}
        relapses = 0
        if all(member.identity in ended_members for member in topic.members):
            relapses = max(told.relapses for told in ended_topics) + 1
            self._tell("flapping", topic, _FLAPPING_NOTE)
        else:
            self._tell("new", topic)
        members = self._as_seen(topic.members)
        self.told_topics.append(
            ToldTopic(topic.title, members, topic.asset_ids, self._situation.now, relapses=relapses)
        )

    def _follow(self, topic: Topic, positions: list[int], replaced_positions: set[int]) -> None:
        """Tell of any change in a topic that the destination knows, perhaps from before a merge or split."""
        earlier = [self._earlier[position] for position in positions]
        known = {member.identity: member for told in earlier for member in told.members}
        asset_ids = tuple(dict.fromkeys(asset_id for told in earlier for asset_id in told.asset_ids))
        told_times = [told.told_at for told in earlier if told.told_at]
        told_at = min(told_times) if len(told_times) == len(earlier) else None
        # A part of a topic that has split needs its own title, or its end would read as the end of the whole.
        is_same_topic = len(positions) == 1 and self._successor_counts[positions[0]] == 1
        title = earlier[0].title if is_same_topic else topic.title

        if change := self._change_in(topic, known, asset_ids, told_at):
            kind, notes = change
            self._tell(kind, topic, *notes)
            title, told_at, members = topic.title, self._situation.now, topic.members
            asset_ids = tuple(dict.fromkeys((*asset_ids, *topic.asset_ids)))
        else:
            # The outcomes stay as they were told, so that slow growth adds up.
            members = [
                replace(old, is_waived=member.is_waived, strictness=member.strictness or old.strictness)
                for member in topic.members
                if (old := known.get(member.identity))
            ]
        # Of the parts of a topic that has split, the first keeps the members that have left it.
        lingering = {
            member.identity: member
            for position in positions
            if position not in replaced_positions
            for member in self._earlier[position].members
            if self._lingers(member)
        }
        members = [*self._as_seen(members), *lingering.values()]
        relapses = min(told.relapses for told in earlier)
        self.told_topics.append(ToldTopic(title, members, asset_ids, told_at, relapses=relapses))

    def _lingers(self, member: Member) -> bool:
        """Return whether to keep a member that has left its topic. While kept, its return is no news."""
        if member.identity in self._open_members:
            return False
        is_recent = member.seen_at is not None and self._situation.ran_at - member.seen_at < FLAPPING_WINDOW
        ending = self._situation.ending_of(member)
        return is_recent or ending is None or ending.kind == "unfixed"

    def _change_in(
        self,
        topic: Topic,
        known: dict[Identity, Member],
        known_asset_ids: tuple[str, ...],
        told_at: datetime | None,
    ) -> tuple[NewsKind, list[str]] | None:
        situation = self._situation
        members = [member for member in topic.members if not member.is_waived]
        if not members or not situation.is_wanted(topic):
            return None
        if told_at is None:
            return "new", []
        worsenings = list(_worsenings(members, known))
        has_waived_member = len(members) < len(topic.members)
        if (
            not worsenings
            and not has_waived_member
            and (added := set(topic.asset_ids) - set(known_asset_ids))
        ):
            worsenings.append(f"it involves {words.count(len(added), 'more asset')}")
        if worsenings:
            return "worse", [f"Change: {_first_and_count(worsenings)}"]
        if any(known[member.identity].is_waived for member in members):
            return "lapsed", []
        if situation.remind_after and situation.now - told_at >= situation.remind_after:
            return "reminder", []
        return None

    def _mention_missed_topics(self) -> None:
        """Tell, in one paragraph, of the faults that were mended before the destination heard of them."""
        situation = self._situation
        mended_topics = []
        for topic in situation.missed_topics:
            (member,) = topic.members
            if member.identity in self._open_members or member.is_waived or not situation.is_wanted(topic):
                continue
            positions = self._positions_of(topic)
            for position in positions:
                # It is flapping between the alerts, so it has not settled.
                told = self._earlier[position]
                self._earlier[position] = replace(
                    told, ended_at=told.ended_at and situation.ran_at, pass_times=()
                )
            if not positions and (ending := situation.ending_of(member)) and ending.kind == "resolved":
                mended_topics.append(topic)
                self.told_topics.append(ToldTopic(topic.title, [member], ended_at=situation.ran_at))
        if mended_topics:
            title = _first_and_count([topic.title for topic in mended_topics])
            self.news.append(News("resolved", title, mended_topics[0].details))

    def _end_if_mended(self, told: ToldTopic) -> None:
        ran_at = self._situation.ran_at
        # A model that is still not built has become part of another topic.
        members = [
            member
            for member in told.members
            if not (member.is_skipped and member.identity in self._open_members)
        ]
        if not members:
            return
        told = replace(told, members=members)
        endings = [ending for member in told.members if (ending := self._situation.ending_of(member))]
        if told.ended_at or len(endings) < len(told.members):
            self.told_topics.append(told)
            return
        if unfixed := [ending.text for ending in endings if ending.kind == "unfixed"]:
            notes = [f"Why: {_first_and_count(unfixed)}"]
            if mended := [ending.text for ending in endings if ending.kind == "resolved"]:
                notes.append(f"The rest: {_first_and_count(mended)}")
            self.news.append(News("unfixed", told.title, tuple(notes)))
            return
        if told.relapses:
            passed_at = min(ending.measured_at or ran_at for ending in endings)
            pass_times = tuple(sorted({*told.pass_times, passed_at}))
            has_enough_passes = len(pass_times) >= PASSES_TO_SETTLE * told.relapses
            if not has_enough_passes and pass_times[-1] - pass_times[0] < FLAPPING_WINDOW:
                self.told_topics.append(replace(told, pass_times=pass_times))
                return

        if all(ending.kind == "recovered" for ending in endings):
            self.news.append(News("recovered", endings[0].text))
        else:
            evidence = _first_and_count([ending.text for ending in endings])
            note = f"It has {'settled' if told.relapses else 'ended'}: {evidence}"
            self.news.append(News("resolved", told.title, (note,)))
        # Results need hours to go stale again, which is an outage and not flapping.
        if told.members[0].kind != "stale":
            self.told_topics.append(replace(told, ended_at=ran_at, pass_times=()))


def _worsenings(members: list[Member], known: dict[Identity, Member]) -> Iterator[str]:
    for member in members:
        old = known.get(member.identity)
        if old is None:
            yield f"it has spread to {member.label}"
        elif member.status == "failed" and old.status == "warning":
            yield f"{member.label} went from a warning to a failure"
        elif member.status == "emptied" and old.status != "emptied":
            yield f"{member.label} has no rows left to judge"
        elif member.outcome and old.outcome and (growth := describe_growth(member.outcome, old.outcome)):
            yield f"{member.label}: {growth}"


def _first_and_count(texts: list[str]) -> str:
    return texts[0] + words.and_more(len(texts) - 1)
