"""The `dq alert` command."""

from pathlib import Path

import click

from dq.cli import options, printing
from dq.model.errors import DqError


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the messages, and neither send nor remember them.")
@click.option(
    "--test", "is_test", is_flag=True, help="Send a greeting to each destination, and nothing else."
)
@click.option(
    "--report-url", metavar="URL", help="Link to this report, in place of any report_url in dq.yml."
)
@options.project_dir
@options.target_path
@options.no_history
@options.history_path
def alert(
    dry_run: bool,
    is_test: bool,
    report_url: str | None,
    project_dir: Path | None,
    target_path: Path | None,
    no_history: bool,
    history_path: Path | None,
) -> None:
    """Tell each destination in dq.yml what has changed since it was last told.

    That is the incidents that began, got worse or ended, the checks that could not run, and stale or
    missing results. If a destination cannot be told, the others still are, and the exit code is 2.
    """
    from dq.features.alert.command import AlertRequest, send_alerts
    from dq.features.score.last_run import ScoreRequest

    score_request = ScoreRequest(
        project_dir, target_path, no_history=no_history, history_path=history_path, after_any_command=True
    )
    request = AlertRequest(score_request, is_dry_run=dry_run, is_test=is_test, report_url=report_url)
    failures = []
    for receipt in send_alerts(request, printing.notify):
        if receipt.has_failed:
            failures.append(f"{receipt.destination}: {receipt.text}")
        else:
            printing.emit(printing.printable_lines(f"{receipt.destination}: {receipt.text}\n"), None)
    if failures:
        raise DqError(
            "\n".join(["Not every destination was told. Run this again when it is mended.", *failures])
        )
