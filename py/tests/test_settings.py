"""Settings in the var dq_settings, in dq.yml, or in both."""

import json

import pytest

from builders import days_ago, dq
from dq.config.settings import load_settings

# The project below scores 40 with the default weights, 20 with these and 50 with the lighter ones.
HEAVY = {"weights": {"high": 8}}
LIGHT = {"weights": {"high": 2}}


@pytest.fixture(autouse=True)
def one_pass_and_one_failure(shop):
    orders = shop.model("orders")
    shop.new_run(days_ago(0))
    shop.test(orders, "pass", "shop.positive")
    shop.test(orders, "fail", meta={"severity": "high"})


def write_yaml(shop, name, content):
    (shop.folder / name).write_text(json.dumps(content))


def set_var(shop, value):
    write_yaml(shop, "dbt_project.yml", {"name": "shop", "vars": {"dq_settings": value}})


def add_views(shop, resolved_var, materialized="dq_history"):
    config = {"materialized": materialized, "meta": {"dq_settings": resolved_var}}
    shop.model("dq_latest_results", package="dq", config=config)


def score_and_notices(shop, *arguments):
    card = shop.card(*arguments)
    return card["project"]["score"], card["notices"]


def test_the_var_alone_serves_the_score_the_history_and_the_gate(shop):
    settings = HEAVY | {"test_dimensions": {"positive": "accuracy"}, "max_age_days": 0}
    set_var(shop, settings)
    add_views(shop, settings)
    assert score_and_notices(shop) == (20, [])
    assert shop.card()["checks"][0]["dimension"] == "accuracy"
    assert [run["score"] for run in shop.history()["runs"]] == [20]
    assert len(shop.gate("--min-score", 30)) == len(shop.gate("--min-score", 10)) + 1
    assert load_settings(shop.folder).max_age_days == 0


@pytest.mark.parametrize(
    ("project_vars", "vars_yml", "score"),
    [
        ({"dq": {"dq_settings": HEAVY}}, None, 20),
        ({"dq_settings": LIGHT, "dq": {"dq_settings": HEAVY}}, None, 20),
        ({"dq_settings": HEAVY, "dq": {"dq_history": True}}, None, 20),
        ({"dq_settings": HEAVY, "dq": {"dq_settings": None}}, None, 40),
        ({"dq_settings": HEAVY, "dq": "text"}, None, 20),
        ({"shop": {"dq_settings": HEAVY}}, None, 40),
        (["dq_settings"], None, 40),
        (None, {"dq_settings": HEAVY}, 20),
        ({}, {"dq_settings": LIGHT, "dq": {"dq_settings": HEAVY}}, 20),
        ({"other": 1}, {"dq_settings": HEAVY}, 40),
    ],
)
def test_the_var_is_found_where_dbt_finds_it(shop, project_vars, vars_yml, score):
    write_yaml(shop, "dbt_project.yml", {"name": "shop", "vars": project_vars})
    if vars_yml:
        write_yaml(shop, "vars.yml", {"vars": vars_yml})
    assert score_and_notices(shop) == (score, [])


def test_dq_yml_alone_is_silent_while_the_history_is_off(shop):
    write_yaml(shop, "dq.yml", HEAVY)
    add_views(shop, {}, materialized="ephemeral")
    assert score_and_notices(shop) == (20, [])


def test_a_copy_of_the_whole_of_dq_yml_is_silent(shop):
    write_yaml(shop, "dq.yml", HEAVY | {"gate": {"min_score": 10}})
    copy = {"weights": {"HIGH": "8", "low": 1}, "gate": {"min_score": 10}}
    set_var(shop, copy)
    add_views(shop, copy)
    assert score_and_notices(shop) == (20, [])


def test_each_key_may_come_from_either_place(shop):
    write_yaml(shop, "dq.yml", {"max_age_days": 3, "weights": None})
    set_var(shop, HEAVY)
    assert score_and_notices(shop) == (20, [])
    assert load_settings(shop.folder).max_age_days == 3


@pytest.mark.parametrize("has_views", [False, True])
def test_dq_yml_replaces_the_whole_key_and_one_notice_says_so(shop, has_views):
    write_yaml(shop, "dq.yml", HEAVY)
    set_var(shop, {"weights": {"medium": 9}})
    if has_views:
        add_views(shop, {"weights": {"medium": 9}})
    score, (notice,) = score_and_notices(shop)
    assert score == 20 and notice.endswith("Keep weights in the var only.")


