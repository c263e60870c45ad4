"""Judges the incidents of one case, and prints each miss."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from benchmarks.incidents.cases import AssetLineage, Case, Scorer, Scores
from benchmarks.incidents.drawing import own_issues

# A miss lists so many members of an incident.
LISTED_MEMBER_COUNT = 6
ORPHAN_TESTS = ("relationships", "referential_integrity")


class SingleVerdict(NamedTuple):
    case: Case
    issue_count: int
    is_right: bool
    # None if only a history shows the fault, as with a table that had rows and has none.
    is_right_without_history: bool | None
    # These two are stricter than `is_right`. The first rejects a child that only has the orphans.
    is_on_path: bool
    is_exact: bool


class PairVerdict(NamedTuple):
    case: Case
    is_merged: bool
    is_merged_without_history: bool


def judge_single(case: Case, scorer: Scorer, lineage: AssetLineage) -> SingleVerdict | None:
    """Return None if the fault gave no issue."""
    planted_id, older_ids = lineage.id_of(case.faults[0]), scorer.undamaged.issue_ids

    def is_right(scores: Scores, heading: str | None) -> bool | None:
        """Return None if there is no issue to judge. A miss is printed if there is a heading for it."""
        if not (new_ids := scores.issue_ids - older_ids):
            return None
        right_causes = _right_causes(planted_id, new_ids, scores, lineage)
        miss = _find_miss(scores, older_ids, right_causes)
        if miss and heading:
            print(f"{heading}: {_describe_case(case)}\n  {miss}")
            print(f"  The cause may be {', '.join(sorted(map(_short_name, right_causes)))}.")
            _print_incidents(scores, {"new": new_ids, "older": older_ids}, new_ids)
        return not miss

    scores, resulting_ids = scorer.with_history(case.name), scorer.resulting_issues(case.name)
    answer = is_right(scores, "MISS")
    if answer is None:
        print(f"undetected, not counted: {_describe_case(case)}")
        return None
    answer_alone = is_right(
        scorer.without_history(case.name), "MISS only without a history" if answer else None
    )
    cause = _incidents_holding(scores, resulting_ids)[0]["cause"] if answer else None
    is_on_path = cause in {planted_id, *lineage.downstream([planted_id])}
    return SingleVerdict(case, len(resulting_ids), answer, answer_alone, is_on_path, cause == planted_id)


def judge_pair(case: Case, scorer: Scorer) -> PairVerdict | None:
    """Return None if one fault hides the other."""
    first_ids, second_ids = own_issues(case, scorer)
    if not (first_ids and second_ids):
        print(f"one fault hides the other, not counted: {_describe_case(case)}")
        return None

    def merged_ids(scores: Scores) -> set[str]:
        members = map(_members, _incidents_holding(scores, first_ids))
        return set().union(*(member_ids for member_ids in members if member_ids & second_ids))

    scores, scores_alone = scorer.with_history(case.name), scorer.without_history(case.name)
    verdict = PairVerdict(case, bool(merged_ids(scores)), bool(merged_ids(scores_alone)))
    if verdict.is_merged or verdict.is_merged_without_history:
        print(f"MERGED{'' if verdict.is_merged else ' only without a history'}: {_describe_case(case)}")
        merged_scores = scores if verdict.is_merged else scores_alone
        _print_incidents(merged_scores, {"first": first_ids, "second": second_ids}, merged_ids(merged_scores))
    return verdict


def _right_causes(
    planted_id: str, resulting_ids: Collection[str], scores: Scores, lineage: AssetLineage
) -> set[str]:
    """Return the planted asset and, if none of its own checks shows the fault, what may stand in for it.

    That is a most upstream asset that shows the fault, a parent that the fault reached and whose children
    have orphans, or an asset between the planted one and either.
    """
    checks = [scores.checks[issue_id] for issue_id in resulting_ids if issue_id in scores.checks]
    showing_ids = {check["asset"] for check in checks} | scores.broken_ids.intersection(resulting_ids)
    if planted_id in showing_ids:
        return {planted_id}
    # A test that belongs to no single asset shows the fault on those that it reads.
    showing_ids.discard(None)
    showing_ids.update(read_id for check in checks if not check["asset"] for read_id in check["reads"])
    reached_ids = lineage.downstream([planted_id])
    parent_ids = {
        read_id
        for check in checks
        if any(word in (check["test"] or "") for word in ORPHAN_TESTS)
        for read_id in lineage.parents(check["id"])
        if read_id != check["asset"] and read_id in reached_ids
    }
    stand_ins = (showing_ids - lineage.downstream(showing_ids)) | parent_ids
    between_ids = {asset_id for asset_id in reached_ids if lineage.downstream([asset_id]) & stand_ins}
    return {planted_id, *stand_ins, *between_ids}


def _find_miss(scores: Scores, older_ids: frozenset[str], right_causes: Collection[str]) -> str | None:
    """Return what is wrong with the incidents of a single fault, or None."""
    resulting_ids = scores.issue_ids - older_ids
    incidents = _incidents_holding(scores, resulting_ids)
    if len(incidents) != 1:
        return f"Its {len(resulting_ids)} issues form {len(incidents)} incidents."
    if left_out_ids := resulting_ids - _members(incidents[0]):
        return f"{len(left_out_ids)} of its issues are in no incident."
    if _members(incidents[0]) & older_ids:
        return "Its incident holds an older issue."
    if incidents[0]["cause"] not in right_causes:
        return "Its incident has the wrong cause."
    return None


def _members(incident: Mapping[str, Any]) -> set[str]:
    return {*incident["checks"], *incident["broken"]}


def _incidents_holding(scores: Scores, issue_ids: Collection[str]) -> list[dict[str, Any]]:
    return [incident for incident in scores.incidents if not _members(incident).isdisjoint(issue_ids)]


def _print_incidents(
    scores: Scores, ids_by_origin: Mapping[str, frozenset[str]], shown_ids: Collection[str]
) -> None:
    for incident in _incidents_holding(scores, shown_ids):
        print(f"  {incident['id']}, caused by {_short_name(incident['cause'] or 'nothing')}")
        for origin, origin_ids in ids_by_origin.items():
            labels = sorted(
                _describe_member(member_id, scores) for member_id in _members(incident) & origin_ids
            )
            if labels:
                print(f"    {len(labels)} {origin}: {'; '.join(labels[:LISTED_MEMBER_COUNT])}")


def _describe_case(case: Case) -> str:
    return f"{case.name}, under {case.commands}, {' AND '.join(map(str, case.faults))}"


def _describe_member(member_id: str, scores: Scores) -> str:
    if not (check := scores.checks.get(member_id)):
        return f"{_short_name(member_id)} not built"
    place = ".".join(filter(None, [_short_name(check["asset"] or ""), check["column"]]))
    return f"{place} {check['test'] or check['name']}{' (emptied)' if check['emptied'] else ''}".lstrip()


def _short_name(unique_id: str) -> str:
    return unique_id.split(".", 2)[-1]
