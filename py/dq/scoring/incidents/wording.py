"""Names a group of faults, and says why they were grouped. Whatever is inferred is worded as a guess."""

import re
from collections import defaultdict
from collections.abc import Iterable

from dq.model import words
from dq.model.records import Build, Run
from dq.scoring.incidents.faults import Fault, FaultKind
from dq.scoring.incidents.grouping import FaultGroup
from dq.scoring.incidents.links import LinkReason
from dq.scoring.problems import label

MAX_PLACES_NAMED = 3

_TITLES: dict[FaultKind, str] = {
    "nulls": "missing values in {place}",
    "values": "bad values in {place}",
    "duplicates": "duplicates in {place}",
    "orphans": "orphans in {place}",
    "missing-rows": "missing rows in {place}",
    "row-count": "an unexpected row count in {place}",
    "stale": "stale data in {place}",
    "schema": "a changed schema in {place}",
}


def asset_label(run: Run, asset_id: str) -> str:
    """Return an asset's label. Another package's asset that has no check is not in the run."""
    return run.assets[asset_id].label if asset_id in run.assets else asset_id.split(".", 2)[-1]


def place_of(run: Run, fault: Fault) -> str:
    """Return the fault's table and columns, such as "orders.status", or "" if it has no asset."""
    if fault.asset is None:
        return ""
    columns = () if fault.kind == "stale" else (fault.check and fault.check.columns) or fault.columns
    return asset_label(run, fault.asset) + ("." + ",".join(columns) if columns and fault.columns else "")


def title_of(run: Run, fault: Fault) -> str:
    member, place = fault.member, place_of(run, fault)
    if isinstance(member, Build):
        noun = {"unit_test": "unit test ", "operation": "hook "}.get(member.kind, "")
        return f"{noun}{member.label} {'was skipped' if fault.kind == 'skipped' else member.outcome.reason}"
    if member is None:
        return "probably " + _TITLES[fault.kind].format(place=place)
    if member.emptied and place:
        return f"nothing left to judge in {place}"
    if fault.kind == "duplicates" and not fault.columns:
        return f"too many rows in {place}"
    if fault.kind == "other" or not place:
        return f"{label(member)} does not hold" + (f" on {place}" if place else "")
    return _TITLES[fault.kind].format(place=place)


def name_of(run: Run, fault: Fault, *, with_check: bool = False) -> str:
    """Return the id for an incident with this root. It has no character that a shell would need quoted."""
    member = fault.member
    place = member.label if isinstance(member, Build) else place_of(run, fault)
    parts = [place, fault.kind if fault.kind != "other" else ""]
    if fault.check and (with_check or fault.kind == "other"):
        parts.append(label(fault.check).removeprefix("dq."))
    if not place:
        parts = ["project", *parts]
    return "/".join(re.sub(r"[^\w.,-]+", "_", words.shorten(part, 80)) for part in parts if part)


def explain(run: Run, group: FaultGroup) -> str:
    """Return whole sentences that say why the group's faults belong together."""
    faults_by_reason: dict[LinkReason, list[Fault]] = defaultdict(list)
    for fault, link in group.effects.items():
        faults_by_reason[link.reason].append(fault)
    sentences = [
        _sentence(run, group.root, reason, faults, [group.effects[fault].cause for fault in faults])
        for reason, faults in faults_by_reason.items()
    ]
    if group.effects and group.root.kind == "orphans" and group.root.check and group.root.check.parent:
        sentences.append(f"It may also be that {group.root.check.parent} has lost rows.")
    return " ".join(sentences)


def _sentence(run: Run, root: Fault, reason: LinkReason, faults: list[Fault], causes: list[Fault]) -> str:
    origins = _enumerate(place_of(run, cause) for cause in causes)
    places = _enumerate(place_of(run, fault) or title_of(run, fault) for fault in faults)
    if reason == "flow":
        return f"The same fault shows downstream, in {places}, and has probably flowed there."
    if reason == "effect":
        return f"It would also explain {_enumerate(_effect_words(run, fault) for fault in faults)}."
    if reason == "same table":
        verb = "sees" if len(faults) == 1 else "see"
        return f"{words.count(len(faults), 'more check')} on {places} probably {verb} the same fault."
    if reason == "skip":
        return f"dbt skipped {places} {'in the same run' if root.kind == 'skipped' else 'after the failure'}."
    if reason == "parent":
        return (
            f"Orphans appeared together in {places}, which suggests that {origins} has lost rows or changed "
            "its keys. No check of its own shows that."
        )
    if faults[0].kind == "broken":
        return f"{places} broke together though their code is unchanged. What they read has probably changed."
    return (
        f"The same fault appeared together in {places}. They all depend on {origins}, which no check "
        "clears, so it probably began there or further upstream."
    )


def _effect_words(run: Run, fault: Fault) -> str:
    if fault.kind in _TITLES:
        return "the " + _TITLES[fault.kind].removeprefix("an ").removeprefix("a ").format(
            place=place_of(run, fault)
        )
    return f"why {title_of(run, fault)}"


def _enumerate(names: Iterable[str]) -> str:
    """Return words such as "a, b, c and 2 more"."""
    distinct_names = list(dict.fromkeys(names))
    if len(distinct_names) > MAX_PLACES_NAMED + 1:
        distinct_names[MAX_PLACES_NAMED:] = [f"{len(distinct_names) - MAX_PLACES_NAMED:,} more"]
    *first_names, last_name = distinct_names
    return f"{', '.join(first_names)} and {last_name}" if first_names else last_name
