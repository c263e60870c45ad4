"""Detectors that compare what a data dictionary claims with the project's owners, time zones and metrics.

The dictionary is either a legacy file (a spreadsheet or document kept outside dbt) or the project's own YAML.
A detector yields a claim itself if it holds, and a finding if not. No query can settle which side of a
conflict is right, so a person must confirm each one.
"""

import re
from collections.abc import Iterable

from dq.features.dictionary.claims.owners import OwnerClaim, is_same_owner, owner_claims
from dq.features.dictionary.claims.text import Excerpt, whole_field
from dq.features.dictionary.claims.zones import ZoneClaim, read_zone, zone_claims
from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable, Detections
from dq.features.dictionary.detectors.contracts import tests_of_every_row
from dq.features.dictionary.reading.from_yaml import entry_from_meta
from dq.features.dictionary.records import Entry
from dq.model import names
from dq.model.documents import Metric
from dq.model.words import shorten
from dq.warehouse.tables import DATE_AND_TIME_KINDS, Column

# With these words, a sentence can name a metric without saying that the column is that metric, as in
# "not revenue" or "used to compute revenue".
_DISCLAIMER = re.compile(
    r"(?i)\b(not|isn't|never|unlike|before|see|use|used|input|basis|base|feeds?|towards?|contributes?"
    r"|part of|multipl\w+|times"
    r"|to (get|compute|calculate|derive)|(computed|calculated|derived) from (it|this)|from which)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s")
_SENTENCE_END_OR_SEMICOLON = re.compile(r"(?<=[.!?;])\s")
# A column with one of these words in its name, such as created_at, may hold a time whatever its type is.
_TIME_WORDS = "time at ts"
_TOTAL_PREFIX = re.compile(r"^(total|sum_of|sum)_(?=.)")


def _yaml_entry(audited: AuditedEntry) -> Entry:
    """Return what the project's YAML says about the same column or table as this entry."""
    document = audited.table.document
    if audited.column is None:
        owner = ", ".join(audited.table.asset.owners)
        return entry_from_meta("", None, document.meta, description=document.description, owner=owner)
    column = document.column(audited.column.name)
    return entry_from_meta("", column.name, column.meta, description=column.description)


def detect_owner_conflict(table: AuditedTable) -> Detections:
    """Report each entry whose owner is not the one that the YAML records."""
    uncompared_claims = []
    for audited in table.entries:
        names_missing_column = audited.entry.column and not audited.column
        if names_missing_column:
            continue
        stated, recorded = _owners_to_compare(audited)
        if not stated:
            continue
        claim = audited.claim("owner_conflict", f"owned by {stated.name}", stated.excerpt)
        if recorded:
            agrees = is_same_owner(stated.name, recorded.name)
            yield claim if agrees else claim.conflict(f"the YAML's owner is {recorded.name}")
        elif table.context.legacy_file:
            uncompared_claims.append(claim)
    if uncompared_claims:
        # They share one cause, so it is reported once, on the table.
        claim = uncompared_claims[0]._replace(audited=table.main_entry)
        yield claim.undecided("the YAML names no owner to compare with")


def _owners_to_compare(audited: AuditedEntry) -> tuple[OwnerClaim | None, OwnerClaim | None]:
    """Return the owner that the entry claims, and the one that the YAML records for its column or table."""
    table = audited.table
    stated = owner_claims(audited.entry)
    if not stated:
        return None, None
    if table.context.legacy_file:
        recorded = [*owner_claims(_yaml_entry(audited)), *owner_claims(_yaml_entry(table.main_entry))]
        recorded.sort(key=lambda owner: not owner.is_from_owner_field)
    else:
        # When the YAML itself is audited, its owner field is the record, and only its prose is a claim.
        all_owners = [*stated, *owner_claims(table.main_entry.entry)]
        recorded = [owner for owner in all_owners if owner.is_from_owner_field]
        stated = [owner for owner in stated if not owner.is_from_owner_field]
    return next(iter(stated), None), next(iter(recorded), None)


def detect_timezone_conflict(audited: AuditedEntry) -> Detections:
    """Report a column whose stated time zone differs from that in the YAML, a freshness test or its name."""
    column = audited.column
    timezone_field = whole_field(audited.entry, "timezone")
    if not column or not (
        column.kind in DATE_AND_TIME_KINDS
        or timezone_field.text
        or names.contains_any_phrase(column.name, _TIME_WORDS)
    ):
        return
    if timezone_field.text and not read_zone(timezone_field):
        claim = audited.claim("timezone_conflict", "a zone", timezone_field)
        yield claim.undecided("dq does not know this time zone; write one such as Europe/Paris")

    stated, recorded_zones = _zones_to_compare(audited, column)
    if not stated:
        return
    claim = audited.claim("timezone_conflict", f"in {stated.name}", stated.excerpt)
    other = next((zone for zone in recorded_zones if zone.offsets != stated.offsets), None)
    if other:
        # "Local time" may be any zone, but people do not mean UTC by it.
        if None in (stated.offsets, other.offsets) and "UTC" not in (stated.name, other.name):
            yield claim.undecided(f"the YAML says {other.name}, and dq cannot tell which zone is local")
        else:
            source = "its name" if other.excerpt.field == "name" else "the YAML"
            yield claim.conflict(f"{source} says {other.name}")
    elif recorded_zones:
        yield claim
    elif audited.table.context.legacy_file:
        yield claim.undecided("the YAML gives no zone to compare with")


