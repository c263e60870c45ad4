"""Claims against the other documents: the contract, the tests, the YAML and the semantic layer.

No query settles which side is right, so each finding is a screen.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from dq.features.dictionary.claims import keys
from dq.features.dictionary.claims.nulls import presence
from dq.features.dictionary.claims.owners import is_same_owner, owners
from dq.features.dictionary.claims.text import Said
from dq.features.dictionary.claims.types import difference, read_type
from dq.features.dictionary.claims.values import listed_values
from dq.features.dictionary.claims.zones import Zone, zone_in, zones
from dq.features.dictionary.detectors.keys import grain_columns, parents, primary_keys
from dq.features.dictionary.detectors.subject import AuditedEntry, AuditedTable, Claim, Found
from dq.features.dictionary.detectors.values import as_stored, fitting_ranges, shown
from dq.features.dictionary.reading.from_yaml import entry_of
from dq.features.dictionary.records import Entry, Finding
from dq.model import names
from dq.model.catalogue import equivalent_check
from dq.model.documents import DeclaredTest
from dq.model.words import shorten
from dq.warehouse.tables import MOMENTS

_DISCLAIMS = re.compile(
    r"(?i)\b(not|isn't|never|unlike|before|see|use|used|input|basis|base|feeds?|towards?|contributes?"
    r"|part of|multipl\w+|times"
    r"|to (get|compute|calculate|derive)|(computed|calculated|derived) from (it|this)|from which)\b"
)


def _verdict(claim: Claim, agrees: bool, other: str) -> Finding | Claim:
    return claim if agrees else claim.finding("screen", "major", other)


def _in_yaml(subject: AuditedEntry) -> Entry:
    document = subject.table.document
    if subject.column is None:
        return entry_of(
            "",
            None,
            document.meta,
            description=document.description,
            owner=", ".join(subject.table.asset.owners),
        )
    column = document.column(subject.column.name)
    return entry_of("", column.name, column.meta, description=column.description)


def _tests(subject: AuditedEntry, check: str) -> Iterator[DeclaredTest]:
    """One with a filter, or with room for bad rows, does not speak of every row."""
    for test in subject.table.tests_by_column.get(
        (subject.column.name if subject.column else "").lower(), ()
    ):
        limits = [str(test.arguments.get(each, "")).rstrip("%") for each in ("warning", "failure")]
        is_strict = "0" in limits or (limits == ["", ""] and test.test != "dq.completeness")
        is_plain = (
            not test.where
            and "row_condition" not in test.arguments
            and not re.search("proportion|to_be_null|_min_|empty", test.test)
        )
        if (
            test.enabled
            and equivalent_check(test.test) == check
            and is_plain
            and (is_strict or check not in ("completeness", "uniqueness"))
        ):
            yield test


def _promises(subject: AuditedEntry, check: str, *constraints: str) -> list[str]:
    column = (subject.column.name if subject.column else "").lower()
    declared = [
        f"the contract has a {each.type} constraint"
        for each in subject.table.document.constraints
        if each.type in constraints
        and column in map(str.lower, each.columns)
        and (check == "completeness" or len(each.columns) == 1)
    ]
    return [*declared, *(f"its test {each.test} forbids it" for each in _tests(subject, check))]


def contract(subject: AuditedEntry) -> Found:
    column, entry = subject.column, subject.entry
    if not column:
        return
    claim = subject.claim
    written, declared = entry.get("type"), subject.table.document.column(column.name).data_type
    if subject.table.context.file and declared and read_type(written).family and read_type(declared).family:
        source = "the contract" if subject.table.document.has_contract else "the YAML"
        agrees = not difference(read_type(written), read_type(declared))
        yield _verdict(
            claim("contract_conflict", written, Said("type", written)), agrees, f"{source} says {declared}"
        )
    for each in presence(entry):
        for promise in (
            _promises(subject, "completeness", "not_null", "primary_key")[:1]
            if each.is_required is False
            else ()
        ):
            yield _verdict(claim("contract_conflict", "may be null", each.said), False, promise)
    if (key := keys.uniqueness(entry)) and key.sort == "repeats":
        for promise in _promises(subject, "uniqueness", "unique", "primary_key")[:1]:
            yield _verdict(claim("contract_conflict", "may repeat", key.said), False, promise)

    workspace = subject.table.context.workspace
    tested = {each.parent for each in _tests(subject, "referential_integrity")}
    tested |= {
        each.parent
        for each in subject.table.document.constraints
        if [*map(str.lower, each.columns)] == [column.name.lower()]
    }
    labels = sorted(workspace.label(each) for each in tested if each)
    for said, parent, _ in parents(subject) if labels else ():
        if parent:
            # raw.customers and dim_customers hold the same keys.
            agrees = (
                names.subject(parent.name) in [names.subject(each.rpartition(".")[2]) for each in labels]
                or parent.id in tested
            )
            yield _verdict(
                claim("contract_conflict", f"refers to {parent.label}", said),
                agrees,
                f"the YAML says {labels[0]}",
            )


def tested_values(subject: AuditedEntry) -> Found:
    for test in _tests(subject, "possible_values"):
        given = test.arguments.get("values") or test.arguments.get("value_set")
        if not subject.column or not isinstance(given, list) or "{{" in str(given):
            continue
        allowed = as_stored(subject.column, [str(each) for each in given if each is not None])
        for listed in listed_values(subject.entry):
            values = as_stored(subject.column, listed.values)
            if values and (
                listed.is_firm or {each.lower() for each in values} & {each.lower() for each in allowed}
            ):
                agrees = (
                    set(values) <= set(allowed)
                    if listed.is_open and listed.is_firm
                    else listed.is_open or set(values) == set(allowed)
                )
                claim = subject.claim("contract_conflict", f"one of {shown(subject, values)}", listed.said)
                yield _verdict(claim, agrees, f"its test {test.test} allows {shown(subject, allowed)}")


def tested_range(subject: AuditedEntry) -> Found:
    for test in _tests(subject, "range"):
        given = {
            end: str(test.arguments.get(end, test.arguments.get(f"{end}_value"))) for end in ("min", "max")
        }
        limits = {end: Decimal(text) for end, text in given.items() if re.fullmatch(r"-?\d+(\.\d+)?", text)}
        for each in fitting_ranges(subject) if subject.column and subject.column.kind not in MOMENTS else ():
            # "> 0" and a minimum of 1 may well mean the same.
            shared = [end for end, bound in each.bounds.items() if end in limits and bound.is_allowed]
            if shared and each.is_firm and not each.is_conditional:
                agrees = all(Decimal(each.bounds[end].value) == limits[end] for end in shared)
                other = f"its test {test.test} has " + ", ".join(f"{end} {limits[end]}" for end in shared)
                yield _verdict(subject.claim("contract_conflict", str(each), each.said), agrees, other)


def contract_key(table: AuditedTable) -> Found:
    declared = [
        each.lower()
        for key in table.document.constraints
        if key.type == "primary_key"
        for each in key.columns
    ]
    other = f"the contract's primary key is {', '.join(declared)}"
    for subject, said, listed in primary_keys(table) if declared else ():
        claim = subject.claim("contract_conflict", f"the primary key is {', '.join(listed)}", said)
        yield _verdict(claim, {each.lower() for each in listed} == set(declared), other)
    for subject in table.about if declared else ():
        found = grain_columns(subject)
        # Another key can be right too, but not a part of this one.
        if found and found[2] and {each.name.lower() for each in found[2]} < set(declared):
            yield _verdict(
                subject.claim("contract_conflict", f"one row per {' and '.join(found[1])}", found[0]),
                False,
                other,
            )


def owner(table: AuditedTable) -> Found:
    uncompared = []
    for subject in table.subjects:
        stated = owners(subject.entry) if subject.column or not subject.entry.column else []
        if table.context.file:
            others = [*owners(_in_yaml(subject)), *owners(_in_yaml(table.whole))] if stated else []
            others.sort(key=lambda each: each[0].field != "owner")
        else:
            # In YAML the field is the record, and the prose a claim.
            others = (
                [each for each in (*stated, *owners(table.whole.entry)) if each[0].field == "owner"]
                if stated
                else []
            )
            stated = [each for each in stated if each[0].field != "owner"]
        for said, name in stated[:1]:
            claim = subject.claim("owner_conflict", f"owned by {name}", said)
            if others:
                yield _verdict(
                    claim, is_same_owner(name, others[0][1]), f"the YAML's owner is {others[0][1]}"
                )
            elif table.context.file:
                uncompared.append(claim)
    for claim in uncompared[:1]:
        yield claim._replace(subject=table.whole).undecided("the YAML names no owner to compare with")


def _other_zones(subject: AuditedEntry) -> list[Zone]:
    assert subject.column
    in_tests = (str(each.arguments.get("timezone", "")) for each in _tests(subject, "freshness"))
    found = [
        *(zones(_in_yaml(subject)) if subject.table.context.file else ()),
        *(zone_in(Said("timezone", each)) for each in in_tests),
    ]
    found.append(
        zone_in(Said("name", names.words(subject.column.name)[-1].upper()))
        if len(names.words(subject.column.name)) > 1
        and names.says(subject.column.name, "(utc|gmt|cet|pst|jst)$")
        else None
    )
    return [*filter(None, found)] or (
        zones(_in_yaml(subject.table.whole)) if subject.table.context.file else []
    )


def timezone(subject: AuditedEntry) -> Found:
    column, table = subject.column, subject.table
    if not column or not (
        column.kind in MOMENTS or subject.entry.get("timezone") or names.says(column.name, "time at ts")
    ):
        return
    own, written = zones(subject.entry), Said("timezone", subject.entry.get("timezone"))
    if written.text and not zone_in(written):
        yield subject.claim("timezone_conflict", "a zone", written).undecided(
            "dq does not know it; write one such as Europe/Paris"
        )
    inherited = (
        [zone for each in table.about for zone in zones(each.entry)] if column.kind in MOMENTS[1:] else []
    )
    others = _other_zones(subject)
    if not table.context.file:
        # The field is the record here too. A column's own field overrules its table.
        fields = [each for each in own if each.said.field == "timezone"]
        others = [*fields, *others] if own[len(fields) :] else others
        others = others or (
            [each for each in inherited if each.said.field == "timezone"] if own and not fields else []
        )
        own = own[len(fields) :] or fields
    for zone in (own or inherited)[:1]:
        claim = subject.claim("timezone_conflict", f"in {zone.name}", zone.said)
        other = next((each for each in others if each.offsets != zone.offsets), None)
        if other and None in (zone.offsets, other.offsets) and "UTC" not in (zone.name, other.name):
            yield claim.undecided(f"the YAML says {other.name}, and dq cannot tell which zone is local")
        elif others:
            yield _verdict(
                claim,
                not other,
                f"{'its name' if other and other.said.field == 'name' else 'the YAML'} says "
                f"{other and other.name}",
            )
        elif table.context.file:
            yield claim.undecided("the YAML gives no zone to compare with")


def registry_label(subject: AuditedEntry) -> Found:
    if not subject.column:
        return
    entry, key = subject.entry, (subject.table.asset.id, subject.column.name.lower())
    description = entry.get("description")[:2000]
    first = re.split(r"(?<=[.!?])\s", description)[0]
    labelled = []
    for metric in subject.table.context.metrics.get(key, ()):
        # "Revenue" is what total_revenue adds up.
        phrases = {
            re.sub(r"^(total|sum_of|sum)_(?=.)", "", "_".join(names.words(each)))
            for each in (metric.name, metric.label)
        }
        for said in (
            Said("description", first),
            Said("label", entry.get("label")),
            Said("column", subject.column.name),
        ):
            text = "_".join(names.words(said.text))
            if any(
                text == each if said.field == "column" else each and names.says(text, each)
                for each in phrases
            ):
                labelled.append((metric, said))
                break
    disclaimed = any(
        _DISCLAIMS.search(sentence)
        and any(
            names.says(sentence, "_".join(names.words(each)[-1:]))
            for metric, _ in labelled
            for each in (metric.name, metric.label)
        )
        for sentence in re.split(r"(?<=[.!?;])\s", description)
    )
    # If it is also the name of a metric that takes the column as it is, the longer name is the one meant.
    for metric, said in sorted(labelled, key=lambda each: -len(each[0].name))[:1]:
        claim = subject.claim("registry_label_conflict", f"it is {metric.label}", said)
        yield _verdict(
            claim,
            metric.columns[key] or disclaimed,
            f"the metric {metric.name} is {shorten(metric.formula, 160)}",
        )
