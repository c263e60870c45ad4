"""The dictionary's page in Chromium: on a prepared document, and on one that was measured through dbt."""

import json
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from dq.features.dictionary.page.html import to_html
from dq.features.dictionary.page.rich_text import rich_text
from dq.features.dictionary.records import JUDGEMENT_FIELDS, Summary
from harness.browser import serious_accessibility_faults, watched_page
from harness.case import Sql, Table
from harness.projects import Project

PHONE = {"width": 360, "height": 800}
MARKDOWN = """# Net of VAT
Uses **bold**, `code` and [the wiki](https://example.com/wiki), but [no script](javascript:alert(1)).
![a chart](https://example.com/chart.png) <img src=x onerror=alert(1)> </script>

- first
- second

| code | meaning |
|---|---|
| A | a_very_long_word_that_would_not_fit_on_the_screen_of_any_phone_in_one_piece |
"""


def entry(definition, owners, **fields):
    return {
        **dict.fromkeys(JUDGEMENT_FIELDS),
        "definition": definition,
        "definition_fault": None if definition else "no definition",
        "owners": owners,
        "place": "models/schema.yml:1",
        **{key: [] for key in ("checks", "findings", "untested")},
        **fields,
    }


def column(name, definition, owners, **fields):
    measured = {"type": "VARCHAR", "nulls": 0, "distinct": 4, "min": None, "max": None, "personal": False}
    return entry(definition, owners, name=name, **measured | fields)


def table(label, definition, owners, columns, **fields):
    kind = "source" if "." in label else "model"
    measured = {"asset": f"{kind}.shop.{label}", "label": label, "kind": kind, "rows": 2000}
    return entry(definition, owners, **measured, columns=columns, **fields)


def finding(kind, level, column_name=None, claimed="nothing", measured="it differs"):
    fields = {"kind": kind, "level": level, "column": column_name, "claimed": claimed, "measured": measured}
    return fields | {"proof": "measured", "place": "models/schema.yml:7"}


def check(name, result):
    return {"key": "0f", "name": name, "result": result, "measured_at": datetime(2024, 3, 5, 6, tzinfo=UTC)}


def document(tables, unread_tables=()):
    columns = [column for table in tables for column in table["columns"]]
    defined_count = sum(not column["definition_fault"] for column in columns)
    return {
        "dictionary": "shop",
        "measured_at": datetime.now(UTC),
        "summary": Summary(len(tables), len(columns), len(columns), defined_count, 100, 5, 1, 0, 0, 0),
        "notices": [],
        "tables": tables,
        "unread_tables": unread_tables,
    }


SHOP = document(
    [
        table(
            "payments",
            "Charges.",
            ["Finance"],
            [
                column("note", "Free text on the status of the charge.", ["Finance"]),
                column("order_status", None, ["Finance"], findings=[finding("undocumented_column", "major")]),
                column("net", MARKDOWN, ["finance", "growth"], nulls=1, min=-(2**63) + 1, max=1e16),
            ],
            findings=[finding("grain_mismatch", "blocking", claimed="one row per order")],
            checks=[check("row_count", "passed")],
        ),
        table(
            "raw.orders",
            "Confirmed baskets.",
            [],
            [
                *(column(f"extra_{number}", "A spare field.", []) for number in range(60)),
                column(
                    "Status",
                    "How far it has come.",
                    [],
                    nulls=500,
                    values=["Lost", "placed"],
                    allowed=[
                        {
                            "sources": ["the description"],
                            "values": ["placed", *(f"step {number}" for number in range(30))],
                            "rows_outside": 3,
                            "values_outside": ["Lost"],
                        }
                    ],
                    findings=[finding("value_set_mismatch", "blocking", "Status")],
                    untested=[{"text": "Set by `ops` at night.", "reason": "dq could not read it"}],
                    checks=[check("not_null", "passed"), check("dq.regex", "error")],
                ),
            ],
            findings=[finding("missing_owner", "minor")],
        ),
    ],
    [entry("Old.", ["growth"], asset="model.shop.gone", label="gone", kind="model", error="it is not built")],
)
STATUS_ADDRESS = "table?id=source.shop.raw.orders&column=sTATUS"


