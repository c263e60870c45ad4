"""The history file under kills, full disks, other writers, damage and other versions."""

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

# `dq score`, killed as its nth SQL statement starts. A small cache spills pages before the commit.
KILLED = """
import os, signal, sys
from dq.cli import main
from dq.history import database

left, connect = int(sys.argv.pop(1)), database._connect

def count(statement):
    global left
    left -= 1
    if left < 0:
        os.kill(os.getpid(), signal.SIGKILL)

def traced(path):
    connection = connect(path)
    connection.execute("pragma cache_size = 1")
    connection.set_trace_callback(count)
    return connection

database._connect = traced
main()
"""


def add_run(shop, back, tests=1):
    shop.new_run(days_ago(back), f"run-{back}")
    orders = shop.model("orders")
    for number in range(tests):
        shop.test(orders, name=f"check_{back}_{number}")
    shop.write()


def recorded(shop, *arguments):
    return [run["invocation_id"] for run in shop.history(*arguments)["runs"]]


def start(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture
def file(shop):
    add_run(shop, 9)
    shop.card()
    return shop.folder / ".dq/history.sqlite"


def test_an_invocation_is_recorded_once(shop, file):
    stored = file.read_bytes()
    shop.card()
    assert (recorded(shop), file.read_bytes()) == (["run-9"], stored)


@pytest.mark.parametrize(
    ("given", "made"), [("cache/dq", "cache/dq/history.sqlite"), ("a?#%20.db", "a?#%20.db")]
)
def test_another_path(shop, given, made):
    add_run(shop, 0)
    shop.card("--history-path", shop.folder / given)
    assert (shop.folder / made).is_file() and not (shop.folder / ".dq").exists()
    assert recorded(shop, "--history-path", shop.folder / given) == ["run-0"]


@pytest.mark.parametrize("earlier", [[], ["run-9"]])
def test_a_kill_at_any_statement_loses_nothing(shop, earlier):
    if earlier:
        add_run(shop, 9)
        shop.card()
    add_run(shop, 0, tests=500)
    journals = 0
    for statements in range(100):
        process = start("-c", KILLED, statements, "score", "--project-dir", shop.folder)
        process.communicate()
        if process.returncode != -signal.SIGKILL:
            break
        journals += (shop.folder / ".dq/history.sqlite-journal").exists()
        assert recorded(shop) == earlier
    assert (process.returncode, recorded(shop)) == (0, [*earlier, "run-0"])
    assert journals >= 2


@pytest.mark.parametrize("room", [0, 2_000, 5_000])
def test_a_full_disk_still_scores_and_loses_nothing(shop, file, room):
    stored = file.read_bytes()
    add_run(shop, 0, tests=500)
    limit = room and len(stored) + room
    process = start(
        *("-m", "dq", "score", "--format", "json", "--project-dir", shop.folder),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    card = json.loads(process.communicate()[0])
    assert card["project"]["score"] == 100 and "not recorded" in card["notices"][-1]
    assert (recorded(shop), file.read_bytes()) == (["run-9"], stored)
    shop.card()
    assert recorded(shop) == ["run-9", "run-0"]


def test_writers_at_once_lose_nothing(shop):
    for back in range(6):
        add_run(shop, back, tests=200)
        shutil.copytree(shop.target, shop.folder / str(back))
    scoring = ("-m", "dq", "score", "--project-dir", shop.folder, "--target-path")
    processes = [start(*scoring, back) for back in [*range(6), 0, 1]]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    runs = shop.history()["runs"]
    assert [(run["invocation_id"], run["checks"]) for run in runs] == [
        (f"run-{back}", 200 * (back + 1)) for back in range(5, -1, -1)
    ]


def test_a_lock_that_stays_is_told(shop, file, monkeypatch):
    monkeypatch.setattr(database, "SECONDS_TO_WAIT", 0.05)
    add_run(shop, 8)
    with closing(sqlite3.connect(file)) as other:
        other.execute("begin immediate")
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
            done = shop.run("--format", "json")
        finally:
            os.seteuid(user)
        card = json.loads(done.stdout)
        assert "This run was not recorded" in card["notices"][-1]
        assert card["project"]["scored"] == 1 + has_history


def execute(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute(statement)


HARM = {
    "newer": lambda file: execute(file, "pragma user_version = 99"),
    "another's": lambda file: execute(file, "pragma application_id = 1"),
    "text": lambda file: file.write_text("id,result\n" * 200),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-5000]),
    "overwritten": lambda file: file.write_bytes(
        file.read_bytes()[:-4096] + random.Random(0).randbytes(4096)
    ),
    "no table": lambda file: execute(file, "drop table definitions"),
    "no definitions": lambda file: execute(file, "delete from definitions"),
    "bad results": lambda file: execute(file, "update runs set results = x'789c00'"),
    "bad time": lambda file: execute(file, "update runs set at = 'noon'"),
    "bad definitions": lambda file: execute(file, "update definitions set added = substr(added, 2)"),
}


@pytest.mark.parametrize("harm", HARM)
def test_a_newer_or_damaged_file_is_refused_and_left(shop, file, harm):
    HARM[harm](file)
    stored = file.read_bytes()
    add_run(shop, 0)
    for flags in ([], ["--this-run"]):
        assert ("format 99" if harm == "newer" else "damaged") in shop.refusal(*flags)
    for command in (["history"], ["history", "prune", "--keep-days", "1"]):
        assert dq(*command, "--project-dir", shop.folder).exit_code == 2
    assert file.read_bytes() == stored
    assert shop.card("--no-history")["project"]["score"] == 100


@pytest.mark.parametrize("version", range(1, len(database.MIGRATIONS) + 1))
def test_a_file_of_each_format_opens_whole(shop, version):
    """checks.json is what the release that wrote the file showed."""
    shutil.copytree(Path(__file__).parent / "history_1/artifacts", shop.folder / "artifacts")
    shutil.copytree(Path(__file__).parent / f"history_{version}", shop.folder, dirs_exist_ok=True)
    done = shop.run("--format", "json", "--target-path", "artifacts", "--history-path", shop.folder)
    expected = json.loads((shop.folder / "checks.json").read_text())
    found = json.loads(done.stdout)["checks"]
    assert [{key: check[key] for key in old} for check, old in zip(found, expected, strict=True)] == expected


def test_a_migration_happens_on_writing_and_whole_or_not_at_all(shop, file, monkeypatch):
    stored, step = file.read_bytes(), "alter table runs add column note text"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, (step, "no statement")])
    add_run(shop, 0)
    shop.refusal()
    database.MIGRATIONS[-1] = (step,)
    assert (recorded(shop), file.read_bytes()) == (["run-9"], stored)
    shop.card()
    assert recorded(shop) == ["run-9", "run-0"]
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("select user_version, note from pragma_user_version, runs").fetchone() == (
            len(database.MIGRATIONS),
            None,
        )
