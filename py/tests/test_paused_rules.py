"""The checks of rulesets in the scorecard, the gate and the history: their selector, and pausing them."""

import pytest

from builders import Artifacts, days_ago


def rule_meta(alias, **meta):
    return {"dq_ruleset": "orders", "dq_rule": alias, **meta}


@pytest.fixture
def shop(tmp_path):
    """A project whose rule `keyed` failed three days ago, beside a rule and a test that passed."""
    shop = Artifacts(tmp_path)
    orders = shop.model("orders")
    shop.new_run(days_ago(3))
    shop.keyed = shop.test(orders, "fail", "dbt.unique", "keyed", rule_meta("keyed", owner="ann"))
    shop.passing = [shop.test(orders, name="filled", meta=rule_meta("filled")), shop.test(orders, name="own")]
    return shop


def run_again(shop, days):
    shop.new_run(days_ago(days))
    for test_id in shop.passing:
        shop.result(test_id, "pass")


def pause(shop, *test_ids):
    shop.manifest["disabled"] = {test_id: [shop.manifest["nodes"].pop(test_id)] for test_id in test_ids}


def test_a_pause_is_visible_gives_no_coverage_and_does_not_end_a_fault(shop):
    failing = shop.card()
    since = failing["checks"][0]["since"]
    pause(shop, shop.keyed)
    for days in (2, 1):
        run_again(shop, days)
        card = shop.card()
        assert [(check["rule"], check["issue"], check["since"]) for check in card["paused"]] == [
            ("keyed", "failed", since)
        ]
        assert (card["project"]["checks"], card["resolved"]) == (2, [])
        assert "uniqueness" in card["assets"][0]["gaps"]
        assert "1 rule PAUSED" in shop.text() and "orders: keyed (its issue is not fixed)" in shop.text()
    assert "1 paused check" in shop.text("--show", "unchecked")
    shop.gate()
    assert any("not fixed" in notice for notice in shop.verdict["notices"])

    shop.manifest["nodes"][shop.keyed] = shop.manifest.pop("disabled")[shop.keyed][0]
    run_again(shop, 0)
    (resumed,) = (check for check in shop.card()["checks"] if check["id"] == shop.keyed)
    assert (resumed["result"], resumed["since"]) == ("failed", since)


def test_a_disabled_test_that_is_no_rule_is_not_paused(shop):
    pause(shop, shop.passing[1])
    shop.manifest["disabled"]["model.shop.old"] = [{"name": None}]
    assert shop.card()["paused"] == []


def test_selectors_reach_rules_even_while_they_are_paused(shop):
    def selected(*arguments):
        card = shop.card(*arguments)
        return [[check["name"] for check in card[key]] for key in ("checks", "paused")]

    assert selected("-s", "ruleset:orders") == [["keyed", "filled"], []]
    assert selected("--exclude", "ruleset:*") == [["own"], []]
    assert "'ruleset:orders'" in shop.refusal("-s", "ruleset:order")
    pause(shop, shop.keyed)
    assert selected("-s", "ruleset:orders") == [["filled"], ["keyed"]]
    assert selected("-s", "owner:ann") == [[], ["keyed"]]
    assert selected("-s", "own") == [["own"], []]


@pytest.mark.parametrize("is_ruleset_stored", [True, False])
def test_the_history_by_ruleset(shop, is_ruleset_stored):
    metas = [shop.manifest["nodes"][test_id]["config"]["meta"] for test_id in (shop.keyed, shop.passing[0])]
    for meta in metas if not is_ruleset_stored else ():
        del meta["dq_ruleset"]
    shop.card()
    if is_ruleset_stored:
        (shop.target / "manifest.json").unlink()
    else:
        for meta in metas:
            meta["dq_ruleset"] = "orders"
        shop.write()
    groups = shop.history("--by", "ruleset", "--days", 4)["groups"]
    assert {group["label"]: group["days"][0]["score"] for group in groups} == {
        "orders": 50,
        "(no ruleset)": 100,
    }
