"""Claims on nulls, keys, grain and references, against the data."""

import re
from collections.abc import Sequence
from functools import partial

from dq.features.dictionary.claims import keys
from dq.features.dictionary.claims.nulls import presence
from dq.features.dictionary.claims.text import Said
from dq.features.dictionary.detectors.subject import AuditedEntry, AuditedTable, Claim, Found, Trial
from dq.features.dictionary.records import Finding
from dq.model import names
from dq.model.records import Asset, Outcome
from dq.model.words import count
from dq.scoring.graph import walk
from dq.warehouse.tables import Column, Relation


def _no_bad_rows(claim: Claim, fault: str, outcomes: Sequence[Outcome]) -> Finding | Claim:
    bad, rows = outcomes[0].failed_rows, outcomes[0].rows_scanned or 0
    return claim.finding("measured", "blocking", f"{bad:,} of {count(rows, 'row')} {fault}") if bad else claim


def nullability(subject: AuditedEntry) -> Found:
    if not subject.column:
        return
    claims = [each for each in presence(subject.entry) if each.is_required is not False]
    key = keys.uniqueness(subject.entry)
    if key and key.sort == "primary" and not any(each.is_required for each in claims):
        claim = subject.claim("nullability_mismatch", "never null, as a primary key", key.said)
        yield Trial(
            claim,
            [subject.ask("completeness", empty_is_missing=False)],
            partial(_no_bad_rows, claim, "are null"),
        )
    for each in claims:
        claim = subject.claim(
            "nullability_mismatch", "always has a value" if each.bans_blanks else "never null", each.said
        )
        question = subject.ask("completeness", empty_is_missing=each.bans_blanks)
        if each.is_required is None:
            yield claim._replace(text="nullability").undecided("dq does not know the word; write yes or no")
        elif each.is_conditional:
            yield Trial(claim, [question], partial(_under_condition, claim, "have no value"))
        else:
            yield Trial(
                claim,
                [question],
                partial(_no_bad_rows, claim, "are null or blank" if each.bans_blanks else "are null"),
            )


def _under_condition(claim: Claim, fault: str, outcomes: Sequence[Outcome]) -> Finding | Claim:
    """What holds for all rows holds for some."""
    bad = outcomes[0].failed_rows
    return claim.undecided(f"{count(bad, 'row')} {fault}, and dq cannot test the condition") if bad else claim


def _repeats(outcome: Outcome, key: Sequence[Column]) -> str:
    rows, name = outcome.rows_scanned or 0, ", ".join(each.name for each in key)
    return (
        f"{count(rows, 'row')} over {rows - (outcome.failed_rows or 0):,} "
        f"{name if len(key) == 1 else f'({name})'}"
    )


def _key_trial(claim: Claim, key: Sequence[Column]) -> Trial:
    def judge(outcomes: Sequence[Outcome]) -> Finding | Claim:
        return (
            claim.finding("measured", "blocking", _repeats(outcomes[0], key))
            if outcomes[0].failed_rows
            else claim
        )

    return Trial(claim, [claim.subject.ask("uniqueness", columns=[each.name for each in key])], judge)


def primary_keys(table: AuditedTable) -> list[tuple[AuditedEntry, Said, list[str]]]:
    """Columns that are each called the primary key make one key together."""
    parts = [
        (each, key.said)
        for each in table.subjects
        if each.entry.column and (key := keys.uniqueness(each.entry)) and key.sort == "primary"
    ]
    names = list(
        dict.fromkeys(each.column.name if each.column else each.entry.column or "" for each, _ in parts)
    )
    found = [(parts[0][0], parts[0][1], names)] if parts else []
    for each in table.about:
        text = each.entry.get("primary")
        stated = re.search(
            r"(?i)\bprimary key(?: is|:| =)\s*(\([\w`, ]+\)|`?\w+`?(?:(?:, | and | \+ )`?\w*_\w+`?)*)",
            each.entry.get("description") + " " + each.entry.get("notes"),
        )
        said = Said("primary", text) if text else Said("description", stated[0]) if stated else None
        listed = re.findall(
            r"\w+", re.sub(r"(?i)\band\b|(?<=\w) \(.*", "", text or (stated[1] if stated else ""))
        )
        if said and listed and {name.lower() for name in listed} != {name.lower() for name in names}:
            found.append((each, said, listed))
    return found


def primary_key(table: AuditedTable) -> Found:
    for subject, said, listed in primary_keys(table):
        key = [column for name in listed if (column := table.find(name))]
        if subject.entry.column is None and len(listed) == 1 and key:
            subject = AuditedEntry(table, subject.entry, key[0])
        claim = subject.claim("uniqueness_mismatch", f"the primary key is {', '.join(listed)}", said)
        yield (
            _key_trial(claim, key)
            if len(key) == len(listed)
            else claim.undecided("the table lacks a column of it")
        )


