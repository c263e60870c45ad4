"""Writes the scorecard as GitHub Actions annotations.

The worst come first and the waived last, because GitHub shows only ten errors, ten warnings and ten notices
for each step.
"""

import os
from pathlib import Path

from dq.model import words
from dq.model.records import UNDECIDED, Check
from dq.output.incident_phrases import describe_with_waiver
from dq.output.phrases import result_words
from dq.project.yaml_lines import LineFinder
from dq.scoring.gate.verdict import summary_phrases, unfixed_notices
from dq.scoring.problems import full_label
from dq.scoring.scorecard import Scorecard

# "emptied" means that a check had rows to judge in an earlier run, and has none now.
_LEVEL_BY_STATUS = {"failed": "error", "emptied": "error", "error": "error", "warning": "warning"}


def _percent_encode(text: object, characters: str) -> str:
    codes = {ord(character): f"%{ord(character):02X}" for character in characters}
    return words.printable(str(text)).translate(codes)


def _annotation(level: str, message: str, **properties: object) -> str:
    """Return the workflow command that makes an annotation. Empty properties are left out."""
    assignments = (f"{name}={_percent_encode(value, '%:,')}" for name, value in properties.items() if value)
    return f"::{level} {','.join(assignments)}::{_percent_encode(message, '%')}\n"


def _path_in_repository(project: Path) -> Path:
    """Return the project's folder relative to the repository's root, which is where GitHub's paths start."""
    project = project.resolve()
    roots = [folder for folder in (project, *project.parents) if (folder / ".git").exists()]
    roots += [Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), project]
    return next(project.relative_to(root) for root in roots if project.is_relative_to(root))


def _undecided_checks(card: Scorecard) -> list[Check]:
    """Return the checks that dbt tried to run, but that neither passed, warned nor failed.

    An emptied check is left out, because `card.issues` already has it. A check that dbt did not select is
    left out too: the summary counts it, and there is nothing to point at in its YAML.
    """
    return [
        check
        for result in UNDECIDED
        for check in card.checks
        if check.outcome.result == result and check.outcome.measured_at and not check.emptied
    ]


def to_github(card: Scorecard, project: Path) -> str:
    sentences = [", ".join(summary_phrases(card)), *(notice.removesuffix(".") for notice in card.notices)]
    annotations = [_annotation("notice", ". ".join(sentences), title="Data quality")]
    annotations += [
        _annotation("error", describe_with_waiver(card, build), title="dbt") for build in card.broken
    ]
    annotations += [_annotation("error", alert, title="dbt") for alert in card.run.out_of_date_alerts]
    annotations += [_annotation("warning", notice, title="Not fixed") for notice in unfixed_notices(card)]

    line_finder = LineFinder(project)
    folder = _path_in_repository(project)
    checks = [*(issue.check for issue in card.issues), *_undecided_checks(card)]
    for check in sorted(checks, key=lambda check: check.id in card.waivers.holding):
        result = result_words(check.status).upper()
        title = f"{result} {check.severity}: {full_label(card.run.definition_of(check))}"
        # Only the root project's files are in the repository.
        location = {}
        if check.package == card.run.project and check.file:
            asset = card.run.assets[check.asset] if check.asset else None
            location = {"file": (folder / check.file).as_posix(), "line": line_finder.line_of(check, asset)}
        # An inconclusive check may hide a failure, so it is an error here, as for `dq gate`.
        level = "error" if check.outcome.inconclusive else _LEVEL_BY_STATUS.get(check.status, "notice")
        annotations.append(_annotation(level, describe_with_waiver(card, check), **location, title=title))
    return "".join(annotations)