@pytest.fixture(scope="module")
def shop_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "dictionary.html"
    path.write_text(to_html(SHOP), encoding="utf-8")
    return path


@pytest.fixture
def page(browser, shop_file):
    with watched_page(browser, "file:") as page:

        def visit(address):
            page.evaluate("document.querySelector('main')?.replaceChildren()")
            page.goto(f"{shop_file.as_uri()}#/{address}")
            page.locator("h1").wait_for(state="attached")

        page.visit = visit
        yield page
        assert page.faults == []


def listed_names(page):
    return page.locator(".entry .name:is(a)").all_inner_texts()


def row_of(page, column_name):
    return page.locator(".of-column", has=page.get_by_role("link", name=column_name, exact=True))


def test_a_column_a_search_and_a_filter_each_have_an_address(page):
    page.visit(STATUS_ADDRESS)
    linked = page.locator("[data-linked]:focus")
    assert "raw.orders" in linked.inner_text() and 0 <= linked.bounding_box()["y"] < 600
    page.visit("table?id=source.shop.raw.orders&column=dropped")
    assert "no such column" in page.locator("main").inner_text()
    page.visit("table?id=model.shop.gone")
    assert "not read it is not built" in page.locator(".measured").inner_text()

    page.visit("")
    page.get_by_label("Search").fill("status")
    page.locator("[name=owner]").select_option("Finance")
    address = page.url.partition("#/")[2]
    page.reload()
    assert (address, listed_names(page)) == ("?q=status&owner=Finance", ["order_status", "note"])
    page.get_by_role("link", name="note").focus()
    page.keyboard.press("Enter")
    assert "Free text" in page.locator("[data-linked]:focus").inner_text()
    page.go_back()
    assert page.locator("a:focus").inner_text() == "note"


def test_search_finds_full_names_and_owners_and_ranks_and_highlights(page):
    page.visit("")
    for search, names, marks in (
        ("status", ["Status", "order_status", "note"], {"Status", "status"}),
        ("raw.orders.status", ["Status"], {"raw", "orders", "Status"}),
        ("growth", ["gone", "net"], {"growth"}),
        ("lost", ["Status"], {"Lost"}),
    ):
        page.get_by_label("Search").fill(search)
        assert (listed_names(page), set(page.locator("mark").all_inner_texts())) == (names, marks)


def test_filters_find_findings_on_tables_missing_owners_and_each_of_two_owners(page):
    for query, names in {
        "show=findings": ["payments", "Status"],
        "owner=growth": ["gone", "net"],
        "owner=finance": ["payments", "note", "order_status", "net"],
        "show=undefined": ["order_status"],
        "show=no_owner&q=status": ["Status"],
        "show=outside": ["Status"],
    }.items():
        page.visit(f"?{query}")
        assert listed_names(page) == names, query
    owners = page.locator("[name=owner] option").all_inner_texts()
    assert owners == ["All", "(no owner)", "Finance", "growth"]


def test_one_list_has_everything_that_needs_work_worst_first(page):
    def tasks():
        names = page.locator(".task .name").all_inner_texts()
        titles = [text[2:] for text in page.locator(".task .pill").all_inner_texts()]
        return list(zip(names, titles, strict=True))

    page.visit("work")
    assert tasks() == [
        ("gone", "not read"),
        ("payments", "grain mismatch"),
        ("raw.orders.Status", "value set mismatch"),
        ("payments.order_status", "no definition"),
        ("raw.orders.Status", "not checked (error)"),
        ("raw.orders.Status", "untested"),
        ("raw.orders", "no owner"),
    ]
    assert page.locator("nav small").inner_text() == "7"
    page.visit("work?level=blocking&owner=finance")
    assert tasks() == [("payments", "grain mismatch")]


