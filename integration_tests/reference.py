"""Writes docs/reference.md from the generic tests' comments and signatures, and their example cases."""

import re
import textwrap

import yaml

from cases import ALL_CASES
from dq.model.catalogue import KNOWN_TESTS
from harness.case import Table
from harness.projects import REPOSITORY

PAGE = REPOSITORY / "docs/reference.md"
SHARED_ARGUMENTS = ("column_name", "warning", "failure", "evaluate", "group_by")


class _ExampleDumper(yaml.SafeDumper):
    """Writes YAML as people do: indented lists, lists of scalars on one line, and long text as a block."""

    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)

    def represent_list(self, data):
        return self.represent_sequence("tag:yaml.org,2002:seq", data, not isinstance(data[0], dict))

    def represent_str(self, data):
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_ExampleDumper.add_representer(list, _ExampleDumper.represent_list)
_ExampleDumper.add_representer(str, _ExampleDumper.represent_str)


def _list_values(rows):
    cells = ["null" if row[0] is None else repr(row if len(row) > 1 else row[0]) for row in rows]
    return ", ".join(
        f"`{cell}`" + (f" {cells.count(cell)} times" if cells.count(cell) > 1 else "")
        for cell in dict.fromkeys(cells)
    )


def _example(check, case):
    other_tables = [value for value in case.arguments.values() if isinstance(value, Table)]
    arguments = {
        key: "ref('other')" if value in other_tables else value for key, value in case.arguments.items()
    }
    tests = {"data_tests": [{f"dq.{check}": {"arguments": arguments}} if arguments else f"dq.{check}"]}
    properties = {"columns": [{"name": case.column_name, **tests}]} if case.column_name else tests
    result, judged_rows, bad_rows = case.expected
    text = f"With {_list_values(case.table.rows)} in `{', '.join(case.table.columns)}`"
    text += "".join(f", and {_list_values(other.rows)} in `other`" for other in other_tables)
    text += f", the result is `{result}`."
    if judged_rows is not None:
        text += f" Rows judged: {judged_rows}."
    if case.bad_values:
        text += f" Bad rows: {bad_rows} ({_list_values([(value,) for value in case.bad_values])})."
    elif bad_rows is not None:
        text += f" Bad rows: {bad_rows}."
    if case.metric:
        text += f" Metric: {case.metric}."
    block = yaml.dump(properties, Dumper=_ExampleDumper, sort_keys=False, allow_unicode=True)
    return f"```yaml\n{block}```\n\n{textwrap.fill(text, 112)}"


def _section(check, case):
    source = (REPOSITORY / f"tests/generic/{check}.sql").read_text()
    comment = textwrap.dedent(re.match(r"\{#\n(.*?)\n#\}", source, re.DOTALL)[1])
    summary, bad_row, *paragraphs = comment.split("\n\n")
    argument_list = paragraphs.pop(0) if paragraphs[0].startswith("- ") else ""
    meanings = {
        name: " ".join(text.split())
        for name, text in re.findall(r"^- (\w+): (.*(?:\n  .*)*)", argument_list, re.MULTILINE)
    }
    defaults = dict(re.findall(r"(\w+)=([^,)]+)", re.search(r"\{% test .*", source)[0]))
    own_arguments = [name for name in defaults if name not in SHARED_ARGUMENTS]
    assert own_arguments == list(meanings), (
        f"the comment in {check}.sql must describe exactly its own arguments"
    )
    rows = [
        f"| `{name}` | {defaults[name].strip(chr(39)).replace('none', '')} | {meanings[name]} |"
        for name in own_arguments
    ]
    table = "\n".join(["| Argument | Default | Meaning |", "|---|---|---|", *rows]) if rows else ""
    dimension = KNOWN_TESTS[f"dq.{check}"].dimension or "none"
    parts = [
        f"## {check}",
        summary,
        f"**Dimension:** {dimension}. " + bad_row.replace("Bad row:", "**Bad row:**"),
        table,
        *paragraphs,
    ]
    return "\n\n".join(filter(None, [*parts, _example(check, case)]))


def reference():
    examples = {check: case for check, case in ALL_CASES.values() if case.is_example}
    introduction = (
        "# Check reference\n\n<!-- Written by scripts/reference. Edit the comments in tests/generic/. -->\n\n"
        "Use this page to choose a check and look up its arguments. Add it to a column or model as you\n"
        "would any generic test:\n\n"
        "```yaml\ndata_tests:\n  - dq.completeness:\n      arguments: {warning: 1%, failure: 5%}\n```\n\n"
        "Every check takes `evaluate`. All except `row_count` and `schema_compliance` also take the\n"
        "[thresholds](checks.md#thresholds) `warning` and `failure`.\n"
        "The checks that count bad rows, `row_count`, `freshness` and `historical_stability` take\n"
        "[`group_by`](checks.md#groups), a column or a list of columns, and then judge each group.\n"
        "The tests run each example on [every engine that they can start](engines.md)."
    )
    index = textwrap.fill(" ".join(f"[{check}](reference.md#{check})" for check in examples), 112)
    sections = [_section(check, case) for check, case in examples.items()]
    return "\n\n".join([introduction, index, *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())
