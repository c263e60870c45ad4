"""The formats that CI systems read: JUnit XML, Markdown and GitHub annotations."""

import html
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from builders import measurement
from dq.model.words import printable
from dq.output.as_markdown import escape

AWKWARD_TEXT = "]]></a>&\x00\x1b,:%0A\n::error::x | `y` @ann #1 <img src=x> [a](http://b) **c**"
MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])

SCHEMA_YAML = """\
models:
  - name: other
    columns:
      - name: id
        data_tests: [not_null]
  - name: orders
    tests:
      - dq.row_count
    columns:
      - name: ID
        data_tests:
          - unique
          - not_null
          - dq.range:
              arguments: {min: 0}
          - dq.range:
              arguments: {min: 5}
          - dq.range: {name: mine, arguments: {min: 0}}
          - test_name: accepted_values
            arguments: {values: [1]}
sources:
  - name: raw
    tables:
      - name: orders
        config:
          freshness: {error_after: {count: 1, period: day}}
        columns:
          - name: id
            tests: [not_null]
"""


@pytest.fixture
def mixed_shop(shop):
    """A project with a check of every result, and one whose name is full of markup."""
    orders = shop.model("orders")
    for status in ("pass", "warn", "fail", "skipped", None):
        shop.test(orders, status, name=f"is_{status}")
    shop.test(orders, "error", name="is_error", result={"message": "Conversion Error: s3cret"})
    shop.test(
        orders, "pass", "dq.range", "is_empty", result={"compiled_code": measurement(on_pass="no_data")}
    )
    shop.test([], "fail", None, AWKWARD_TEXT, description=AWKWARD_TEXT)
    return shop


def test_junit_keeps_the_results_apart(mixed_shop):
    root = ElementTree.fromstring(mixed_shop.text("--format", "junit"))
    elements_by_case = {
        case.get("name")[:10]: [child.tag for child in case][:-1] for case in root.iter("testcase")
    }
    assert elements_by_case == {
        "is_pass": [],
        "is_warn": [],
        "is_fail": ["failure"],
        "is_error": ["error"],
        "]]></a>&  ": ["failure"],
        **{name: ["skipped"] for name in ("is_skipped", "is_None", "is_empty")},
    }
    assert root.attrib == {"name": "dq shop", "tests": "8", "failures": "2", "errors": "1"}
    assert root[0].attrib == {
        "name": "model.shop.orders",
        "tests": "7",
        "failures": "1",
        "errors": "1",
        "skipped": "3",
    }
    assert root.find(".//testcase[@name='is_warn']/system-out").text.startswith(
        "WARNING | no value in 3 rows"
    )


@pytest.mark.parametrize("format_", ["junit", "markdown", "github"])
def test_an_error_message_that_could_quote_the_data_is_withheld(mixed_shop, format_):
    text = mixed_shop.text("--format", format_)
    assert "a conversion error" in text and "s3cret" not in text


def test_markdown_says_what_changed_from_the_baseline(shop):
    orders = shop.model("orders")
    for name, status in (("mended", "fail"), ("broken", "pass"), ("old", "warn"), ("fine", "pass")):
        shop.test(orders, status, name=name)
    shop.text("--no-history", "--format", "json", "--output", shop.folder / "main.json")
    for result, status in zip(shop.run_results["results"], ("pass", "fail", "warn", "fail"), strict=True):
        result["status"] = status
    shop.model("added")
    text = shop.text("--format", "markdown", "--baseline", shop.folder / "main.json")
    assert text.startswith(
        "## Data quality of shop: score 38\n\n1 passed, 2 failed, 1 warning, 1 asset with no"
    )
    assert (
        "Against the baseline of 2026-01-10: **-25** (63 to 38), 2 new issues, 1 resolved, 7 new gaps."
        in text
    )
    headings_and_checks = re.findall(r"New issues|Resolved|Known issues|(?<=orders )\w+", text)
    assert headings_and_checks == [
        "New issues",
        "broken",
        "fine",
        "Resolved",
        "mended",
        "Known issues",
        "old",
    ]
    assert "No baseline was compared." in shop.text("--format", "markdown")