def test_markdown_is_drawn_and_nothing_in_it_runs_or_is_fetched(page):
    page.visit("table?id=model.shop.payments")
    prose = row_of(page, "net").locator(".prose")
    links = {link.inner_text(): link.get_attribute("href") for link in prose.locator("a").all()}
    assert links == {"the wiki": "https://example.com/wiki", "a chart": "https://example.com/chart.png"}
    assert prose.locator("strong, code, li, th").all_inner_texts() == [
        *("bold", "code", "first", "second", "code", "meaning")
    ]
    assert "but no script. a chart <img src=x onerror=alert(1)> </script>" in prose.inner_text()


@pytest.mark.parametrize("text", ["snake_case and more_of_it", "1.5 times - or #2", "Plain: 'x' (y)!"])
def test_text_without_markdown_stays_as_it_is(text):
    assert rich_text(text) == text
    assert rich_text(f"{text}\n") == [["p", text]]


def test_markdown_that_is_nested_too_deeply_stays_text():
    text = "*" * 3000 + "a" + "*" * 3000
    assert rich_text(text) == text


def test_measurements_are_exact_and_results_are_dated(page):
    page.visit("table?id=model.shop.payments")
    measured = row_of(page, "net").locator(".measured").inner_text()
    assert "1 null (<0.1%)" in measured and "-9223372036854775807 to 10000000000000000" in measured
    page.visit(STATUS_ADDRESS)
    status = row_of(page, "Status")
    assert "500 null (25%)" in status.inner_text()
    assert status.locator(".check .soft").all_inner_texts() == ["ran 5 Mar 2024, 06:00 UTC"] * 2
    assert status.locator(".outside").all_text_contents() == ["Lost (not allowed)"]
    # With no report beside the page, nothing links to one.
    assert status.locator(".check a").count() == page.get_by_role("link", name="report").count() == 0


def test_every_screen_fits_a_phone_and_is_accessible(page):
    page.set_viewport_size(PHONE)
    for address in ("?q=status", "work", "table?id=model.shop.payments&column=net", "?q=nowhere"):
        page.visit(address)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], address
        assert serious_accessibility_faults(page) == [], address
    page.visit("?q=raw.orders.status")
    titles = page.locator(".part-title")
    assert titles.all_text_contents() == ["Written", "Measured", "Checks"]
    assert all(title.bounding_box()["width"] > 100 for title in titles.all())


def test_printing_shows_every_row_and_every_value(page):
    page.visit("")
    assert "Status" not in listed_names(page)
    page.pdf()
    assert len(listed_names(page)) == 67 and page.get_by_text("step 29").is_visible()


