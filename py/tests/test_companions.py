"""How the report and the dictionary's page are linked to each other."""

import re

import pytest

from dq.cli.printing import emit_page
from dq.output.page.frame import render_page


def write_page(path, kind, project="shop", **options):
    style = path.parent / "empty.css"
    style.write_text("")
    html = render_page(
        kind, project, title="", headline="", footer="", style=style, scripts=[], summary={}, **options
    )
    emit_page(html, path)
    return path


def companion_of(path):
    return re.search('data-companion="(.*?)"', path.read_text())[1]


@pytest.mark.parametrize("kinds", [("report", "dictionary"), ("dictionary", "report")])
def test_they_link_both_ways_in_either_order_and_under_any_name(tmp_path, kinds):
    first = write_page(tmp_path / "one #1.html", kinds[0])
    assert companion_of(first) == ""
    second = write_page(tmp_path / 'javascript:"two".html', kinds[1])
    assert (companion_of(first), companion_of(second)) == ("javascript%3A%22two%22.html", "one%20%231.html")


def test_no_other_file_is_linked_or_changed(tmp_path):
    (tmp_path / "index.html").write_text("<html>dbt's docs</html>")
    (tmp_path / "folder.html").mkdir()
    write_page(tmp_path / "other.html", "dictionary", project="clinic")
    write_page(tmp_path / "yesterday.html", "report")
    contents = {path: path.read_bytes() for path in tmp_path.glob("*.html") if path.is_file()}
    assert companion_of(write_page(tmp_path / "today.html", "report")) == ""
    assert {path: path.read_bytes() for path in contents} == contents


def test_a_page_of_a_selection_does_not_take_the_place_of_the_whole(tmp_path):
    write_page(tmp_path / "report.html", "report")
    dictionary = write_page(tmp_path / "dictionary.html", "dictionary")
    part = write_page(tmp_path / "part.html", "report", is_partial=True)
    assert (companion_of(dictionary), companion_of(part)) == ("report.html", "dictionary.html")
    assert companion_of(write_page(dictionary, "dictionary")) == "report.html"
