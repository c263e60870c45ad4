"""The views and the local history give the same standing results on random runs."""

import json
import random
from datetime import UTC, datetime, timedelta

from dq.model.identity import digest
from harness.projects import Project

# Each is a result, its reason, and its `extra`.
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
CHECKS, RUNS = 150, 16


def insert(table, rows):
    def literal(value):
        return "null" if value is None else f"'{value}'" if isinstance(value, str | datetime) else str(value)

    return f"insert into parity.{table} values " + ", ".join(
        f"({', '.join(map(literal, row))})" for row in rows
    )


def test_every_day_of_random_runs(warehouse, tmp_path):
    project = Project(tmp_path).create("parity", history=True)
    profile = warehouse.profile("parity")
    project.connect(profile)
    project.install_package()
    project.dbt("run")
    environment = f"parity on {profile.get('dbname', 'warehouse')}.parity"

    chance, at = random.Random(0), datetime.now(UTC).replace(tzinfo=None, hour=0) - timedelta(days=70)
    versions, is_twin = dict.fromkeys(range(CHECKS), 0), dict.fromkeys(range(CHECKS), False)
    runs, assets, checks, results = [], [], [], []
    for number in range(RUNS):
        at += timedelta(hours=chance.choice([1, 24, 100]))
        run_id, micros = f"run-{number}", int(at.replace(tzinfo=UTC).timestamp()) * 10**6
        runs.append(
            (run_id, 1, environment, "parity", "s", "t", "test", at, str(at.date()), micros, run_id, run_id)
        )
        assets.append((run_id, "model.parity.orders", "orders", "model", ""))
        if build := chance.choice(["passed", "failed", None]):
            results.append(
                (run_id, "model.parity.orders", "", build, "failed to build", None, None, None, "build", None)
            )
        for index in range(CHECKS):
            versions[index] += chance.random() < 0.1
            is_twin[index] ^= chance.random() < 0.1
            check_id, test = f"test.parity.check_{index}", ("dq.range", "dbt.unique")[index % 2]
            key = digest(digest(index), check_id) if is_twin[index] else digest(index)
            version = str(versions[index])
            checks.append(
                (
                    run_id,
                    key,
                    version,
                    check_id,
                    f"check_{index}",
                    test,
                    "model.parity.orders",
                    None,
                    None,
                    "medium",
                    True,
                )
            )
            if chance.random() < 0.5:
                result, reason, extra = chance.choice(OUTCOMES)
                results.append(
                    (
                        run_id,
                        key,
                        version,
                        result,
                        reason,
                        None,
                        None,
                        None,
                        None,
                        extra and json.dumps(extra),
                    )
                )
    tables = {"dq_run_log": runs, "dq_asset_log": assets, "dq_check_log": checks, "dq_result_log": results}
    warehouse.run(*(insert(table, rows) for table, rows in tables.items()))

    assert project.dq("history", "pull").stdout.startswith(f"Copied {RUNS} runs")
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
