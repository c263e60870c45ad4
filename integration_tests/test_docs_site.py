"""`dq docs` with real dbt, and dbt's own site in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from harness.browser import watched_page
from harness.projects import Project

AWKWARD_TEXT = "</script><img src=x onerror=alert(1)> **a** [b](c) _d_"
NOT_NULL = {"not_null": {"name": "full", "config": {"meta": {"severity": "critical"}}}}
PROPERTIES = {
    "models": [
        {"name": "orders", "description": "Mine.", "columns": [{"name": "email", "data_tests": [NOT_NULL]}]}
    ],
    "sources": [{"name": "raw", "schema": "site", "tables": [{"name": "orders"}]}],
    "data_tests": [{"name": "adds_up", "description": AWKWARD_TEXT}],
}


def users_files(project):
    paths = (
        path
        for path in project.folder.rglob("*")
        if path.is_file() and not {"target", ".dq"} & set(path.parts)
    )
    return {path: path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def project(duckdb, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site")).create(
        "site", models={"+persist_docs": {"relation": True}}
    )
    outputs = {name: duckdb.profile(name) for name in ("dev", "site")}
    project.write("profiles.yml", {"tests": {"target": "dev", "outputs": outputs}})
    project.write("models/orders.sql", "select cast(null as text) as email")
    project.write("models/properties.yml", PROPERTIES)
    project.write("tests/adds_up.sql", "select * from {{ ref('orders') }}")
    project.dbt("build", "--target", "site", exits=[1])
    project.files_before = users_files(project), (project.folder / "target/run_results.json").read_bytes()
    project.card = project.score("--no-history")
    for _ in range(2):
        completed = project.dq("docs", "--static")
        assert completed.returncode == 0, completed.stderr
    return project


@pytest.fixture(params=["index.html", "static_index.html"])
def visit(project, browser, request):
    handler = partial(SimpleHTTPRequestHandler, directory=project.folder / "target")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/"
        with watched_page(browser, root) as page:

            def open_address(address):
                page.goto(f"{root}{request.param}#!/{address}")
                return page

            yield open_address
            assert page.faults == []
        server.shutdown()


def test_the_site_shows_quality(project, visit):
    def detail(name):
        return page.locator("dl", has_text=name).locator("dd").first

    page = visit("model/model.site.orders")
    expect(detail("dq score")).to_have_text("0 of 100, from 2 checks")
    expect(detail("dq gaps")).to_contain_text("uniqueness")
    expect(detail("dq issue 1")).to_have_text("FAILED critical, email full: no value in 1 row; none allowed")
    expect(detail("dq issue 2")).to_contain_text(AWKWARD_TEXT)
    page.locator("tr.column-row", has_text="email").click()
    expect(detail("dq dimensions")).to_have_text("completeness (failed)")
    expect(detail("dq dimensions")).to_be_visible()

    visit("source/source.site.raw.orders")
    expect(detail("dq score")).to_have_text(
        "no check of its own; the same table as orders, with 2 open issues there"
    )

    ids = {check["name"]: check["id"] for check in project.card["checks"]}
    visit("test/" + ids["full"])
    lines = page.locator(".model-markdown li")
    expect(lines).to_contain_text(
        ["Dimension: completeness", "Severity: critical", "Last result: failed", "Finding: no value"]
    )
    visit("test/" + ids["adds_up"])
    expect(lines.nth(3)).to_contain_text(AWKWARD_TEXT)
    expect(lines).to_have_count(4)


def test_it_changes_only_generated_files_and_keeps_the_results(project):
    assert (
        users_files(project),
        (project.folder / "target/run_results.json").read_bytes(),
    ) == project.files_before
    assert project.score("--no-history")["checks"] == project.card["checks"]


def test_another_targets_site_is_refused(project):
    completed = project.dq("docs", "--target", "dev")
    assert completed.returncode == 2 and "--target" in completed.stderr


def test_the_manifest_still_serves_as_state(project):
    flags = ("--target", "site", "--target-path", "target/other", "--log-path", "target/other", "--quiet")
    assert project.dbt("ls", "--select", "state:modified", "--state", "target", *flags).stdout == ""