def _zones_to_compare(audited: AuditedEntry, column: Column) -> tuple[ZoneClaim | None, list[ZoneClaim]]:
    """Return the zone that the dictionary claims for the column, and the zones that the project records."""
    table = audited.table
    stated = zone_claims(audited.entry)
    recorded = _zones_in_tests_and_name(table, column)
    # A timestamp inherits the zone of its table, unless it has one of its own.
    inherited = []
    if column.kind in ("timestamp", "timestamptz"):
        inherited = [zone for table_entry in table.table_entries for zone in zone_claims(table_entry.entry)]

    if table.context.legacy_file:
        recorded = [*zone_claims(_yaml_entry(audited)), *recorded]
        recorded = recorded or zone_claims(_yaml_entry(table.main_entry))
    elif in_prose := [zone for zone in stated if not zone.is_from_timezone_field]:
        # When the YAML itself is audited, its timezone field is a record to compare its prose with.
        in_field = [zone for zone in stated if zone.is_from_timezone_field]
        recorded = [*in_field, *recorded] or [zone for zone in inherited if zone.is_from_timezone_field]
        stated = in_prose
    return next(iter(stated or inherited), None), recorded


def _zones_in_tests_and_name(table: AuditedTable, column: Column) -> list[ZoneClaim]:
    """Return the zones in the column's freshness tests, and in the end of a name such as created_utc."""
    excerpts = [
        Excerpt("timezone", str(test.arguments.get("timezone", "")))
        for test in tests_of_every_row(table, column, "freshness")
    ]
    name_words = names.split_words(column.name)
    if len(name_words) > 1 and name_words[-1] in ("utc", "gmt", "cet", "pst", "jst"):
        excerpts.append(Excerpt("name", name_words[-1].upper()))
    return list(filter(None, map(read_zone, excerpts)))


def detect_registry_label_conflict(audited: AuditedEntry) -> Detections:
    """Report a column that is called by the name of a metric, when that metric scales or filters it.

    The "registry" in the finding's name is dbt's semantic layer, which defines the metrics.
    """
    if not audited.column:
        return
    column_key = (audited.table.asset.id, audited.column.name.lower())
    metrics = audited.table.context.metrics.get(column_key, ())
    description = audited.entry.get("description")[:2000]
    labels = [
        Excerpt("description", _SENTENCE_END.split(description)[0]),
        whole_field(audited.entry, "label"),
        Excerpt("column", audited.column.name),
    ]
    mentions = [(metric, label) for metric in metrics if (label := _first_label_naming(metric, labels))]
    if not mentions:
        return
    # "Gross revenue" names both gross_revenue and revenue. The longer name is the one that is meant.
    metric, label = max(mentions, key=lambda mention: len(mention[0].name))
    claim = audited.claim("registry_label_conflict", f"it is {metric.label}", label)
    uses_column_unchanged = metric.columns[column_key]
    if uses_column_unchanged or _has_disclaimer(description, (mentioned for mentioned, _ in mentions)):
        yield claim
    else:
        yield claim.conflict(f"the metric {metric.name} is {shorten(metric.formula, 160)}")


def _first_label_naming(metric: Metric, labels: list[Excerpt]) -> Excerpt | None:
    """Return the first label that contains the metric's name. A column's name must equal it."""
    # The prefix is dropped because "revenue" is what total_revenue adds up.
    metric_names = {_TOTAL_PREFIX.sub("", _snake_case(name)) for name in (metric.name, metric.label)}
    for label in labels:
        text = _snake_case(label.text)
        if label.field == "column":
            names_metric = text in metric_names
        else:
            names_metric = any(name and names.contains_any_phrase(text, name) for name in metric_names)
        if names_metric:
            return label
    return None


def _has_disclaimer(description: str, metrics: Iterable[Metric]) -> bool:
    """Return whether a sentence has both a disclaimer and the last word of a metric's name."""
    # The slice allows for a name that has no words.
    last_words = [
        "".join(names.split_words(name)[-1:]) for metric in metrics for name in (metric.name, metric.label)
    ]
    return any(
        _DISCLAIMER.search(sentence) and any(names.contains_any_phrase(sentence, word) for word in last_words)
        for sentence in _SENTENCE_END_OR_SEMICOLON.split(description)
    )


def _snake_case(text: str) -> str:
    return "_".join(names.split_words(text))
