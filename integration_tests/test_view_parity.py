"""The warehouse's views and the local history give the same standing results for random runs."""

import json
import random
from datetime import UTC, datetime, timedelta

from dq.model.identity import digest
from harness.projects import Project

# Each outcome is a result, its reason and its `extra` column. One that is repeated is drawn more often.
OUTCOMES = [
    *[("passed", None, None), ("passed", None, {"had_rows": True})] * 2,
    ("failed", None, None),
    ("warning", None, None),
    ("error", "it could not run", None),
    ("no_data", "there were no rows to judge", None),
    *[("no_data", "there were no rows to judge", {"unfiltered": True})] * 2,
    ("not_evaluated", "skipped by dbt", None),
    ("not_evaluated", "evaluate is false", None),
    ("not_evaluated", "too little history", None),
    ("not_evaluated", "dbt gave an unknown status", {"inconclusive": True}),
]
CHECK_COUNT = 150
RUN_COUNT = 16
MODEL_ID = "model.parity.orders"


def literal(value):
    if value is None:
        return "null"
    return f"'{value}'" if isinstance(value, str | datetime) else str(value)


def insert_statement(table, rows):
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"insert into parity.{table} values {values}"


def result_row(run_id, key, version, result, reason, check_type=None, extra=None):
    return run_id, key, version, result, reason, None, None, None, check_type, extra and json.dumps(extra)


def random_logs(environment):
    """Return the rows of each log table, for runs in which checks change and some are left out."""
    rng = random.Random(0)
    run_at = datetime.now(UTC).replace(tzinfo=None, hour=0) - timedelta(days=70)
    versions = [0] * CHECK_COUNT
    # A check that differs from another only in its thresholds has its id in its key.
    has_twin = [False] * CHECK_COUNT
    runs, assets, checks, results = [], [], [], []
    for number in range(RUN_COUNT):
        run_at += timedelta(hours=rng.choice([1, 24, 100]))
        run_id = f"run-{number}"
        times = (run_at, str(run_at.date()), int(run_at.replace(tzinfo=UTC).timestamp()) * 10**6)
        runs.append((run_id, 1, environment, "parity", "s", "t", "test", *times, run_id, run_id))
        assets.append((run_id, MODEL_ID, "orders", "model", ""))
        if build_result := rng.choice(["passed", "failed", None]):
            results.append(result_row(run_id, MODEL_ID, "", build_result, "failed to build", "build"))
        for index in range(CHECK_COUNT):
            versions[index] += rng.random() < 0.1
            has_twin[index] ^= rng.random() < 0.1
            name = f"check_{index}"
            check_id = f"test.parity.{name}"
            test = "dbt.unique" if index % 2 else "dq.range"
            key = digest(digest(index), check_id) if has_twin[index] else digest(index)
            version = str(versions[index])
            checks.append((run_id, key, version, check_id, name, test, MODEL_ID, None, None, "medium", True))
            if rng.random() < 0.5:
                result, reason, extra = rng.choice(OUTCOMES)
                results.append(result_row(run_id, key, version, result, reason, extra=extra))
    return {"dq_run_log": runs, "dq_asset_log": assets, "dq_check_log": checks, "dq_result_log": results}


def test_every_day_of_random_runs(warehouse, tmp_path):
    project = Project(tmp_path).create("parity", history=True)
    profile = warehouse.profile("parity")
    project.connect(profile)
    project.install_package()
    project.dbt("run")
    logs = random_logs(environment=f"parity on {profile.get('dbname', 'warehouse')}.parity")
    warehouse.run(*(insert_statement(table, rows) for table, rows in logs.items()))

    assert project.dq("history", "pull").stdout.startswith(f"Copied {RUN_COUNT} runs")
    history = project.json("history", "--days", "80", "--by", "check")
    days = [day for day in history["days"] if day["checks"]]
    daily, latest, asset_rows = warehouse.run(
        "select score, scored, passed, warning, failed from parity.dq_daily_scores "
        "where checks > 0 order by run_date",
        "select check_id, result, is_issue from parity.dq_latest_results",
        "select build_problem from parity.dq_asset_scores",
    )
    assert len(days) > 5
    assert daily == [
        (day["score"], day["scored"], *(day["results"][result] for result in ("passed", "warning", "failed")))
        for day in days
    ]
    last_days = {
        group["key"]: [day for day in group["days"] if day["checks"]][-1] for group in history["groups"]
    }
    assert set(latest) == {
        (check_id, max(day["results"], key=day["results"].get), day["score"] in (0, 50))
        for check_id, day in last_days.items()
    }
    assert asset_rows == [("failed to build" if days[-1]["broken"] else None,)]