def test_keys_that_the_views_cannot_see_are_to_be_moved(shop):
    add_views(shop, {})
    assert score_and_notices(shop) == (40, [])
    write_yaml(shop, "dq.yml", {"max_age_days": 7})
    assert score_and_notices(shop) == (40, [])
    write_yaml(shop, "dq.yml", HEAVY | {"max_age_days": 3})
    score, (notice,) = score_and_notices(shop)
    assert score == 20 and "Move weights and max_age_days from dq.yml to the var dq_settings" in notice
    add_views(shop, {"weights": {"HIGH": 8}, "max_age_days": 3})
    assert score_and_notices(shop) == (20, [])


@pytest.mark.parametrize(
    ("resolved_var", "cause"),
    [(LIGHT, "other weights"), ({}, "other weights"), ({"weights": {"high": 0}}, "a bad value")],
)
def test_it_says_when_dbt_ran_with_another_value(shop, resolved_var, cause):
    set_var(shop, HEAVY)
    add_views(shop, resolved_var)
    score, (notice,) = score_and_notices(shop)
    assert score == 20 and f"dbt ran with {cause} in the var dq_settings" in notice


@pytest.mark.parametrize("materialized", ["dq_history", "ephemeral"])
def test_artifacts_without_their_project_take_the_var_from_the_manifest(shop, materialized):
    add_views(shop, HEAVY, materialized)
    assert score_and_notices(shop) == (20, [])
    write_yaml(shop, "dq.yml", LIGHT)
    score, (notice,) = score_and_notices(shop)
    assert score == 50 and "dq.yml overrides weights" in notice


def test_the_var_on_the_command_line_is_not_ignored_in_silence(shop):
    shop.run_results["args"]["vars"] = {"dq_settings": HEAVY}
    score, (notice,) = score_and_notices(shop)
    assert score == 40 and "from --vars" in notice
    set_var(shop, HEAVY)
    assert score_and_notices(shop) == (20, [])


def test_notices_name_what_has_no_effect_in_the_var(shop):
    set_var(shop, {"test_dimensions": {"nto_null": "validity"}, "gate": {"min_score": 90}})
    assert shop.card()["notices"] == [
        "The var dq_settings gives a dimension to nto_null, which no test uses.",
        "dq does not read gate from the var dq_settings. Move gate to dq.yml.",
    ]


@pytest.mark.parametrize("name", ["dbt_project.yml", "vars.yml"])
@pytest.mark.parametrize(
    ("value", "hint"),
    [
        ({"weights": {"low": 0}}, "weights.low is 0"),
        ({"wieghts": {}}, "Did you mean 'weights'?"),
        ({"test_dimensions": {"mine": "valid"}}, "'validity'?"),
        (["weights"], "key: value"),
        ({"max_age_days": "{{ env_var('AGE') }}"}, "Jinja"),
        ("{{ env_var('SETTINGS') }}", "Jinja"),
    ],
)
def test_a_bad_value_names_the_var_and_its_file(shop, name, value, hint):
    write_yaml(shop, name, {"vars": {"dq_settings": value}})
    message = shop.refusal("--target-path", shop.target)
    assert f"The var dq_settings in {shop.folder / name}: " in message and hint in message


@pytest.mark.parametrize(
    "content", [b"a:\n\tb: 1", b"- a", b"a: \xff", b"a: &a [*a]", b"#" * 1_000_001], ids=range(5)
)
def test_a_project_file_that_dq_cannot_read_stops_no_command(shop, content):
    project_file = shop.folder / "dbt_project.yml"
    project_file.write_bytes(content)
    assert score_and_notices(shop, "--target-path", shop.target) == (40, [])
    project_file.write_bytes(b"# dq_settings\n" + content)
    score, (notice,) = score_and_notices(shop, "--target-path", shop.target)
    assert score == 40 and "the var dq_settings" in notice and "dbt_project.yml" in notice
    assert dq("history", "--project-dir", shop.folder).exit_code == 0
    write_yaml(shop, "dq.yml", HEAVY)
    add_views(shop, HEAVY)
    assert score_and_notices(shop, "--target-path", shop.target) == (20, [])
