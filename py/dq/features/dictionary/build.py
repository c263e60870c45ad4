"""The generated dictionary: what can be measured is, and people's judgement comes from the YAML."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import combinations, islice
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from dq.features.dictionary.audit import Audit
from dq.features.dictionary.detectors.keys import grain_columns, primary_keys
from dq.features.dictionary.detectors.subject import AuditedEntry, AuditedTable
from dq.features.dictionary.records import JUDGEMENTS, Entry
from dq.features.dictionary.render import finding_json
from dq.features.profile.disclosure import NOT_ASKED
from dq.features.profile.records import ColumnProfile
from dq.model import names
from dq.model.records import Check, Run
from dq.project.writer.spelling import dbt_arguments
from dq.scoring import problems
from dq.warehouse.tables import MOMENTS, NUMBERS, Question, Warehouse

MOST_VALUES = 20
MOST_PAIRS = 10

_PAGE, _REPORT = Path(__file__).parent / "page", Path(__file__).parents[1] / "report/page"


def _keys(warehouse: Warehouse, tables: Sequence[AuditedTable]) -> dict[str, list[tuple[str, ...]]]:
    """The columns whose values no two rows share. Pairs are tried only where no single column is a key."""
    found: dict[str, list[tuple[str, ...]]] = defaultdict(list)

    def try_out(candidates: Sequence[tuple[AuditedTable, tuple[str, ...]]]) -> None:
        questions = [
            Question(table.relation, "uniqueness", dbt_arguments({"columns": list(key)}))
            for table, key in candidates
        ]
        for (table, key), outcome in zip(
            candidates, warehouse.ask("Looking for keys", questions), strict=True
        ):
            if outcome.result == "passed" and outcome.rows_scanned == table.profile.rows:
                found[table.asset.id].append(key)

    def is_likely(column: ColumnProfile) -> bool:
        return (
            names.is_identifier(column.name)
            or column.kind == "date"
            or names.says(column.name, "code sku number line no")
        )

    singles, pairs = [], []
    for table in (each for each in tables if (each.profile.rows or 0) > 1):
        full = [
            each
            for each in table.profile.columns
            if not each.nulls and each.distinct and each.kind not in ("real", "double")
        ]
        unique = [
            each
            for each in full
            if each.distinct == each.values and (is_likely(each) or each.kind in ("text", "parsed"))
        ]
        singles += [(table, (each.name,)) for each in unique]
        stated = [
            [each.name for each in grain[2]] for subject in table.about if (grain := grain_columns(subject))
        ]
        stated += [
            [each.name for name in listed if (each := table.find(name))]
            for _, _, listed in primary_keys(table)
        ]
        stated += [
            [each.name for name in key.columns if (each := table.find(name))]
            for key in table.document.constraints
            if key.type == "primary_key"
        ]
        guessed = combinations([each.name for each in full if is_likely(each) or each.kind in MOMENTS], 2)
        pairs += [
            (table, key)
            for key in dict.fromkeys([*map(tuple, stated), *islice(guessed, MOST_PAIRS)])
            if len(key) > 1
        ]
    try_out(singles)
    try_out([(table, key) for table, key in pairs if not found[table.asset.id]])
    return found


def _value_sets(warehouse: Warehouse, subjects: Sequence[AuditedEntry]) -> dict[tuple[str, str], list[str]]:
    """Where the profile saw a sample, the set is held against every row."""
    found, sampled = {}, []
    for subject in subjects:
        column = subject.profile
        if (
            column
            and not subject.is_withheld
            and column.lists_all
            and 0 < len(column.frequent) <= min(MOST_VALUES, column.values // 2)
            and column.kind not in MOMENTS
        ):
            key = subject.table.asset.id, column.name
            found[key] = sorted(
                (each.value for each in column.frequent), key=float if column.kind in NUMBERS else None
            )
            sampled += (
                [(key, subject.ask("possible_values", values=found[key]))]
                if subject.table.profile.sample_rows
                else []
            )
    for (key, _), outcome in zip(
        sampled, warehouse.ask("Checking values", [each for _, each in sampled]), strict=True
    ):
        if outcome.result != "passed":
            del found[key]
    return found


def _check(check: Check) -> dict[str, Any]:
    """Without its id, in which dbt spells out a list of values."""
    described = {
        "name": problems.label(check),
        "dimension": check.dimension,
        "result": check.outcome.result,
    }
    return described | {"finding": problems.finding(check), "measured_at": check.outcome.measured_at}


def describe(audit: Audit, warehouse: Warehouse, run: Run) -> dict[str, Any]:
    """docs/dictionary.md describes it. `run` has the latest results."""
    subjects = {}
    for table in audit.tables:
        own = {each.column.name: each for each in table.subjects if each.column}
        subjects[table.asset.id] = [
            own.get(each.name) or AuditedEntry(table, Entry("", each.name), each)
            for each in table.relation.columns
        ]
    keys = _keys(warehouse, audit.tables)
    value_sets = _value_sets(warehouse, [each for listed in subjects.values() for each in listed])
    findings, checks = defaultdict(list), defaultdict(list)
    for finding in audit.findings:
        findings[finding.asset, None if finding.kind == "ghost_column" else finding.column].append(
            finding_json(finding)
        )
    for check in run.checks:
        for name in check.columns or [""]:
            checks[check.asset, name.lower()].append(_check(check))

    def judged(entry: Entry) -> dict[str, str | None]:
        return {"definition": entry.get("description") or None} | {
            each: entry.get(each) or None for each in JUDGEMENTS
        }

    def column(subject: AuditedEntry) -> dict[str, Any]:
        table, profile = subject.table, subject.profile
        assert profile
        key, is_shown = (table.asset.id, profile.name), not subject.is_withheld
        return {"name": profile.name, "type": profile.type, **judged(subject.entry)} | {
            "owner": subject.entry.get("owner") or table.whole.entry.get("owner") or None,
            "nulls": profile.nulls,
            "blanks": profile.blanks,
            "distinct": profile.distinct,
            "is_key": (profile.name,) in keys[table.asset.id],
            "min": profile.min if is_shown else None,
            "max": profile.max if is_shown else None,
            "values": value_sets.get(key),
            "withheld": profile.withheld if is_shown or profile.personal else "marked as personal",
            "personal": not is_shown,
            "metrics": [
                {"name": each.name, "file": each.file}
                for each in table.context.metrics.get((key[0], key[1].lower()), ())
            ],
            "checks": checks[key[0], key[1].lower()],
            "findings": findings[key],
            "reliable": key in audit.reliable,
        }

    tables = [
        {
            "asset": each.asset.id,
            "label": each.asset.label,
            "kind": each.asset.kind,
            **judged(each.whole.entry),
        }
        | {"rows": each.profile.rows, "sample_rows": each.profile.sample_rows, "keys": keys[each.asset.id]}
        | {"contract": each.whole.entry.place if each.document.has_contract else None}
        | {"checks": checks[each.asset.id, ""], "findings": findings[each.asset.id, None]}
        | {"columns": list(map(column, subjects[each.asset.id]))}
        for each in audit.tables
    ]
    notices = list(run.notices)
    if any(profile.withheld == NOT_ASKED for table in audit.tables for profile in table.profile.columns):
        notices.append("Values are shown only where they are declared, or their column is marked as public.")
    head = {"format": 1, "dictionary": run.project, "measured_at": datetime.now(UTC).replace(microsecond=0)}
    return head | {"summary": audit.summary, "notices": notices, "unread": audit.unread, "tables": tables}


def to_html(described: dict[str, Any]) -> str:
    def read(*paths: Path) -> Markup:
        return Markup("\n".join(each.read_text(encoding="utf-8") for each in paths))

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    return environment.from_string(str(read(_PAGE / "page.html"))).render(
        described, style=read(_REPORT / "base.css", _PAGE / "page.css"), script=read(_PAGE / "page.js")
    )
