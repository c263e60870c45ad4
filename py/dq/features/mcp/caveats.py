"""Says how far the results can be trusted: how old they are, and what was not checked."""

from datetime import UTC, datetime
from typing import Any

from dq.features.mcp.pages import first_few, without_blanks
from dq.features.score.last_run import ScoredRun
from dq.model import words
from dq.model.records import UNDECIDED, VERDICTS


def describe_results(scored: ScoredRun) -> dict[str, Any]:
    card, now = scored.card, datetime.now(UTC)

    def hours_since(moment: datetime) -> float:
        return max(0, (now - moment).total_seconds() / 3600)

    judged_times = [
        check.outcome.measured_at
        for check in card.checks
        if check.outcome.measured_at and check.outcome.result in VERDICTS
    ]
    ages = sorted(map(hours_since, judged_times))
    stale_after_hours = scored.settings.gate.stale_after_hours
    notices = []
    if not any(card.total.results[result] for result in VERDICTS):
        notices.append("Nothing was checked, so nothing is known of the data. `dbt test` runs the checks.")
    if stale_count := sum(age > stale_after_hours for age in ages):
        notices.append(
            f"The data may have changed, as {stale_count:,} of {words.count(len(ages), 'result')} "
            f"{'is' if stale_count == 1 else 'are'} older than {words.age(stale_after_hours)}."
        )
    if changed_files := _changed_files(scored):
        notices.append(
            f"These results do not reflect the latest changes to {', '.join(first_few(changed_files, 3))}."
        )
    return without_blanks(
        environment=str(card.run.environment),
        newest=ages and f"{words.age(ages[0])} old",
        oldest=ages and f"{words.age(ages[-1])} old",
        checks=card.total.checks,
        checks_without_verdict=sum(check.status in UNDECIDED for check in card.checks),
        tables_without_checks=sum(asset_score.unchecked for asset_score in card.assets),
        notices=first_few([*card.alerts, *notices, *card.non_alert_notices], 10),
    )


def _changed_files(scored: ScoredRun) -> list[str]:
    """Return the selection's files, and the rulesets, that were saved after dbt last parsed the project."""
    project, card = scored.project_dir, scored.card
    names = {check.file for check in card.checks}
    for asset_score in card.assets:
        names |= {asset_score.asset.file, asset_score.asset.yaml_file or ""}
    paths = {project / name for name in names} | set((project / scored.settings.rulesets).rglob("*.y*ml"))
    parsed_at = (scored.target_path / "manifest.json").stat().st_mtime
    return sorted(path.name for path in paths if path.is_file() and path.stat().st_mtime > parsed_at)
