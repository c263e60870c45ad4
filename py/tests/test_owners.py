"""Letter case does not tell owners apart."""

import csv
import io

import pytest

import dq


@pytest.fixture
def spellings(shop):
    """Return a project that spells one owner in four ways. Half of that owner's checks fail."""
    shop.test(shop.model("orders", meta={"owner": "finance"}), "fail", name="a")
    shop.test(shop.model("payments", meta={"owner": "Finance"}), name="b")
    shop.test(shop.model("refunds", meta={"owner": ["finance", "fiNance", "Éva"]}), "fail", name="c")
    shop.test(shop.model("visits", meta={"owner": "éva"}), name="d", meta={"owner": "finanCe"})
    return shop


def test_an_owner_has_one_score_under_one_spelling(spellings):
    def scores(*arguments):
        text = spellings.text("--by", "owner", "--format", "csv", *arguments)
        return [(row["label"], row["score"], row["checks"]) for row in csv.DictReader(io.StringIO(text))]

    assert scores() == [("Éva", "0", "1"), ("Finance", "50", "4")]
    assert scores("--select", "orders") == [("Finance", "0", "1")]


@pytest.mark.parametrize("selector", ["owner:finance", "owner:FINANCE", "owner:FIN*"])
def test_a_selector_matches_every_spelling(spellings, selector):
    assert len(spellings.card("--select", selector)["checks"]) == 4
    assert spellings.card("--exclude", selector)["checks"] == []
    assert dq.score(spellings.target, select=selector).score == 50


def test_a_list_of_owners_names_each_once(spellings):
    (incident,) = spellings.card("--select", "refunds")["incidents"]
    assert incident["owners"] == ["finance", "Éva"]


def test_a_tag_keeps_its_case_as_in_dbt(shop):
    shop.test(shop.model("orders", tags=["finance"]))
    assert "matches no asset" in shop.refusal("--select", "tag:Finance")


def test_an_alert_reaches_the_owner_in_any_spelling(alerting):
    alerting.configure({"to": alerting.webhook.url(), "select": "owner:Finance"})
    assert alerting.step(revenue="fail", customers="fail") == "1 new"
    assert "revenue" in alerting.message and "customers" not in alerting.message
