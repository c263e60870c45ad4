"""A small project with two incidents, for the tests of the outputs and of the report."""

import yaml

from builders import days_ago

REASON = "The vendor is on it"
LAST_DAY = f"{days_ago(-30):%Y-%m-%d}"


def lose_people(shop):
    """Record a run with one issue, and then a run in which two children of `person` have orphans."""
    person = shop.model("person", meta={"owner": "ann"})
    children = {name: shop.model(name, [person]) for name in ("drug", "visit")}
    summary = shop.model("summary", children.values())
    shop.exposure("dashboard", summary)
    passing_ids = [shop.test(model, None) for model in (person, summary, shop.model("site"))]
    old_issue_id = shop.test(shop.model("note"), None, name="has_text", column_name="text")
    orphan_ids = [
        shop.test(
            child,
            None,
            "dbt.relationships",
            f"{name}_person",
            kwargs={"to": "ref('person')", "field": "id"},
            column_name="person_id",
            depends_on={"nodes": [person, child], "macros": ["macro.dbt.test_relationships"]},
        )
        for name, child in children.items()
    ]
    for days_back, failing_ids in ((1, [old_issue_id]), (0, [old_issue_id, *orphan_ids])):
        shop.new_run(days_ago(days_back))
        for check_id in (*passing_ids, old_issue_id, *orphan_ids):
            shop.result(check_id, "fail" if check_id in failing_ids else "pass")
        shop.card()
    return shop


def waive(shop, *names, key="check", reason=REASON, last_day=LAST_DAY):
    waivers = [{key: name, "reason": reason, "expires": last_day} for name in names]
    (shop.folder / "dq.yml").write_text(yaml.safe_dump({"gate": {"waivers": waivers}}))
