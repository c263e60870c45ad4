"""Follows docs/tutorial.md from its first dbt command to its workflow. test_demo.py does the last step.

By default it runs on a small shop with the same names as the tutorial's project. Set DQ_TUTORIAL_PROJECT to a
clone of that project to run on it instead, and to compare the output that the page quotes.
"""

import os
import re
import shlex
import shutil

import yaml

from harness.projects import REPOSITORY, Project

STEPS_IN_SHOP, _, STEP_IN_DEMO = (REPOSITORY / "docs/tutorial.md").read_text().partition("## 7. ")
SECOND_ORDER = "2,3,2018-01-02,completed"
SHOP = {
    "seeds/raw_orders.csv": f"id,user_id,order_date,status\n1,1,2018-01-01,returned\n{SECOND_ORDER}\n",
    "models/orders.sql": """
        select id as order_id, case when status = 'returned' then 0 else 20 end as amount
        from {{ ref('raw_orders') }}
    """,
    "models/schema.yml": {
        "models": [
            {
                "name": "orders",
                "columns": [
                    {"name": "order_id", "tests": ["unique"]},
                    {"name": "amount", "tests": ["not_null"]},
                ],
            }
        ]
    },
}


def run_line(project, line):
    """Run a line of the page, assert the exit code that the line itself promises, and return its output."""
    command, allows_failure, _ = line.partition(" || test $? -eq 1")
    program, *arguments = shlex.split(command, comments=True)
    exits = (0, 1) if allows_failure else (1,) if line.endswith("# exits 1") else (0,)
    completed = project.dbt(*arguments, exits=exits) if program == "dbt" else project.dq(*arguments)
    assert completed.returncode in exits, (line, completed.stdout, completed.stderr)
    return completed.stdout + completed.stderr


def set_column_of_orders(project, column):
    schema = yaml.safe_load((project.folder / "models/schema.yml").read_text())
    (orders,) = (model for model in schema["models"] if model["name"] == "orders")
    orders["columns"] = [column if old["name"] == column["name"] else old for old in orders["columns"]]
    project.write("models/schema.yml", schema)


def test_the_tutorial_leads_to_a_working_gate(tmp_path):
    project = Project(tmp_path)
    if real_project := os.environ.get("DQ_TUTORIAL_PROJECT"):
        shutil.copytree(real_project, tmp_path, dirs_exist_ok=True)
    else:
        project.create("shop").connect({"type": "duckdb", "path": "shop.duckdb"})
        for name, content in SHOP.items():
            project.write(name, content)
    seed_file = tmp_path / "seeds/raw_orders.csv"
    clean_seed = seed_file.read_bytes()

    output = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", STEPS_IN_SHOP, re.DOTALL):
        if language == "sh":
            output = "".join(run_line(project, line) for line in block.splitlines())
        elif language == "text" and real_project:
            assert [line for line in block.splitlines() if line not in output] == []
        elif language == "csv":
            seed_file.write_bytes(clean_seed.replace(SECOND_ORDER.encode(), block.strip().encode()))
        elif language == "yaml" and "jobs:" not in block:
            set_column_of_orders(project, yaml.safe_load(block)[0])
        elif language == "yaml":
            assert "new-issue      orders.order_id unique" in output
            assert (tmp_path / "target/dq_report.html").is_file()
            seed_file.write_bytes(clean_seed)
            script = yaml.safe_load(block)["jobs"]["quality"]["steps"][-1]["run"]
            output = "".join(run_line(project, line) for line in script.splitlines())
    assert "PASS: score" in output and "1 issue known from it" in output
