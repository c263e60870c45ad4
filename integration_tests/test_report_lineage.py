"""The report's lineage graphs, in Chromium."""

import random

import pytest
from playwright.sync_api import expect

from builders import Artifacts
from incident_story import lose_people
from report_pages import OVERPRINTED_LABELS_JS, section, visiting, write_report

# Returns the label of each node of the first graph, and those of the nodes that are linked to it.
FEEDERS_JS = """() => Object.fromEntries([...document.querySelector(".graph").querySelectorAll(".node")].map(
    (node) => [node.querySelector("b").textContent, node.title.split("fed by ")[1]?.split(", ") ?? []]))"""
CUT_OFF_LABELS_JS = """() => [...document.querySelectorAll(".graph .node, .graph .node b")]
    .filter((node) => node.scrollHeight > node.clientHeight + 1).map((node) => node.textContent)"""


@pytest.fixture
def visit(browser, tmp_path_factory):
    clinic = lose_people(Artifacts(tmp_path_factory.mktemp("clinic")))
    with visiting(browser, write_report(clinic)) as open_address:
        yield open_address


def test_an_incident_is_drawn_from_its_cause_to_the_exposures_with_each_state(visit):
    page = visit()
    assert page.evaluate(FEEDERS_JS) == {
        "person": [],
        "drug": ["person"],
        "visit": ["person"],
        "summary": ["drug", "visit"],
        "dashboard": ["summary"],
    }
    graph = page.locator(".graph").first
    expect(graph.locator(".node small")).to_have_text(
        ["cause · ✓ 1 passed", "✕ 1 failed", "✕ 1 failed", "✓ 1 passed", "exposure"]
    )
    # What passes amid an incident is not green.
    expect(graph.locator(".passed")).to_have_count(0)

    section(page, "Fix first").locator("a.name").first.click()
    expect(section(page, "Where it shows").locator("tbody tr")).to_have_count(2)
    page.locator(".node", has_text="drug").first.click()
    expect(section(page, "What feeds it").locator("li")).to_have_text(["person directly✓ 1 passed"])
    assert page.evaluate(FEEDERS_JS) == {"person": [], "drug": ["person"], "summary": ["drug"]}
    expect(section(page, "What it feeds").locator("li")).to_contain_text(["dashboard", "summary"])
    expect(section(page, "Incidents").locator("li")).to_have_count(1)


def test_a_model_that_reads_its_own_table_as_a_source_is_drawn(visit, tmp_path):
    shop = Artifacts(tmp_path)
    source = shop.source("ledger", relation_name="main.ledger")
    model = shop.model("ledger", [source], relation_name="main.ledger")
    shop.test(model, "fail")
    shop.exposure("books", model)
    path = write_report(shop)
    assert visit(file=path).evaluate(FEEDERS_JS).keys() == {"ledger", "raw.ledger", "books"}
    assert visit(f"asset?id={source}", path).evaluate(FEEDERS_JS).keys() == {"ledger", "raw.ledger"}


def test_among_2000_models_it_stays_small_and_true(visit, tmp_path):
    shop, generator = Artifacts(tmp_path), random.Random(0)
    layers = [[shop.source("events")]]
    shop.test(layers[0][0], "fail", meta={"severity": "critical"})
    ancestors = {"raw.events": set()}
    for depth in range(20):
        layers.append([])
        for number in range(100):
            parents = set(generator.choices(layers[-2] + generator.choice(layers[:-1]), k=3))
            name = f"int_billing__invoice_lines_{depth}_{number}"
            labels = [parent.split(".", 2)[2] for parent in sorted(parents)]
            ancestors[name] = set(labels).union(*(ancestors[label] for label in labels))
            layers[-1].append(shop.model(name, sorted(parents)))
            shop.test(layers[-1][-1], "fail" if generator.random() < 0.01 else "pass", "dbt.unique")
    for number, model in enumerate(layers[-1][:30]):
        shop.exposure(f"board_{number}", model)
        label = model.split(".", 2)[2]
        ancestors[f"board_{number}"] = ancestors[label] | {label}
    path = write_report(shop)

    for size in ((1366, 650), (360, 700)):
        page = visit(file=path, size=size)
        feeders = page.evaluate(FEEDERS_JS)
        assert 6 <= len(feeders) <= 12 and any(label.startswith("board_") for label in feeders)
        assert [label for label in feeders if not feeders[label]] == ["raw.events"]
        assert all(set(feeders[label]) <= ancestors[label] for label in feeders)
        # The other failures downstream have other causes.
        expect(page.locator(".graph").first.locator(".failed:not(.is-apart)")).to_have_count(1)
        drawn_models = sum(label.startswith("int_") for label in feeders)
        expect(page.locator("details").first).to_contain_text(f"{2000 - drawn_models:,} models")
        assert page.evaluate(OVERPRINTED_LABELS_JS) == [] and page.evaluate(CUT_OFF_LABELS_JS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]

    page = visit("asset?id=source.shop.raw.events", path)
    expect(page.locator(".graph .node")).to_have_count(5)
    expect(section(page, "What it feeds")).to_contain_text("2,000 models")