def test_users_text_is_not_rendered_as_markdown(mixed_shop):
    page = MARKDOWN.render(mixed_shop.text("--format", "markdown"))
    assert not re.search("<img|<a |<code|<strong|@ann|#1|http://", page)
    assert {row.count("<td") for row in page.split("<tr>")[1:]} == {0, 4, 5}


@given(st.text(st.sampled_from("ab _*`[]()<>|~&$!\\#@:{}\n😀"), max_size=30))
def test_escaped_text_renders_as_itself(text):
    cell = MARKDOWN.render(f"| h |\n|---|\n| x{escape(text)}x |").split("<td>")[1].split("</td>")[0]
    assert "<" not in cell and html.unescape(cell).replace("\u2060", "") == f"x{printable(text)}x"


def test_markdown_fits_a_comment_and_says_what_it_left_out(shop):
    shop.test(shop.model("first"))
    for number in range(100):
        shop.test([], "fail", None, f"old{number}" + "😀" * 300, description="<" * 300)
    shop.text("--no-history", "--format", "json", "--output", shop.folder / "main.json")
    for result in shop.run_results["results"][1:50]:
        result["status"] = "pass"
    for number in range(600):
        model = shop.model(f"m{number}" + "<" * 300)
        shop.test(model, ("fail", "error")[number % 2], result={"message": "dq.x: " + "<" * 900})
    text = shop.text("--format", "markdown", "--baseline", shop.folder / "main.json")
    assert len(text.encode()) < 65_536 and text.count(" more. `dq report` shows all.") == 5


def test_annotations_are_one_line_each_and_worst_first(mixed_shop):
    lines = mixed_shop.text("--format", "github").splitlines()
    assert lines[0] == "::notice title=Data quality::score 38, 2 failed, 1 warning, 4 NOT CHECKED"
    assert [line.split()[0] for line in lines[1:]] == [
        "::error",
        "::error",
        "::warning",
        "::error",
        "::notice",
        "::notice",
    ]
    assert "%2C%3A%250A %3A%3Aerror" in lines[1].split("::")[1]


def test_annotations_point_at_the_line_from_the_repositorys_root(tmp_path, shop):
    (tmp_path / ".git").mkdir()
    shop.folder, shop.target = tmp_path / "dbt", tmp_path / "dbt/target"
    (shop.folder / "models").mkdir(parents=True)
    (shop.folder / "models/schema.yml").write_text(SCHEMA_YAML)
    orders = shop.model("orders")
    limit = {"error_after": {"count": 1, "period": "day"}}
    source = shop.source("orders", freshness=limit, original_file_path="models/schema.yml")
    shop.sources = {"metadata": shop.run_results["metadata"] | {"dbt_schema_version": "sources/v3"}}
    shop.sources["results"] = [{"unique_id": source, "status": "error"}]
    tests_by_line = {
        8: (orders, "dq.row_count", None),
        13: (orders, "dbt.not_null", None),
        14: (orders, "dq.range", {"min": 0}),
        16: (orders, "dq.range", {"min": 5}),
        19: (orders, "dbt.accepted_values", {"values": [1]}),
        29: (source, "dbt.not_null", None),
        6: (orders, "shop.not_in_the_file", None),
    }
    for line, (asset, macro, arguments) in tests_by_line.items():
        shop.test(
            asset, "fail", macro, f"at_{line}", kwargs=arguments, column_name="id" if line > 8 else None
        )
    shop.test(orders, "fail", "dq.range", "mine", kwargs={"min": 0}, column_name="id")
    shop.test(orders, "fail", name="theirs", package_name="a_package")
    text = shop.text("--format", "github")
    annotations = re.findall(r"file=dbt/models/schema.yml,line=(\d+),title=.* (\w+)::", text)
    assert {name: int(line) for line, name in annotations} == {
        f"at_{line}": line for line in tests_by_line
    } | {
        "mine": 18,
        "source_freshness": 26,
    }
    assert "::error title=FAILED medium%3A orders theirs::" in text
