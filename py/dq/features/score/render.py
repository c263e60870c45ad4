"""Renders a scorecard in one of the formats of `dq score`, importing only what that format needs."""

from pathlib import Path

from dq.features.score.last_run import ScoredRun


def render_scorecard(
    scored: ScoredRun,
    format_: str,
    *,
    show: str | None,
    by: str | None,
    baseline: Path | None,
    on_terminal: bool,
) -> str | bytes:
    card = scored.card
    if format_ == "json":
        from dq.output.as_json import to_json

        return to_json(card, by)
    if format_ == "csv":
        from dq.output.as_csv import to_csv

        return to_csv(card, show, by)
    if format_ == "junit":
        from dq.output.as_junit import to_junit

        return to_junit(card)
    if format_ == "markdown":
        from dq.features.score.baseline_file import read_baseline
        from dq.output.as_markdown import to_markdown
        from dq.scoring.gate.comparison import compare_with_baseline

        comparison = compare_with_baseline(card, read_baseline(baseline)) if baseline else None
        return to_markdown(card, comparison)
    if format_ == "github":
        from dq.output.as_github import to_github

        return to_github(card, scored.project_dir)

    from dq.output.terminal import to_text

    return to_text(card, show, by, on_terminal)
