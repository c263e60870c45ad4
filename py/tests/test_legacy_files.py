"""Dictionaries as people save them."""

import openpyxl
import pytest

from dq.features.dictionary.reading import sheets
from dq.features.dictionary.reading.legacy import LegacyFile
from dq.features.dictionary.reading.matching import read_file
from dq.model.errors import DqError
from dq.project.workspace import read_workspace

CLEAN = [
    (None, {"grain": "one row per order"}, []),
    ("id", {"type": "decimal(9,0)", "description": "The key"}, []),
    ("state", {"type": "text", "description": "How far, roughly"}, ["new", "sent"]),
]
FILES = {
    "plain.csv": (
        'Column,Type,Description,Values,Grain\n,,,,one row per order\nid,"decimal(9,0)",The '
        'key\nstate,text,"How far, roughly",new\n,,,sent\n'
    ),
    "excel.csv": "\ufeffsep=;\r\nOrders;;\r\nGrain: one row per order\r\n;;\r\n\r\nFIELD NAME ;Data "
    "Type;Definition;Allowed values\r\n"
    "id;decimal(9,0);The key\r\n\r\nstate;text;How far,;new\r\n;;roughly\r\nstate;;;sent\r\n",
    "unquoted.csv": (
        "Grain:,one row per order\nVariable,Values,Type,Notes\nid,,decimal(9,0),The "
        "key\nstate,new,text,How far, roughly\n,sent\n"
    ),
    "bare.md": "# Shop\n## `orders`\nName | Type | Description\n---|---|---\n`id` | decimal(9,0) | The "
    "key\n**state** | text | How far, roughly\n\n"
    "**Grain:** one row per order\n\n### state\n| Value | Meaning |\n|-|-|\n| new | a |\n| sent | b |\n",
    "list.md": (
        "# orders\n- Grain: one row per order\n- `id` (decimal(9,0)): The key\n- **state** (text) - How "
        "far, roughly\n  - `new`: not sent\n  - sent\n"
    ),
}


def entries(path, **mapping):
    file = LegacyFile(path, mapping)
    assert file.unread_rows == []
    found = [(each.column, each.fields, each.values) for section in file.sections for each in section.entries]
    return sorted(found, key=lambda each: each[0] or "")


@pytest.fixture
def write(tmp_path):
    def writer(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return writer


@pytest.mark.parametrize("name", FILES)
def test_each_layout_reads_like_the_clean_file(write, name):
    assert entries(write(name, FILES[name])) == CLEAN


@pytest.fixture
def assets_of(shop):
    def reader(path, *selected):
        workspace = read_workspace(shop.folder, shop.target)
        found = read_file(path, {}, workspace, workspace.selected(selected, ()) if selected else None)
        return {
            key.split(".")[-1]: [each.column for each in listed] for key, listed in found.entries.items()
        }, found

    for name in ("orders", "order_items"):
        shop.model(name)
    shop.write()
    return reader


def test_a_workbook_with_a_sheet_for_each_table(tmp_path, assets_of):
    book = openpyxl.Workbook()
    book.active.append(["About this file", "It is ours"])
    for title in ("Orders", "Order Items", "gone"):
        sheet = book.create_sheet(title)
        for row in (
            ["Dictionary"],
            [],
            [],
            [],
            [],
            [None, "Column", "Min", "Description"],
            [None, "id", 1.0, "Key"],
        ):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    columns, found = assets_of(tmp_path / "book.xlsx")
    assert columns == {"orders": ["id"], "order_items": ["id"]} and [
        each.titles[0] for each in found.strays
    ] == ["gone"]
    (first,) = found.entries["model.shop.orders"]
    assert (first.place, first.get("min"), len(found.unread_rows)) == ("book.xlsx:Orders:7", "1", 1)


@pytest.mark.parametrize(
    "text",
    [
        "table,column,description\norders,id,a\n,name,Description\norder_item,n,c\n",
        "Table: orders\ncolumn,description\nid,a\nname,Description\n\nTable: "
        "order_items\ndescription,field\nc,n\n",
        "column,description\norders.id,a\norders.name,b\norder_items.n,c\n",
    ],
)
def test_several_tables_in_one_file(write, assets_of, text):
    assert assets_of(write("all.csv", text))[0] == {"orders": ["id", "name"], "order_items": ["n"]}


def test_a_file_that_names_no_table_describes_the_selected_one(write, assets_of):
    path = write("one.csv", "column,description\nid,a\n,One row per order\n")
    assert assets_of(path, "orders")[0] == {"orders": ["id", None]}
    with pytest.raises(DqError, match="--select"):
        assets_of(path)


def test_rows_that_are_not_read_are_counted(write):
    file = LegacyFile(
        write("a.csv", "column,description,type\nid,a,int\nMoney fields\nb,x,y,int\n,,int\n"), {}
    )
    assert [place for place, _ in file.unread_rows] == ["a.csv:3", "a.csv:4", "a.csv:5"]


def test_map_names_other_headers(write):
    path = write("de.csv", "Feld;Beschreibung\nid;Anzahl, 1-5\n")
    with pytest.raises(DqError, match=r"'Feld', 'Beschreibung'.*--map"):
        LegacyFile(path, {})
    assert entries(path, feld="column", beschreibung="description") == [
        ("id", {"description": "Anzahl, 1-5"}, [])
    ]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"", "no column"),
        ("a.csv", b"column,description\n", "no column"),
        ("a.csv", b"column,description\nid,caf\xe9\n", "UTF-8"),
        ("a.csv", b'column,description\nid,"open\nb,c\n', "line 2"),
        ("a.xlsx", b"column,description\n", "workbook"),
        ("a.pdf", b"%PDF", "CSV, XLSX or Markdown"),
        ("a.csv", b"a,b\n" * (sheets.MAX_ROWS + 1), "100,000 rows"),
        ("a.md", b" " * (sheets.MAX_BYTES + 1), "20 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusals(write, name, content, words):
    with pytest.raises(DqError, match=words):
        LegacyFile(write(name, content), {})
