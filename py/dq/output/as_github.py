"""The scorecard as GitHub Actions annotations, worst first, as a step shows only ten of each level."""

import os
from pathlib import Path

from dq.model import words
from dq.project.yaml_lines import LineFinder
from dq.scoring.builds import build_problem
from dq.scoring.gate.verdict import tally_words, unfixed_notices
from dq.scoring.problems import finding, full_label
from dq.scoring.scorecard import Scorecard

_LEVELS = {"failed": "error", "emptied": "error", "error": "error", "warning": "warning"}


def _command(level: str, message: str, **properties: object) -> str:
    def escaped(text: object, marks: str) -> str:
        return words.printable(str(text)).translate({ord(mark): f"%{ord(mark):02X}" for mark in marks})

    listed = ",".join(f"{name}={escaped(value, '%:,')}" for name, value in properties.items() if value)
    return f"::{level} {listed}::{escaped(message, '%')}\n"


def _from_repository(project: Path) -> Path:
    """GitHub takes paths from the repository's root, and a dbt project is often in a folder of it."""
    project = project.resolve()
    roots = [at for at in (project, *project.parents) if (at / ".git").exists()]
    roots += [Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), project]
    return next(project.relative_to(root) for root in roots if project.is_relative_to(root))


def to_github(card: Scorecard, project: Path) -> str:
    finder, folder = LineFinder(project), _from_repository(project)
    sentences = ", ".join(tally_words(card)), *(each.removesuffix(".") for each in card.notices)
    lines = [_command("notice", ". ".join(sentences), title="Data quality")]
    lines += [_command("error", build_problem(build), title="dbt") for build in card.broken]
    lines += [_command("error", doubt, title="dbt") for doubt in card.run.doubts]
    lines += [_command("warning", notice, title="Not fixed") for notice in unfixed_notices(card)]
    # Checks that were not selected are in that count. They are no fault of their own lines.
    undecided = [
        check
        for result in ("error", "no_data", "not_evaluated")
        for check in card.checks
        if check.outcome.result == result and check.outcome.measured_at and not check.emptied
    ]
    for check in [*(issue.check for issue in card.issues), *undecided]:
        result = check.outcome.result
        title = f"{result.replace('_', ' ').upper()} {check.severity}: {full_label(card.run.define(check))}"
        place = {}
        if check.package == card.run.project and check.file:
            asset = card.run.assets[check.asset] if check.asset else None
            place = {"file": (folder / check.file).as_posix(), "line": finder.line_of(check, asset)}
        level = "error" if check.outcome.inconclusive else _LEVELS.get(check.status, "notice")
        lines.append(_command(level, finding(check), **place, title=title))
    return "".join(lines)
