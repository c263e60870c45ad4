"""`dq init` adds the package, and changes nothing else in the project."""

import shutil

import pytest
import yaml

from builders import dq

ENTRY = "- local: vendor/dq"


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "packages:\n  ENTRY\n"),
        ("# nothing yet", "# nothing yet\npackages:\n  ENTRY\n"),
        ("packages:\n", "packages:\n  ENTRY\n"),
        ("packages:", "packages:\n  ENTRY\n"),
        ("packages: []  # none\n", "packages:  # none\n  ENTRY\n"),
        ("{}", "{packages: [{local: vendor/dq}]}\n"),
        ("packages: [{local: a}]\n", "packages: [{local: a}, {local: vendor/dq}]\n"),
        ("packages:\n- local: a # why", "packages:\n- local: a # why\nENTRY\n"),
        ("\ufeffpackages:\r\n    - local: 'é'\r\n", "\ufeffpackages:\r\n    - local: 'é'\r\n    ENTRY\r\n"),
        (
            "---\npackages:\n  - package: a/b\n    version: [\n     '>=1']\n\n# old\nother: 1\n",
            "---\npackages:\n  - package: a/b\n    version: [\n     '>=1']\n  ENTRY\n\n# old\nother: 1\n",
        ),
        (
            "packages:\n  - git: \"https://{{ env_var('T') }}@example.com/x.git\"\n",
            "packages:\n  - git: \"https://{{ env_var('T') }}@example.com/x.git\"\n  ENTRY\n",
        ),
    ],
    ids=range(11),
)
def test_only_the_entry_is_added_and_only_once(project, before, after):
    if before is not None:
        (project / "packages.yml").write_bytes(before.encode())
    assert dq("init").exit_code == 0
    written = files(project)
    assert written["packages.yml"].decode() == after.replace("ENTRY", ENTRY)
    assert written["dbt_project.yml"] == b"name: shop\n"
    assert "vendor/dq/tests/generic/range.sql" in written
    assert dq("init").exit_code == 0
    assert files(project) == written


def test_packages_in_dependencies_yml_stay_there(project):
    (project / "dependencies.yml").write_text("packages:\n  - local: a\nprojects:\n  - name: b\n")
    dq("init")
    assert (
        project / "dependencies.yml"
    ).read_text() == f"packages:\n  - local: a\n  {ENTRY}\nprojects:\n  - name: b\n"
    assert not (project / "packages.yml").exists()


def test_from_git_makes_no_copy(project):
    for arguments in (["--git", "https://example.com/dq.git", "--revision", "1.10"], []):
        assert dq("init", *arguments).exit_code == 0
        text = (project / "packages.yml").read_text()
        assert text == 'packages:\n  - git: "https://example.com/dq.git"\n    revision: "1.10"\n'
        assert not (project / "vendor").exists()


def test_an_edited_copy_is_replaced_only_when_asked(project):
    dq("init")
    fresh = files(project)
    (project / "vendor/dq/macros/old.sql").write_text("mine")
    assert "--upgrade" in dq("init").stdout
    assert (project / "vendor/dq/macros/old.sql").exists()
    dq("init", "--upgrade")
    assert files(project) == fresh


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("packages.yml", b"packages: ["),
        ("packages.yml", b"packages: oops"),
        ("packages.yml", b"packages: &shared [{local: a}]\nother: *shared"),
        ("packages.yml", b"# \xe9"),
        ("vendor/dq/mine.txt", b"mine"),
        ("dbt_project.yml", b"name: dq"),
    ],
)
def test_a_refusal_changes_nothing(project, name, content):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_bytes(content)
    before = files(project)
    assert dq("init", "--upgrade").exit_code == 2
    assert files(project) == before


def init_in(folder, project_file, *flags):
    """Run `dq init` on this dbt_project.yml. Return the finished command and the file's new text."""
    (folder / "dbt_project.yml").write_text(project_file)
    finished = dq("init", "--project-dir", folder, *flags)
    return finished, (folder / "dbt_project.yml").read_text()


@pytest.mark.parametrize(
    ("project_file", "dq_config"),
    [
        ("name: shop\n", {"+schema": "dq"}),
        ("name: shop  # ours\nvars:\n  a: 1\nmodels:\n  shop: {+tags: x}\n", {"+schema": "dq"}),
        ("name: shop\nvars: {dq_history: false}\nmodels:\n  dq:\n    +schema: audit\n", {"+schema": "audit"}),
        ("name: shop\nmodels:\n  +materialized: table\n", {"+schema": "dq", "+materialized": "dq_history"}),
    ],
)
def test_the_history_is_turned_on_in_a_schema_of_its_own(tmp_path, project_file, dq_config):
    assert init_in(tmp_path, project_file)[1] == project_file
    shutil.rmtree(tmp_path / "vendor")
    finished, text = init_in(tmp_path, project_file, "--history")
    settings = yaml.safe_load(text)
    assert (settings["vars"]["dq_history"], settings["models"]["dq"]) == (True, dq_config)
    assert "dq_run_log" in finished.stdout and "dq_coverage" in finished.stdout
    shutil.rmtree(tmp_path / "vendor")
    assert init_in(tmp_path, text, "--history")[1] == text


def test_an_upgrade_keeps_the_tables_where_they_are(tmp_path):
    init_in(tmp_path, "name: shop\n")
    for flags in (["--upgrade"], ["--upgrade", "--history"]):
        (tmp_path / "vendor/dq/macros/history/relations.sql").unlink()
        finished, text = init_in(tmp_path, "name: shop\n", *flags)
        assert ("dq_history: true" in finished.stdout) == (flags == ["--upgrade"])
    assert yaml.safe_load(text) == {"name": "shop", "vars": {"dq_history": True}}


def test_disabled_models_stop_the_history_before_anything_is_written(tmp_path):
    finished, _ = init_in(tmp_path, "name: shop\nmodels: {dq: {+enabled: false}}\n", "--history")
    assert finished.exit_code == 2 and not (tmp_path / "vendor").exists()


def test_vars_are_not_added_beside_a_vars_file(tmp_path):
    (tmp_path / "vars.yml").write_text("vars: {region: eu}\n")
    finished, text = init_in(tmp_path, "name: shop\n", "--history")
    assert (finished.exit_code, text) == (2, "name: shop\n") and "vars.yml" in finished.stderr

    (tmp_path / "vars.yml").write_text("vars: {region: eu, dq_history: true}\n")
    finished, text = init_in(tmp_path, "name: shop\n", "--history")
    assert (finished.exit_code, yaml.safe_load(text)) == (
        0,
        {"name": "shop", "models": {"dq": {"+schema": "dq"}}},
    )
