"""Finds what each waiver in dq.yml is about, and whether it still holds."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from dq.config.waivers import Waiver
from dq.model.records import ISSUE_STATUSES, Build, Check, Dimension, Run
from dq.model.words import shorten
from dq.scoring.handles import Handles
from dq.scoring.waiver_levels import describe_worsening


class AppliedWaivers(Struct, frozen=True):
    # The waivers that hold, by the id of their check or build.
    holding: dict[str, Waiver] = {}
    # For an issue whose waiver no longer holds: why not, as in "its waiver expired on 2030-01-31".
    lapsed: dict[str, str] = {}
    # The waivers of gaps that hold, by the asset's id and the dimension.
    gaps: dict[tuple[str | None, Dimension | None], Waiver] = {}
    # A sentence on each waiver that has expired, has lapsed or matches nothing.
    notices: tuple[str, ...] = ()
    # A sentence on each waiver that matches several checks or builds, and so holds for none.
    ambiguities: tuple[str, ...] = ()


class WaiverSubjects:
    """Finds the checks or builds that some waivers name."""

    def __init__(self, run: Run, waivers: Sequence[Waiver]) -> None:
        self._builds = run.builds
        # Indexing every check would slow a large project, so only those that could match are indexed. A
        # handle is a check's name or id, or else it starts with the label of the check's asset.
        names = {waiver.check.lower() for waiver in waivers if waiver.check}
        names |= {name.replace(":dq.", ":") for name in names}
        prefixes = {name[: end.start()] for name in names for end in re.finditer(r"[.:]|$", name)}
        asset_ids = {asset.id for asset in run.assets.values() if asset.label.lower() in prefixes}
        candidates = [
            check
            for check in run.checks
            if check.asset in asset_ids or check.id.lower() in names or check.name.lower() in names
        ]
        self._handles = Handles(replace(run, checks=candidates))

    def matching(self, waiver: Waiver) -> Sequence[Check | Build]:
        if waiver.build:
            return builds_named(self._builds, waiver.build)
        return self._handles.matching(waiver.check) if waiver.check else ()


def builds_named(builds: Sequence[Build], name: str) -> list[Build]:
    """Return the build with this id, or else those with this id or label in any letter case."""
    return [build for build in builds if build.id == name] or [
        build for build in builds if name.lower() in (build.id.lower(), build.label.lower())
    ]


def apply_waivers(
    run: Run, waivers: Sequence[Waiver], today: date, baseline_run: Run | None = None
) -> AppliedWaivers:
    """Resolve the waivers. One may name a check that only `baseline_run` still has, to accept its removal."""
    if not waivers:
        return AppliedWaivers()
    subjects = WaiverSubjects(run, waivers)
    baseline_subjects = WaiverSubjects(baseline_run, waivers) if baseline_run else None
    holding: dict[str, Waiver] = {}
    lapsed: dict[str, str] = {}
    gaps: dict[tuple[str | None, Dimension | None], Waiver] = {}
    notices, ambiguities = [], []
    for waiver in waivers:
        current_matches = subjects.matching(waiver)
        matches = current_matches or (baseline_subjects.matching(waiver) if baseline_subjects else ())
        subject = current_matches[0] if len(current_matches) == 1 else None
        if lapse := _describe_lapse(waiver, subject, today):
            notices.append(f"The waiver for {waiver} {lapse}.")
            if subject and _has_fault(subject):
                lapsed[subject.id] = f"its waiver {lapse}"
        elif len(matches) == 1:
            holding[matches[0].id] = waiver
        elif matches:
            ambiguities.append(_describe_ambiguity(waiver, matches))
        elif asset_id := _find_asset(run, waiver.asset):
            gaps |= {(table_id, waiver.dimension): waiver for table_id in run.assets_of_table(asset_id)}
        else:
            # A run knows of a hook only if it failed.
            place = "this run" if waiver.build else "the project"
            notices.append(f"The waiver for {waiver} matches nothing in {place}.")
    lapsed = {subject_id: why for subject_id, why in lapsed.items() if subject_id not in holding}
    return AppliedWaivers(holding, lapsed, gaps, tuple(notices), tuple(ambiguities))


def _describe_lapse(waiver: Waiver, subject: Check | Build | None, today: date) -> str | None:
    if waiver.expires < today:
        return f"expired on {waiver.expires}"
    if (
        waiver.level
        and isinstance(subject, Check)
        and (worsening := describe_worsening(subject, waiver.level))
    ):
        return f"lapsed because {worsening}"
    return None


def _has_fault(subject: Check | Build) -> bool:
    if isinstance(subject, Build):
        return subject.outcome.result == "failed"
    return subject.status in ISSUE_STATUSES or subject.outcome.is_error or subject.outcome.unfiltered


def _describe_ambiguity(waiver: Waiver, matches: Sequence[Check | Build]) -> str:
    choices = shorten(", ".join(match.id for match in matches), 300)
    return (
        f"The waiver for {waiver} matches {len(matches):,} {'builds' if waiver.build else 'checks'}, "
        f"so it holds for none. Name one of them in dq.yml: {choices}"
    )


def _find_asset(run: Run, name: str | None) -> str | None:
    """Return the id of the asset with this id or label, in any letter case."""
    if name:
        for asset in run.assets.values():
            if name.lower() in (asset.id.lower(), asset.label.lower()):
                return asset.id
    return None
