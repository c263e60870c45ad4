import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options
from dq.cli.scoring import Given, score_last_run, scorecard_options


@click.command(cls=options.TakesSelectors)
@click.option(
    "--min-score",
    multiple=True,
    metavar="[NAME=]SCORE",
    help="For the project, or as validity=90 for a dimension, or as orders=90 for each asset of a selector.",
)
@click.option(
    "--fail-on", metavar="SEVERITY", help="Only a failure at or above this, or none. [default: any failure]"
)
@click.option(
    "--min-checked", metavar="PERCENT", help="At least this share of the checks must have a verdict."
)
@click.option("--require", multiple=True, metavar="DIMENSION,...", help="Every asset must have such a check.")
@options.baseline
@click.option("--stale-after", metavar="HOURS", help="Results older than this fail. [default: 24]")
@click.option(
    "--allow", multiple=True, metavar="WORD,...", help="Do not fail on: errors, nothing-scored, stale."
)
@scorecard_options
@options.error_messages
@options.format_("text", "json")
@options.output
def gate(
    min_score: tuple[str, ...],
    fail_on: str | None,
    min_checked: str | None,
    require: tuple[str, ...],
    baseline: Path | None,
    stale_after: str | None,
    allow: tuple[str, ...],
    error_messages: bool,
    format_: str,
    output: Path | None,
    **given: Unpack[Given],
) -> None:
    """Exit 1 if the last run's quality is not good enough.

    By default that is a failed or errored check, a broken model, nothing scored, or stale results.
    With --baseline, the failures in it pass, and a removed or loosened check fails. The options add
    to the `gate` section of dq.yml.
    """
    from msgspec.structs import replace

    from dq.config import gate as reading
    from dq.output import terminal, verdict
    from dq.scoring.gate.baseline import read_baseline
    from dq.scoring.gate.verdict import judge

    options.refuse_to_replace(baseline, output)
    card, settings, *_ = score_last_run(
        given, shows_messages=options.shows_messages(error_messages, format_, output)
    )
    rules = settings.gate
    scores = {
        name.strip() or reading.PROJECT: reading.read_score(value, "--min-score")
        for name, _, value in (each.rpartition("=") for each in min_score)
    }
    everywhere = (*rules.require.get("*", ()), *reading.read_dimensions(require, "--require"))
    rules = replace(
        rules,
        min_score=rules.min_score | scores,
        fail_on=rules.fail_on if fail_on is None else reading.read_fail_on(fail_on, "--fail-on"),
        require=rules.require | ({"*": everywhere} if everywhere else {}),
        allow=rules.allow | reading.read_allowances(allow, "--allow"),
    )
    if min_checked is not None:
        rules = replace(rules, min_checked=reading.read_score(min_checked, "--min-checked", "a percentage"))
    if stale_after is not None:
        rules = replace(rules, stale_after_hours=reading.read_hours(stale_after, "--stale-after"))

    found = judge(card, rules, read_baseline(baseline) if baseline else None, datetime.now(UTC))
    if format_ == "json":
        options.emit(verdict.to_json(found), output)
    else:
        on_terminal = options.is_terminal(output)
        options.emit(terminal.render(verdict.to_lines(found), on_terminal), output)
    if not options.is_stdout(output):
        click.echo(terminal.render(list(verdict.to_lines(found))[-1:], False), err=True, nl=False)
    sys.exit(0 if found.passed else 1)
