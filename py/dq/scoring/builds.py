"""Finds and describes the models, seeds, snapshots, unit tests and hooks that are broken."""

from dq.model import words
from dq.model.records import Build, Run
from dq.scoring.graph import AssetGraph, walk
from dq.scoring.selection import Selection

_RELATION_KINDS = ("model", "seed", "snapshot")
_LABEL_BY_KIND = {"operation": "hook", "unit_test": "unit test", "saved_query": "saved query"}


def broken_builds(run: Run, graph: AssetGraph, selection: Selection) -> list[Build]:
    """Return the failed builds and then the skipped ones. In each group, the most dependents come first.

    --select and --exclude hide a broken build only if it is a model, seed or snapshot that broke in an
    earlier run, and is neither selected nor upstream of a selected asset.
    """
    broken = [build for build in run.builds if build.outcome.result == "failed"]
    is_whole_project = selection.is_selected is None
    if broken and not is_whole_project:
        selected_or_upstream = walk({asset.id for asset in selection.assets}, graph.parents, depth=None)
        broken = [
            build
            for build in broken
            if build.id in selected_or_upstream or not build.carried or build.kind not in _RELATION_KINDS
        ]
    return sorted(broken, key=lambda build: (was_skipped(build), graph.reach([build.id]).rank, build.id))


def was_skipped(build: Build) -> bool:
    """Return whether dbt skipped the node because another failed. Its result is then "failed" too."""
    return (build.outcome.reason or "").startswith("was skipped")


def describe_broken_build(build: Build) -> str:
    """Return a sentence without its capital and full stop, such as "model orders failed to build"."""
    problem = f"{_LABEL_BY_KIND.get(build.kind, build.kind)} {build.label} {build.outcome.reason}"
    if not build.carried:
        return problem
    return f"{problem}, as of {build.outcome.measured_at:%Y-%m-%d}; `dbt build` must run it without a fault"


def broken_build_notices(broken: list[Build]) -> list[str]:
    """Return up to three notices: on failed tables, on skipped ones, and on failed unit tests or hooks."""

    def names(builds: list[Build]) -> str:
        return words.shorten(", ".join(build.label for build in builds), 48)

    skipped = [build for build in broken if was_skipped(build)]
    failed = [build for build in broken if build.kind in _RELATION_KINDS and not was_skipped(build)]
    others = [build for build in broken if build.kind not in _RELATION_KINDS and not was_skipped(build)]
    notices = []
    if failed:
        notices.append(f"dbt could not build {words.count(len(failed), 'asset')}: {names(failed)}.")
    if skipped:
        notices.append(f"dbt skipped {words.count(len(skipped), 'asset')} after a failure: {names(skipped)}.")
    if others:
        notices.append(f"{len(others):,} of dbt's unit tests or hooks failed: {names(others)}.")
    return notices
