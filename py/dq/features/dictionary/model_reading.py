"""Has a language model read the sentences that an audit left untested.

The model may misread, so its reading proves nothing. Rows that contradict it give a finding for a person to
confirm. If none does, the sentence stays untested. The reliable columns stay as the audit found them.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from dq.features.dictionary.audit import Audit, report_order
from dq.features.dictionary.detectors.audited import AuditedTable
from dq.features.dictionary.records import Finding, Kind, Untested
from dq.features.language_model.translator import Translation, requests_to_send, translate
from dq.features.profile.records import TableProfile
from dq.features.rules.trial import Trial
from dq.model.words import count, shorten
from dq.project.writer.spelling import flow

# If at least this share of the rows contradicts a reading, the words probably mean something else.
_SHARE_THAT_REFUTES_READING = 0.25
# The keys are checks and built-in templates. Any other gives a formula_mismatch.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("completeness", "not_null"), "nullability_mismatch"),
    **dict.fromkeys(("uniqueness", "primary_key"), "uniqueness_mismatch"),
    **dict.fromkeys(("range", "value_range", "row_count", "freshness"), "range_mismatch"),
    **dict.fromkeys(("format", "regex", "length", "capitalization"), "format_mismatch"),
    **dict.fromkeys(("data_class", "email", "uk_postcode"), "format_mismatch"),
    **dict.fromkeys(("referential_integrity", "comparison"), "reference_mismatch"),
    "possible_values": "value_set_mismatch",
}


class _UntestedOfTable(NamedTuple):
    table: AuditedTable
    items: list[Untested]

    @property
    def sentences(self) -> list[str]:
        return [
            f"About the column {item.column}: {item.text}" if item.column else item.text
            for item in self.items
        ]

    @property
    def profile(self) -> TableProfile:
        """The table's profile, in which the columns that only a legacy file calls personal are marked too."""
        columns = [
            replace(column, personal=column.name in self.table.personal_columns)
            for column in self.table.profile.columns
        ]
        return replace(self.table.profile, columns=columns)


def requests_for(audit: Audit) -> list[dict[str, Any]]:
    """Return the requests that `read_with_model` would begin with."""
    requests = []
    for untested in _untested_sentences(audit):
        asset, context = untested.table.asset, untested.table.context
        requests += requests_to_send(
            untested.sentences, asset, context.workspace, context.warehouse, untested.profile
        )
    return requests


def read_with_model(audit: Audit) -> tuple[Audit, str | None]:
    """Return the audit with the model's readings, and the endpoint's fault if that cut the reading short."""
    translations: dict[Untested, Translation] = {}
    for untested in _untested_sentences(audit):
        asset, context = untested.table.asset, untested.table.context
        answers = translate(untested.sentences, asset, context.workspace, context.warehouse, untested.profile)
        translations |= {
            item: answer
            for item, answer in zip(untested.items, answers, strict=True)
            if not answer.has_endpoint_failed
        }
        if answers[-1].has_endpoint_failed:
            return _with_translations(audit, translations), answers[-1].reason
    return _with_translations(audit, translations), None


def _untested_sentences(audit: Audit) -> Iterator[_UntestedOfTable]:
    """Leave out what is no sentence, and a sentence that was cut short, as one about a personal column is."""
    field_claims = {
        (finding.asset, finding.place, finding.claimed)
        for finding in audit.findings
        if finding.proof == "undecided" and finding.claimed != finding.sentence
    }
    for table in audit.tables:
        items = [
            item
            for item in audit.untested
            if item.asset == table.asset.id
            and (item.asset, item.place, item.text) not in field_claims
            and not item.text.endswith("...")
        ]
        if items:
            yield _UntestedOfTable(table, items)


def _with_translations(audit: Audit, translations: Mapping[Untested, Translation]) -> Audit:
    new_findings, untested = [], []
    for item in audit.untested:
        translation = translations.get(item)
        if translation is None:
            untested.append(item)
        elif broken := next(filter(_is_believably_broken, translation.trials), None):
            new_findings.append(_finding(item, broken))
        else:
            outcome = translation.reason or "; ".join(map(_describe, translation.trials))
            untested.append(replace(item, reason=f"{item.reason}; {outcome}"))
    settled = {(finding.asset, finding.column, finding.place, finding.sentence) for finding in new_findings}
    kept_findings = [
        finding
        for finding in audit.findings
        if finding.proof != "undecided"
        or (finding.asset, finding.column, finding.place, finding.sentence) not in settled
    ]
    summary = replace(
        audit.summary,
        claims_tested=audit.summary.claims_tested + len(new_findings),
        claims_untested=len(untested),
        claims_undecided=sum(finding.proof == "undecided" for finding in kept_findings),
    )
    findings = sorted(kept_findings + new_findings, key=report_order)
    return audit._replace(findings=findings, untested=untested, summary=summary)


def _is_believably_broken(trial: Trial) -> bool:
    if trial.holds is not False:
        return False
    return not trial.failed_rows or trial.failed_rows < _SHARE_THAT_REFUTES_READING * (
        trial.rows_scanned or 0
    )


def _finding(item: Untested, trial: Trial) -> Finding:
    name = trial.rule["check"]["type"] if "check" in trial.rule else trial.rule["template"]
    return Finding(
        kind=_KINDS.get(name.partition("@")[0], "formula_mismatch"),
        asset=item.asset,
        column=item.column,
        proof="screen",
        level="major",
        claimed=item.text,
        measured=_describe(trial),
        place=item.place,
        sentence=item.text,
    )


def _describe(trial: Trial) -> str:
    keys = ("template", "binding", "check", "thresholds")
    reading = shorten(flow({key: trial.rule[key] for key in keys if key in trial.rule}), 400)
    rows = count(trial.rows_scanned or 0, "row")
    if trial.holds is None:
        outcome = f"which cannot be judged: {trial.reason}"
    elif trial.holds:
        outcome = f"which holds on {rows}"
    else:
        outcome = f"which {trial.failed_rows:,} of {rows} break" if trial.failed_rows else "which fails"
    return f"the model read it as {reading}, {outcome}"
