"""The `dq score` command."""

from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing
from dq.cli.scoring import ScorecardOptions, score_from_options, scorecard_options

_CI_FORMATS = ("junit", "markdown", "github")
# These formats have no place for the notices that go with the scores, so those go to stderr.
_FORMATS_WITHOUT_NOTICES = ("csv", "junit")


@click.command(cls=options.TakesSelectors)
@scorecard_options
@click.option(
    "--show",
    type=options.choice("incidents", "issues", "changes", "gaps", "coverage", "unchecked", "checks"),
    help="Show this list in full, in place of the overview. `unchecked` lists what was not checked.",
)
@click.option(
    "--by",
    type=options.choice("asset", "dimension", "column", "owner", "tag", "ruleset"),
    help="Show a score for each of these, in place of the overview.",
)
@options.format_("text", "json", "csv", *_CI_FORMATS)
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
    **score_options: Unpack[ScorecardOptions],
) -> None:
    """Score the last `dbt test` or `dbt build`.

    The run is recorded in the local history, and checks that it left out keep their latest results.
    The command needs neither dbt nor credentials, and exits 0 whatever the score.
    """
    from dq.features.score.render import render_scorecard

    if show and by:
        raise click.UsageError("Give --show or --by, not both.")
    if (show or by) and format_ in _CI_FORMATS:
        raise click.UsageError(f"--format {format_} has one layout. Leave out --show and --by.")
    if baseline and format_ != "markdown":
        raise click.UsageError("--baseline is for --format markdown, and for `dq gate`.")
    options.refuse_to_replace_baseline(baseline, output)

    shows_database_messages = printing.shows_database_messages(error_messages, format_, output)
    scored_run = score_from_options(score_options, shows_database_messages=shows_database_messages)
    if format_ in _FORMATS_WITHOUT_NOTICES:
        for notice in scored_run.card.notices:
            printing.notify(notice)
    content = render_scorecard(
        scored_run, format_, show=show, by=by, baseline=baseline, on_terminal=printing.is_terminal(output)
    )
    printing.emit(content, output)
