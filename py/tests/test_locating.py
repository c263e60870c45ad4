"""dq finds the project, its dq.yml and its artifacts from wherever dbt would."""

import json

import pytest

from builders import dq


@pytest.fixture(autouse=True)
def project(shop, monkeypatch):
    orders = shop.model("orders")
    shop.test(orders)
    shop.test(orders, "fail", meta={"severity": "low"})
    shop.write()
    (shop.folder / "dbt_project.yml").write_text("name: shop\n")
    # With this weight the score is 2 / (2 + 8), so a score of 20 shows that dq.yml was read.
    (shop.folder / "dq.yml").write_bytes(b"\xef\xbb\xbfweights:\r\n  Low: '8'\r\n")
    monkeypatch.chdir(shop.folder)


def score(*arguments, **options):
    return json.loads(dq("score", "--format", "json", *arguments, **options).stdout)["project"]["score"]


def test_from_a_subfolder(shop, monkeypatch):
    monkeypatch.chdir(shop.target)
    assert score() == 20


def test_target_path_alone(shop, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert score("--target-path", shop.target) == 20


def test_dbts_environment_variables(shop, monkeypatch, tmp_path_factory):
    shop.target.rename(shop.folder / "out")
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert score(env={"DBT_PROJECT_DIR": str(shop.folder), "DBT_TARGET_PATH": "out"}) == 20


def test_target_path_in_dbt_project_yml(shop):
    shop.target.rename(shop.folder / "out")
    (shop.folder / "dbt_project.yml").write_text("name: shop\ntarget-path: out\n")
    assert score() == 20
