"""Finds the faults in the recorded runs that a destination has had no news of."""

from datetime import datetime, timedelta
from pathlib import Path

from dq.features.alert.records import Member, Topic
from dq.history import database
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.model.records import BUILD_CHECK_TYPE, Definition
from dq.scoring.incidents.records import SEVERITY_OF_BUILDS
from dq.scoring.problems import full_label
from dq.scoring.scorecard import Scorecard
from dq.scoring.strictness import Strictness

# Reading a run takes time, and a fault that was mended longer ago than this is no news.
MAX_RUNS = 100


def find_missed_topics(path: Path, card: Scorecard, after: datetime, max_age: timedelta) -> list[Topic]:
    """Return a topic for each issue and broken build of the runs between a time and the scorecard's run."""
    topics = {}
    with database.reading(path) as connection:
        timeline = Timeline(Store(connection), card.run.environment)
        run_indexes = [
            run_index
            for run_index in timeline.own_indexes
            if card.run.at and after < timeline.runs[run_index].at < card.run.at
        ]
        for run_index in run_indexes[-MAX_RUNS:]:
            for fault in timeline.faults(run_index, max_age):
                topics[fault.key] = _topic_of(fault, timeline.runs[run_index].at, card)
    return list(topics.values())


def keys_at_fault(path: Path, card: Scorecard, max_age: timedelta) -> set[str]:
    """Return the keys of the issues and broken builds that stand after the newest recorded run."""
    with database.reading(path) as connection:
        timeline = Timeline(Store(connection), card.run.environment)
        return {
            fault.key
            for run_index in timeline.own_indexes[-1:]
            for fault in timeline.faults(run_index, max_age)
        }


def _topic_of(fault: Definition, seen_at: datetime, card: Scorecard) -> Topic:
    is_build = fault.test == BUILD_CHECK_TYPE
    label = fault.name if is_build else full_label(fault)
    member = Member(
        "build" if is_build else "issue",
        fault.key,
        label,
        fault.id,
        strictness=Strictness(fault.test, fault.settings, None, fault.version),
        is_waived=fault.id in card.waivers.holding,
    )
    note = f"It was at fault on {seen_at:%Y-%m-%d %H:%M} UTC, and has passed since."
    return Topic(
        label,
        SEVERITY_OF_BUILDS if is_build else fault.severity,
        [member],
        (fault.asset,) if fault.asset else (),
        (note,),
    )
