from pathlib import Path
from typing import Unpack

import click

from dq.cli import options
from dq.cli.scoring import Given, score_last_run, scorecard_options

_FOR_CI = ("junit", "markdown", "github")


@click.command(cls=options.TakesSelectors)
@scorecard_options
@click.option(
    "--show",
    type=options.choice("issues", "changes", "gaps", "coverage", "unchecked", "checks"),
    help="One full list in place of the overview.",
)
@click.option(
    "--by",
    type=options.choice("asset", "dimension", "column", "owner", "tag", "ruleset"),
    help="A score for each.",
)
@options.format_("text", "json", "csv", *_FOR_CI)
@options.baseline
@options.error_messages
@options.output
def score(
    show: str | None = None,
    by: str | None = None,
    format_: str = "text",
    baseline: Path | None = None,
    error_messages: bool = False,
    output: Path | None = None,
    **given: Unpack[Given],
) -> None:
    """Score the last `dbt test` or `dbt build`, and record it in the history.

    Checks that the run left out keep their latest results. It needs neither dbt nor credentials,
    and exits 0 whatever the score.
    """
    if show and by:
        raise click.UsageError("Give --show or --by, not both.")
    if (show or by) and format_ in _FOR_CI:
        raise click.UsageError(f"--format {format_} has one layout. Leave out --show and --by.")
    if baseline and format_ != "markdown":
        raise click.UsageError("--baseline is for --format markdown, and for `dq gate`.")
    options.refuse_to_replace(baseline, output)

    card, _, project, _, _ = score_last_run(
        given, shows_messages=options.shows_messages(error_messages, format_, output)
    )
    if format_ in ("csv", "junit"):
        for notice in card.notices:
            click.echo(notice, err=True)
    content: str | bytes
    if format_ == "json":
        from dq.output.as_json import to_json

        content = to_json(card, by)
    elif format_ == "csv":
        from dq.output.as_csv import to_csv

        content = to_csv(card, show, by)
    elif format_ == "junit":
        from dq.output.as_junit import to_junit

        content = to_junit(card)
    elif format_ == "markdown":
        from dq.output.as_markdown import to_markdown
        from dq.scoring.gate.baseline import read_baseline
        from dq.scoring.gate.comparison import compare

        content = to_markdown(card, compare(card, read_baseline(baseline)) if baseline else None)
    elif format_ == "github":
        from dq.output.as_github import to_github

        content = to_github(card, project)
    else:
        from dq.output.terminal import to_text

        content = to_text(card, show, by, options.is_terminal(output))
    options.emit(content, output)