def uniqueness(subject: AuditedEntry) -> Found:
    table, column, found = subject.table, subject.column, keys.uniqueness(subject.entry)
    if not column or not found or found.sort in ("primary", "elsewhere", "repeats"):
        return
    claim = subject.claim("uniqueness_mismatch", "unique", found.said)
    if found.sort == "within" and not (found.subject and keys.is_about(found.subject, table.asset.name)):
        claim = claim._replace(text="unique among some rows")
        if group := keys.columns_for(" ".join(found.subject), table.asset.name, table.relation.columns):
            yield _key_trial(claim, list(dict.fromkeys([*group, column])))
        else:
            yield Trial(
                claim, [subject.ask("uniqueness")], partial(_under_condition, claim, "repeat a value")
            )
        return
    if found.sort != "identifies" or keys.is_about(found.subject, table.asset.name):
        yield _key_trial(claim, [column])
        return

    def judge(outcomes: Sequence[Outcome]) -> Finding | Claim | None:
        """It is the key of something that this table is not named for, and so may rightly repeat."""
        repeated, measured = outcomes[0].failed_rows or 0, _repeats(outcomes[0], [column])
        if not repeated:
            return claim
        if repeated * 20 <= (outcomes[0].rows_scanned or 0):
            return claim.finding("screen", "major", f"{measured}, so nearly a key of this table")
        is_first = column is table.relation.columns[0]
        return claim.undecided(f"{measured}; it may be the key of another table") if is_first else None

    if not any(each.is_firm for each in keys.references(subject.entry)):
        yield Trial(claim, [subject.ask("uniqueness")], judge)


def grain_columns(subject: AuditedEntry) -> tuple[Said, list[str], list[Column]] | None:
    """The columns are empty unless each phrase has its own."""
    if not (found := keys.grain(subject.entry)):
        return None
    table = subject.table
    parts = [keys.columns_for(each, table.asset.name, table.relation.columns) for each in found[1]]
    return *found, list(dict.fromkeys(column for each in parts for column in each)) if all(parts) else []


def grain(subject: AuditedEntry) -> Found:
    if found := grain_columns(subject):
        said, phrases, key = found
        claim = subject.claim("grain_mismatch", f"one row per {' and '.join(phrases)}", said)
        why = "dq cannot tell which columns that means; name them, as in `one row per order_id`"
        yield _key_trial(claim, key) if key else claim.undecided(why)


def parents(subject: AuditedEntry) -> list[tuple[Said, Asset | None, str | None]]:
    """A claim that names no table of the project stays only if no other does."""
    table = subject.table
    workspace, found = table.context.workspace, list(keys.references(subject.entry))
    upstream = walk({table.asset.id}, workspace.run.graph.parents, None) if found else set()

    def nearness(asset: Asset) -> tuple[bool, ...]:
        return workspace.documents.assets[asset.id].source == table.document.source, asset.id in upstream

    named: dict[str, tuple[Said, Asset | None, str | None]] = {}
    for each in found:
        for name, column in each.readings:
            if fitting := table.context.tables.fitting(name, loosely=each.is_firm):
                parent = fitting[0] if "." in name else max(fitting, key=nearness)
                if parent.id not in named or column:
                    named[parent.id] = each.said, parent, column
                break
    firm = [each.said for each in found if each.is_firm]
    return [(firm[0], None, None)] if firm and not named else list(named.values())


def reference(subject: AuditedEntry) -> Found:
    if not subject.column:
        return
    workspace, warehouse = subject.table.context[:2]
    for said, parent, name in parents(subject):
        claim = subject.claim(
            "reference_mismatch", f"refers to {parent.label if parent else 'another table'}", said
        )
        relation = parent and warehouse.relations([parent.id])[parent.id]
        if not parent or not isinstance(relation, Relation):
            yield claim.undecided(
                f"{parent.label} cannot be read" if parent else "it names no table of this project"
            )
            continue
        guesses = [f"{'_'.join(names.subject(parent.name))}_id", "id"]
        guesses.insert(2 if parent is subject.table.asset else 0, subject.column.name)
        field = next(filter(None, map(relation.find, [name] if name else guesses)), None)
        if field:
            question = subject.ask(
                "referential_integrity", to=workspace.documents.assets[parent.id].call, field=field.name
            )
            yield Trial(
                claim, [question], partial(_no_bad_rows, claim, f"have no {parent.label}.{field.name}")
            )
        elif name:
            yield claim.finding("measured", "blocking", f"{parent.label} has no column {name}")
        else:
            yield claim.undecided(f"dq cannot tell the key of {parent.label}; write TABLE.COLUMN")
