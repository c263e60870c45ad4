"""`dq docs` with real dbt, and dbt's own site in Chromium."""

import json
import re
import shutil
import threading
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from harness.browser import serious_accessibility_faults, watched_page
from harness.projects import Project

AWKWARD_TEXT = "</script><img src=x onerror=alert(1)> **a** [b](c) _d_ `e` __h i__j &lt; ~~f~~ http://g.test"
# A table's notes have characters that look like the marks of emphasis and code.
AWKWARD_TEXT_IN_NOTES = (
    AWKWARD_TEXT.replace("*", "\N{ASTERISK OPERATOR}")
    .replace("`", "'")
    .replace("d_", "d\N{MODIFIER LETTER LOW MACRON}")
)
OVERVIEW = "{% docs __overview__ %}\n# Our shop\n\nAsk **Ann**.\n{% enddocs %}"
PERSISTED = {"persist_docs": {"relation": True, "columns": True}}
LAST_WAIVED_DAY = f"{datetime.now(UTC) + timedelta(days=9):%Y-%m-%d}"


def column_with_test(column, test, name, **config):
    return {"name": column, "data_tests": [{test: {"name": name, "config": config}}]}


MODELS = {
    "orders": "select cast(null as text) as email, 1 as id",
    "revenue": "select 1 as id from {{ source('raw', 'payments') }} limit 1",
    "refunds": "select 1 as id",
    "forecast": "select 1 as id",
}
PROPERTIES = {
    "models": [
        {
            "name": "orders",
            "description": "Mine.",
            "config": PERSISTED,
            "columns": [column_with_test("email", "not_null", "full", meta={"severity": "critical"})],
            # The YAML does not list this column.
            "data_tests": [{"unique": {"arguments": {"column_name": "id"}}}],
        },
        {"name": "revenue", "config": PERSISTED, "columns": [column_with_test("id", "unique", "one_each")]},
        {
            "name": "refunds",
            "description": "Money back.",
            "config": {"meta": {"purpose": "So long a text that it fills the strip of details. " * 3}},
        },
        {"name": "forecast", "config": PERSISTED},
    ],
    "sources": [
        {
            "name": "raw",
            "schema": "site",
            "tables": [
                {"name": "orders"},
                {"name": "payments", "columns": [column_with_test("amount", "not_null", "has_amount")]},
                {"name": "products", "description": "What we sell."},
            ],
        }
    ],
    "data_tests": [{"name": "adds_up", "description": AWKWARD_TEXT}],
}
CREATE_PAYMENTS = [
    "create schema if not exists site",
    "create or replace table site.payments as select null::int as amount",
]