def test_a_project_through_dbt(duckdb, browser, tmp_path):
    rows = [
        (number, "Lost" if number == 1 else "open", "secret" if number < 3 else "web", 1 + number % 2, "hush")
        for number in range(1, 21)
    ]
    types = {"id": "integer", "state": "text", "channel": "text", "tier": "decimal(4,1)", "illness": "text"}
    amounts = Table({"amount": "decimal(38,2)"}, [(Sql("12345678901234567890.12"),), (Sql("0.10"),)])
    duckdb.load("paged", {"orders": Table(types, rows), "amounts": amounts})

    def allows(*values):
        return [{"accepted_values": {"arguments": {"values": list(values)}}}]

    def meta(**keys):
        return {"config": {"meta": keys}}

    columns = [
        {"name": "id", "description": "Printed on the slip. Unique.", "data_tests": ["not_null"]},
        {"name": "state", "description": "One of open or closed.", "data_tests": allows("closed", "open")}
        | meta(classification="public", owner=["finance", "growth"]),
        {"name": "channel", "data_type": "text", "data_tests": allows("web", "shop")},
        {"name": "tier", "description": "The loyalty level. Never null."}
        | meta(classification="public", term="Tier"),
        {"name": "illness", "data_tests": allows("hush", "quiet")} | meta(personal=True),
    ]
    tables = [
        {"name": "orders", "columns": columns, **meta(owner="checkout")},
        {"name": "amounts", **meta(classification="public")},
        {"name": "unbuilt"},
    ]
    project = Project(tmp_path).create("paged", models={"dq": {"+enabled": False}})
    project.connect(duckdb.profile("paged"))
    project.write("models/schema.yml", {"sources": [{"name": "raw", "schema": "paged", "tables": tables}]})
    term = {"name": "Tier", "constraints": {"possible_values": {"values": [1, 3]}}}
    project.write("glossary.yml", {"terms": [term]})
    project.install_package()
    project.dq("run")
    project.dq("report")
    duckdb.run("update paged.orders set id = null where id > 15")
    completed = project.dq("dictionary", "build")
    assert completed.returncode == 0, completed.stderr

    as_json = (tmp_path / "target/dq_dictionary.json").read_text()
    page_file = tmp_path / "target/dq_dictionary.html"
    assert not any(word in as_json + page_file.read_text() for word in ("secret", "hush", "quiet"))
    generated = json.loads(as_json)
    orders = {column["name"]: column for column in generated["tables"][1]["columns"]}
    lists = {name: [tuple(found.values()) for found in column["allowed"]] for name, column in orders.items()}
    assert lists == {
        "id": [],
        "state": [(["the description", "the test accepted_values"], ["open", "closed"], 1, ["Lost"])],
        "channel": [(["the test accepted_values"], ["web", "shop"], 2, [])],
        "tier": [(["the term Tier"], ["1", "3"], 10, ["2.0"])],
        "illness": [(["the test accepted_values"], None, 0, [])],
    }
    assert (orders["state"]["owners"], orders["id"]["owners"]) == (["finance", "growth"], ["checkout"])
    assert not orders["tier"]["reliable"] and generated["summary"]["reliable_columns"] == 0
    assert '"max": 12345678901234567890.12,' in as_json
    assert not orders["id"]["reliable"] and generated["summary"]["documented_columns"] == 5

    with watched_page(browser, "file:") as page:
        page.goto(page_file.as_uri())
        assert "3 of 6 columns defined" in page.locator(".figures").inner_text()
        assert "0.1 to 12345678901234567890.12" in row_of(page, "amount").inner_text()
        assert "leave out 1 table" in page.locator(".notices").inner_text()
        assert "out of date not_null" in row_of(page, "id").inner_text()
        assert "it passed, but it now has 5 nulls · ran " in row_of(page, "id").inner_text()
        assert "2 rows (10%) outside the allowed values" in row_of(page, "channel").inner_text()
        row_of(page, "id").get_by_role("link", name="not_null").click()
        page.wait_for_url("**/dq_report.html#/check?key=*")
        page.get_by_role("heading", name="raw.orders.id", level=1).wait_for()
        page.goto(f"{page_file.as_uri()}#/table?id={quote('source.paged.raw.orders')}")
        page.get_by_role("link", name="Its quality in the report").click()
        page.wait_for_url("**/dq_report.html#/asset?id=*")
        assert "raw.orders" in page.locator("h1").inner_text() and page.faults == []


def test_a_table_that_failed_to_build_says_so_and_is_not_relied_on(duckdb, browser, tmp_path):
    project = Project(tmp_path).create("leftover", models={"dq": {"+enabled": False}})
    project.connect(duckdb.profile("leftover"))
    column = {"name": "id", "description": "Printed on the slip. Unique.", "data_tests": ["not_null"]}
    models = [
        {"name": name, "config": {"meta": {"owner": "ann"}}, "columns": [column]} for name in ("bad", "good")
    ]
    project.write("models/schema.yml", {"models": models})
    project.write("models/bad.sql", "{{ config(materialized='table') }} select {{ var('id', 1) }} as id")
    project.write("models/good.sql", "select 1 as id")
    project.install_package()
    project.dbt("run")
    project.dbt("build", "--vars", "id: no_such_column", exits=[1])
    assert project.dq("dictionary", "build").returncode == 0

    with watched_page(browser, "file:") as page:
        address = (tmp_path / "target/dq_dictionary.html").as_uri()
        page.goto(f"{address}#/work")
        assert "model bad failed to build" in page.locator(".task").first.inner_text()
        page.goto(f"{address}#/?show=reliable")
        assert page.locator(".entries h2").all_inner_texts() == ["good"]
