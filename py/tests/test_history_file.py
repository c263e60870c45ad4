"""The history file survives kills, full disks and other writers, and is refused if damaged or too new."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from builders import Artifacts, days_ago, dq
from dq.history import database

# This script runs dq, and kills it once it has run as many SQL statements as the first argument says.
# The small cache makes SQLite write pages to the file before the commit.
KILL_SCRIPT = """
import os, signal, sys
from dq.cli import main
from dq.history import database

statements_left = int(sys.argv.pop(1))
connect = database._connect

def count_down(statement):
    global statements_left
    statements_left -= 1
    if statements_left < 0:
        os.kill(os.getpid(), signal.SIGKILL)

def connect_with_trace(path):
    connection = connect(path)
    connection.execute("pragma cache_size = 1")
    connection.set_trace_callback(count_down)
    return connection

database._connect = connect_with_trace
main()
"""


def add_run(shop, days_back, tests=1):
    shop.new_run(days_ago(days_back), f"run-{days_back}")
    orders = shop.model("orders")
    for number in range(tests):
        shop.test(orders, name=f"check_{days_back}_{number}")
    shop.write()


def recorded_ids(shop, *arguments):
    return [run["invocation_id"] for run in shop.history(*arguments)["runs"]]


def start_python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture
def history_file(shop):
    """Return the path of a history that holds one run, run-9."""
    add_run(shop, 9)
    shop.card()
    return shop.folder / ".dq/history.sqlite"


def test_an_invocation_is_recorded_once(shop, history_file):
    original_bytes = history_file.read_bytes()
    shop.card()
    assert (recorded_ids(shop), history_file.read_bytes()) == (["run-9"], original_bytes)


@pytest.mark.parametrize(
    ("option", "created"), [("cache/dq", "cache/dq/history.sqlite"), ("a?#%20.db", "a?#%20.db")]
)
def test_history_path_can_name_a_folder_or_a_file(shop, option, created):
    add_run(shop, 0)
    shop.card("--history-path", shop.folder / option)
    assert (shop.folder / created).is_file() and not (shop.folder / ".dq").exists()
    assert recorded_ids(shop, "--history-path", shop.folder / option) == ["run-0"]


@pytest.mark.parametrize("earlier_ids", [[], ["run-9"]])
def test_a_kill_at_any_statement_loses_nothing(shop, earlier_ids):
    if earlier_ids:
        add_run(shop, 9)
        shop.card()
    add_run(shop, 0, tests=500)
    journals_left_behind = 0
    for statement_count in range(100):
        process = start_python("-c", KILL_SCRIPT, statement_count, "score", "--project-dir", shop.folder)
        process.communicate()
        if process.returncode != -signal.SIGKILL:
            break
        journals_left_behind += (shop.folder / ".dq/history.sqlite-journal").exists()
        assert recorded_ids(shop) == earlier_ids
    assert (process.returncode, recorded_ids(shop)) == (0, [*earlier_ids, "run-0"])
    assert journals_left_behind >= 2


@pytest.mark.parametrize("free_bytes", [0, 2_000, 5_000])
def test_a_full_disk_still_scores_and_loses_nothing(shop, history_file, free_bytes):
    original_bytes = history_file.read_bytes()
    add_run(shop, 0, tests=500)
    size_limit = len(original_bytes) + free_bytes if free_bytes else 0
    process = start_python(
        *("-m", "dq", "score", "--format", "json", "--project-dir", shop.folder),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit)),
    )
    card = json.loads(process.communicate()[0])
    assert card["project"]["score"] == 100 and "not recorded" in card["notices"][-1]
    assert (recorded_ids(shop), history_file.read_bytes()) == (["run-9"], original_bytes)
    shop.card()
    assert recorded_ids(shop) == ["run-9", "run-0"]


def test_concurrent_writers_lose_nothing(shop):
    for days_back in range(6):
        add_run(shop, days_back, tests=200)
        shutil.copytree(shop.target, shop.folder / str(days_back))
    score_command = ("-m", "dq", "score", "--project-dir", shop.folder, "--target-path")
    processes = [start_python(*score_command, days_back) for days_back in [*range(6), 0, 1]]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    runs = shop.history()["runs"]
    assert [(run["invocation_id"], run["checks"]) for run in runs] == [
        (f"run-{days_back}", 200 * (days_back + 1)) for days_back in range(5, -1, -1)
    ]


def test_a_lasting_lock_gives_a_notice(shop, history_file, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.05)
    add_run(shop, 8)
    with closing(sqlite3.connect(history_file)) as other_writer:
        other_writer.execute("begin immediate")
        card = shop.card()
    assert "locked" in card["notices"][-1] and card["project"]["scored"] == 2


@pytest.mark.parametrize("has_history", [False, True])
def test_a_read_only_folder_scores_and_says_so(has_history):
    with tempfile.TemporaryDirectory() as folder:
        shop = Artifacts(Path(folder))
        add_run(shop, 1)
        shop.card(*([] if has_history else ["--history-path", shop.folder / "elsewhere"]))
        add_run(shop, 0)
        for path in (shop.folder, *shop.folder.rglob("*")):
            path.chmod(0o555)
        # Root may write anywhere.
        user = os.geteuid()
        os.seteuid(user or 65534)
        try:
            process = shop.run("--format", "json")
        finally:
            os.seteuid(user)
        card = json.loads(process.stdout)
        assert "This run was not recorded" in card["notices"][-1]
        assert card["project"]["scored"] == 1 + has_history


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


DAMAGE = {
    "newer": lambda path: execute(path, "pragma user_version = 99"),
    "another application": lambda path: execute(path, "pragma application_id = 1"),
    "text": lambda path: path.write_text("id,result\n" * 200),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-5000]),
    "overwritten": lambda path: path.write_bytes(
        path.read_bytes()[:-4096] + random.Random(0).randbytes(4096)
    ),
    "no table": lambda path: execute(path, "drop table definitions"),
    "no definitions": lambda path: execute(path, "delete from definitions"),
    "bad results": lambda path: execute(path, "update runs set results = x'789c00'"),
    "bad time": lambda path: execute(path, "update runs set at = 'noon'"),
    "bad definitions": lambda path: execute(path, "update definitions set added = substr(added, 2)"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_newer_or_damaged_file_is_refused_and_left_unchanged(shop, history_file, damage):
    DAMAGE[damage](history_file)
    original_bytes = history_file.read_bytes()
    add_run(shop, 0)
    for flags in ([], ["--this-run"]):
        assert ("format 99" if damage == "newer" else "damaged") in shop.refusal(*flags)
    for command in (["history"], ["history", "prune", "--keep-days", "1"]):
        assert dq(*command, "--project-dir", shop.folder).exit_code == 2
    assert history_file.read_bytes() == original_bytes
    assert shop.card("--no-history")["project"]["score"] == 100


@pytest.mark.parametrize("version", range(1, len(database.MIGRATIONS) + 1))
def test_a_file_of_each_format_opens_whole(shop, version):
    """checks.json holds the checks as they were shown by the release that wrote the file."""
    shutil.copytree(Path(__file__).parent / "history_1/artifacts", shop.folder / "artifacts")
    shutil.copytree(Path(__file__).parent / f"history_{version}", shop.folder, dirs_exist_ok=True)
    process = shop.run("--format", "json", "--target-path", "artifacts", "--history-path", shop.folder)
    expected = json.loads((shop.folder / "checks.json").read_text())
    checks = json.loads(process.stdout)["checks"]
    assert [{key: check[key] for key in old} for check, old in zip(checks, expected, strict=True)] == expected


def test_a_migration_happens_on_writing_and_whole_or_not_at_all(shop, history_file, monkeypatch):
    original_bytes = history_file.read_bytes()
    step = "alter table runs add column note text"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, (step, "no statement")])
    add_run(shop, 0)
    shop.refusal()
    database.MIGRATIONS[-1] = (step,)
    assert (recorded_ids(shop), history_file.read_bytes()) == (["run-9"], original_bytes)
    shop.card()
    assert recorded_ids(shop) == ["run-9", "run-0"]
    with closing(sqlite3.connect(history_file)) as connection:
        assert connection.execute("select user_version, note from pragma_user_version, runs").fetchone() == (
            len(database.MIGRATIONS),
            None,
        )