def users_files(project):
    paths = (
        path
        for path in project.folder.rglob("*")
        if path.is_file() and not {"target", ".dq"} & set(path.parts)
    )
    return {path: path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def project(duckdb, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site")).create("site", **{"on-run-start": CREATE_PAYMENTS})
    outputs = {name: duckdb.profile(name) for name in ("dev", "site")}
    project.write("profiles.yml", {"tests": {"target": "dev", "outputs": outputs}})
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql)
    project.write("models/properties.yml", PROPERTIES)
    project.write("models/overview.md", OVERVIEW)
    project.write("tests/adds_up.sql", "select * from {{ ref('refunds') }}")
    waiver = {"check": "adds_up", "reason": AWKWARD_TEXT, "expires": LAST_WAIVED_DAY}
    project.write("dq.yml", {"gate": {"waivers": [waiver]}})
    # `dbt build` would skip the model that the failing source feeds.
    project.dbt("run", "--target", "site")
    project.dbt("test", "--target", "site", exits=[1])
    target = project.folder / "target"
    project.files_before = users_files(project), (target / "run_results.json").read_bytes()
    project.card = project.score("--no-history")
    project.day = json.loads(project.files_before[1])["metadata"]["generated_at"][:10]
    (target / "without_notes").mkdir()
    shutil.copy(target / "manifest.json", target / "without_notes")
    for options in (["--static"], [], ["--no-generate"]):
        completed = project.dq("docs", *options)
        assert completed.returncode == 0, completed.stderr
    for name in ("index.html", "catalog.json"):
        shutil.copy(target / name, target / "without_notes")
    return project


@pytest.fixture(scope="module")
def page(project, browser):
    """A window of 1280 px. `page.visit` opens an address of the site."""
    handler = partial(SimpleHTTPRequestHandler, directory=project.folder / "target")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/"
        with watched_page(browser, root, viewport={"width": 1280, "height": 650}) as page:
            page.visit = lambda address, file="index.html": page.goto(f"{root}{file}#!/{address}")
            yield page
            assert page.faults == []
        server.shutdown()


def visible_text(locator):
    """Return the text without the invisible characters that the notes hold."""
    return re.sub("[\u2060-\u2064]", "", locator.inner_text())


def open_table(page, address, file="index.html"):
    page.visit(address, file)
    expect(page.locator("h1:visible")).to_contain_text(address.rpartition(".")[2])


def headline(page):
    """Return dq's entries under Details, which must all be in view without scrolling."""
    entries = {}
    for entry in page.locator("table-details dl", has_text=re.compile(r"^\s*dq ")).all():
        expect(entry).to_be_in_viewport(ratio=1)
        entries[entry.locator("dt").text_content()] = entry.locator("dd").text_content()
    return entries


def search(page, query):
    page.locator("#search").fill(query)
    expect(page.locator("h1:visible")).to_contain_text(query)
    return page.locator(".search-result")


@pytest.mark.parametrize("file", ["static_index.html", "index.html"])
def test_the_front_page_shows_quality_once_above_the_projects_overview(project, page, file):
    page.visit("overview", file)
    overview = page.locator("[marked=overview_md]")
    expect(overview.locator("h1, h3, h4")).to_have_text(
        [
            f"Data quality: {project.card['project']['score']} of 100",
            "Open incidents (3)",
            "Worst tables (3)",
            "Tables not checked (2)",
            "Our shop",
        ]
    )
    text = visible_text(overview)
    assert f"5 checks: 2 passed, 3 failed. 2 tables with no check. Checked: {project.day}." in text
    assert re.search(r"All incidents and tables.\s+Our shop\s+Ask Ann\.$", text)
    waived = visible_text(overview.locator("li", has_text="WAIVED"))
    assert waived.endswith(f"waived until {LAST_WAIVED_DAY}: {AWKWARD_TEXT_IN_NOTES}")
    expect(overview.locator("a")).to_have_count(9)

    for label, score in (("raw.payments", "0 of 100"), ("forecast", "no check")):
        page.get_by_role("link", name=label).last.click()
        expect(page.locator("h1:visible")).to_contain_text(label)
        assert headline(page)["dq score"] == score
        page.go_back()
    page.get_by_role("link", name="All incidents and tables").click()
    expect(overview).to_contain_text("Other tables (2)")
    # Under persist_docs, a table's own page has no room for this.
    expect(overview).to_contain_text("FAILED critical, email full: no value in 1 row; none allowed")


def test_a_tables_score_issues_and_date_are_in_view(project, page):
    open_table(page, "model/model.site.refunds")
    assert headline(page) == {"dq score": "0 of 100", "dq checked": project.day, "dq open issues": "1"}
    description = page.locator(".model-markdown")
    summary, users_text, issue, facts = map(visible_text, description.locator("p").all())
    assert (summary, users_text) == ("dq: 0 of 100; 1 open issue.", "Money back.")
    assert issue.endswith(AWKWARD_TEXT_IN_NOTES) and "Gaps: accuracy" in facts
    expect(description.locator("p *")).to_have_count(0)

    open_table(page, "model/model.site.orders")
    assert headline(page)["dq open issues"] == "1: email full"
    expect(description).to_have_text("Mine.")
    page.locator("tr.column-row", has_text="email").click()
    expect(page.get_by_text("completeness: failed")).to_be_visible()

    open_table(page, "source/source.site.raw.orders")
    assert headline(page)["dq score"] == "no check of its own"
    expect(description).to_contain_text("the same table as orders, with 1 open issue there")


def test_a_model_fed_by_a_failing_source_has_a_warning_beside_its_score(page):
    open_table(page, "model/model.site.revenue")
    assert list(headline(page).items())[:2] == [
        ("dq score", "100 of 100"),
        ("dq warning", "\N{WARNING SIGN} fed by 1 open incident"),
    ]


def test_a_tests_page_shows_its_result(project, page):
    ids = {check["name"]: check["id"] for check in project.card["checks"]}
    page.visit("test/" + ids["full"])
    lines = page.locator(".model-markdown li")
    expect(lines).to_contain_text(
        ["Dimension: completeness", "Severity: critical", "Last result: failed", "Finding: no value"]
    )
    page.visit("test/" + ids["adds_up"])
    expect(lines).to_have_count(5)
    assert visible_text(lines.last).endswith(AWKWARD_TEXT)


def test_lists_say_which_tables_have_no_check_and_show_no_markup(page):
    page.visit("source_list/raw")
    cells = page.locator("tr.column-row td:nth-child(3)")
    expect(cells).to_contain_text(["dq: no check of its own", "dq: 0 of 100; 1 open issue", "dq: no check."])
    texts = list(map(visible_text, cells.all()))

    expect(search(page, "products")).to_contain_text(["dq: no check."])
    # This model's description must stay as it is.
    expect(search(page, "forecast")).to_contain_text(["dq: no check"])
    results = search(page, "onerror")
    expect(results).to_contain_text(["refunds"])
    expect(results.locator("img")).to_have_count(0)
    texts.append(visible_text(results))
    assert "<img src=x" in texts[-1] and not re.search(r"[*`]|&#|(^|\s)- ", " ".join(texts))
    page.reload()


def test_the_notes_add_no_serious_accessibility_fault(page):
    def faults(file):
        page.visit("overview", file)
        expect(page.get_by_text("Our shop")).to_be_visible()
        on_front_page = serious_accessibility_faults(page)
        open_table(page, "model/model.site.revenue", file)
        # The site draws every label of meta too pale, so these count as one fault, whatever they say.
        return {
            re.sub("(<dt .*?>).*", r"\1", fault)
            for fault in on_front_page + serious_accessibility_faults(page)
        }

    assert faults("index.html") - faults("without_notes/index.html") == set()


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
