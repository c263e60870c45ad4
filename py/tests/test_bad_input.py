"""Bad artifacts and bad settings end in exit code 2, with one line that says what to do."""

import json

import pytest

from builders import dq, metadata


@pytest.fixture(autouse=True)
def one_test(shop):
    shop.test(shop.model("orders"))
    shop.write()


@pytest.mark.parametrize("name", ["manifest.json", "run_results.json"])
def test_a_missing_artifact(shop, name):
    (shop.target / name).unlink()
    assert f"no {name}" in shop.refusal(write=False) and "dbt test" in shop.refusal(write=False)


@pytest.mark.parametrize("name", ["manifest.json", "run_results.json", "sources.json"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"metadata": {"dbt_sch', "cut short"),
        (b"\x1f\x8b\x08\xff", "not valid JSON"),
        (b'{"x":' * 100_000, "not valid JSON"),
        (b"[]", "as dbt writes it"),
        (b'{"metadata": {}}', "no dbt schema"),
    ],
    ids=range(6),
)
def test_a_damaged_artifact(shop, name, content, cause):
    (shop.target / name).write_bytes(content)
    message = shop.refusal(write=False)
    assert name in message and cause in message and "again" in message


def test_a_manifest_that_is_cut_short_at_any_point(shop):
    manifest_json = json.dumps(shop.manifest).encode()
    for end in range(1, len(manifest_json), 7):
        (shop.target / "manifest.json").write_bytes(manifest_json[:end])
        assert "cut short" in shop.refusal(write=False)


def test_swapped_artifacts(shop):
    shop.manifest, shop.run_results = shop.run_results, shop.manifest
    assert "swapped" in shop.refusal()


def test_artifacts_of_two_projects(shop):
    shop.run_results["results"] = [{"unique_id": "test.other.not_null_a.1", "status": "pass"}]
    assert "another project" in shop.refusal()


def test_artifacts_of_a_dbt_that_is_too_old(shop):
    shop.manifest = {"metadata": metadata("manifest/v8", dbt_version="1.4.9"), "nodes": []}
    assert "dbt 1.4.9" in shop.refusal() and "1.5" in shop.refusal()


def test_an_oversized_artifact_is_refused_unread(shop):
    with (shop.target / "manifest.json").open("wb") as file:
        file.truncate(1_000_000_001)
    assert "1 GB" in shop.refusal(write=False)


@pytest.mark.parametrize(
    ("which", "full_command"), [("generate", "docs generate"), ("compile", "compile"), ("run", "run")]
)
def test_results_of_a_command_that_runs_no_tests(shop, which, full_command):
    shop.run_results["args"]["which"] = which
    assert f"`dbt {full_command}`" in shop.refusal() and "`dbt test`" in shop.refusal()


def test_compiled_results_that_do_not_name_their_command(shop):
    shop.run_results["args"] = {}
    shop.run_results["results"][0]["status"] = "success"
    assert "docs generate" in shop.refusal()


@pytest.mark.parametrize(
    ("meta", "hint"),
    [
        ({"dimension": "completness"}, "Did you mean 'completeness'?"),
        ({"dimension": ["validity", "accuracy"]}, "not a dimension"),
        ({"severity": "critcal"}, "Did you mean 'critical'?"),
        ({"severity": "warn"}, "dbt's own severity"),
        ({"scored": "never"}, "true or false"),
    ],
)
def test_unknown_words_in_meta(shop, meta, hint):
    shop.test("model.shop.orders", name="my_test", meta=meta, original_file_path="models\\orders.yml")
    assert hint in shop.refusal() and "test my_test (models/orders.yml)" in shop.refusal()


def test_unknown_word_in_not_applicable(shop):
    shop.model("items", meta={"dq_not_applicable": ["timelyness"]}, patch_path="shop://models/items.yml")
    assert "models/items.yml" in shop.refusal() and "'timeliness'?" in shop.refusal()


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("wieghts: {}", "Did you mean 'weights'?"),
        ("- a", "key: value"),
        ("weights:\n\tlow: 1", "line 2"),
        ("weights: {low: 1}\nweights: {high: 4}", "given twice"),
        ("weights: [1]", "critical: 10"),
        ("weights: {low: 0}", "from 1"),
        ("weights: {low: true}", "from 1"),
        ("weights: {lo: 1}", "'low'?"),
        ("test_dimensions: {mine: valid}", "'validity'?"),
        ("weights: !!python/object:os.system {}", "not valid YAML"),
        ("a: 2024-13-45", "not valid YAML"),
        ("#" * 1_000_001, "1 MB"),
    ],
    ids=range(12),
)
def test_bad_dq_yml(shop, text, hint):
    (shop.folder / "dq.yml").write_text(text)
    assert hint in shop.refusal() and "dq.yml" in shop.refusal()


def test_an_output_that_cannot_be_written(shop):
    assert "Cannot write" in shop.refusal("--output", shop.target / "manifest.json/x")
    assert "dbt's artifacts" in shop.refusal("--output", shop.target / "manifest.json")


def test_outside_a_project(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("nowhere"))
    response = dq("score")
    assert response.exit_code == 2 and "--project-dir" in response.stderr


def nested_aliases(template):
    """Return YAML in which each of 11 levels repeats the level before it nine times."""
    levels = (f"l{n}: &l{n} " + template.format(", ".join([f"*l{n - 1}"] * 9)) for n in range(1, 12))
    return "\n".join(["l0: &l0 {a: b}", *levels, "max_age_days: *l11"])


@pytest.mark.parametrize("text", [nested_aliases("[{}]"), nested_aliases("{{<<: [{}]}}"), "weights: &a [*a]"])
@pytest.mark.parametrize("name", ["dq.yml", "dbt_project.yml"])
def test_yaml_that_aliases_blow_up_is_refused(shop, name, text):
    shop.test(shop.model("orders"))
    (shop.folder / name).write_text(text)
    assert "its aliases" in shop.refusal()
