"""Reading dictionaries in the shapes that people save them in: CSV, XLSX and Markdown."""

import openpyxl
import pytest

from dq.features.dictionary.reading import sheets
from dq.features.dictionary.reading.legacy import LegacyFile
from dq.features.dictionary.reading.matching import read_file
from dq.model.errors import DqError
from dq.project.workspace import read_workspace

# The column, the fields and the values of each entry. All of the files below say just this.
EXPECTED_ENTRIES = [
    (None, {"grain": "one row per order"}, []),
    ("id", {"type": "decimal(9,0)", "description": "The key"}, []),
    ("state", {"type": "text", "description": "How far, roughly"}, ["new", "sent"]),
]
TEXT_BY_FILE_NAME = {
    "plain.csv": (
        "Column,Type,Description,Values,Grain\n"
        ",,,,one row per order\n"
        'id,"decimal(9,0)",The key\n'
        'state,text,"How far, roughly",new\n'
        ",,,sent\n"
    ),
    "excel.csv": (
        "\ufeffsep=;\r\n"
        "Orders;;\r\n"
        "Grain: one row per order\r\n"
        ";;\r\n\r\n"
        "FIELD NAME ;Data Type;Definition;Allowed values\r\n"
        "id;decimal(9,0);The key\r\n\r\n"
        "state;text;How far,;new\r\n"
        ";;roughly\r\n"
        "state;;;sent\r\n"
    ),
    "unquoted.csv": (
        "Grain:,one row per order\n"
        "Variable,Values,Type,Notes\n"
        "id,,decimal(9,0),The key\n"
        "state,new,text,How far, roughly\n"
        ",sent\n"
    ),
    "bare.md": (
        "# Shop\n"
        "## `orders`\n"
        "Name | Type | Description\n"
        "---|---|---\n"
        "`id` | decimal(9,0) | The key\n"
        "**state** | text | How far, roughly\n\n"
        "**Grain:** one row per order\n\n"
        "### state\n"
        "| Value | Meaning |\n"
        "|-|-|\n"
        "| new | a |\n"
        "| sent | b |\n"
    ),
    "list.md": (
        "# orders\n"
        "- Grain: one row per order\n"
        "- `id` (decimal(9,0)): The key\n"
        "- **state** (text) - How far, roughly\n"
        "  - `new`: not sent\n"
        "  - sent\n"
    ),
}


def read_entries(path, **mapping):
    """Return the file's entries in the form of EXPECTED_ENTRIES, and require that every row was read."""
    file = LegacyFile(path, mapping)
    assert file.unread_rows == []
    entries = [entry for section in file.sections for entry in section.entries]
    entries.sort(key=lambda entry: entry.column or "")
    return [(entry.column, entry.fields, entry.values) for entry in entries]


def columns_by_table(dictionary):
    return {
        asset_id.split(".")[-1]: [entry.column for entry in entries]
        for asset_id, entries in dictionary.entries.items()
    }


@pytest.fixture
def write_file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read_dictionary(shop):
    """A function that reads a file against a project with the models orders and order_items."""

    def read(path, *selectors):
        workspace = read_workspace(shop.folder, shop.target)
        return read_file(path, {}, workspace, workspace.selected(selectors, ()) if selectors else None)

    for name in ("orders", "order_items"):
        shop.model(name)
    shop.write()
    return read


@pytest.mark.parametrize("name", TEXT_BY_FILE_NAME)
def test_each_layout_gives_the_same_entries(write_file, name):
    assert read_entries(write_file(name, TEXT_BY_FILE_NAME[name])) == EXPECTED_ENTRIES


def test_a_workbook_with_a_sheet_for_each_table(tmp_path, read_dictionary):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file", "It is ours"])
    for title in ("Orders", "Order Items", "gone"):
        worksheet = workbook.create_sheet(title)
        worksheet.append(["Dictionary"])
        for _ in range(4):
            worksheet.append([])
        worksheet.append([None, "Column", "Min", "Description"])
        worksheet.append([None, "id", 1.0, "Key"])
    workbook.save(tmp_path / "book.xlsx")

    dictionary = read_dictionary(tmp_path / "book.xlsx")
    assert columns_by_table(dictionary) == {"orders": ["id"], "order_items": ["id"]}
    assert [section.titles[0] for section in dictionary.unmatched_sections] == ["gone"]
    (entry,) = dictionary.entries["model.shop.orders"]
    assert (entry.place, entry.get("min")) == ("book.xlsx:Orders:7", "1")
    assert len(dictionary.unread_rows) == 1


@pytest.mark.parametrize(
    "text",
    [
        "table,column,description\norders,id,a\n,name,Description\norder_item,n,c\n",
        "Table: orders\ncolumn,description\nid,a\nname,Description\n\n"
        "Table: order_items\ndescription,field\nc,n\n",
        "column,description\norders.id,a\norders.name,b\norder_items.n,c\n",
    ],
)
def test_several_tables_in_one_file(write_file, read_dictionary, text):
    dictionary = read_dictionary(write_file("all.csv", text))
    assert columns_by_table(dictionary) == {"orders": ["id", "name"], "order_items": ["n"]}


def test_a_file_that_names_no_table_describes_the_selected_one(write_file, read_dictionary):
    path = write_file("one.csv", "column,description\nid,a\n,One row per order\n")
    assert columns_by_table(read_dictionary(path, "orders")) == {"orders": ["id", None]}
    with pytest.raises(DqError, match="--select"):
        read_dictionary(path)


def test_rows_that_are_not_read_are_counted(write_file):
    path = write_file("a.csv", "column,description,type\nid,a,int\nMoney fields\nb,x,y,int\n,,int\n")
    assert [place for place, _ in LegacyFile(path, {}).unread_rows] == ["a.csv:3", "a.csv:4", "a.csv:5"]


def test_map_names_other_headers(write_file):
    path = write_file("de.csv", "Feld;Beschreibung\nid;Anzahl, 1-5\n")
    with pytest.raises(DqError, match=r"'Feld', 'Beschreibung'.*--map"):
        LegacyFile(path, {})
    entries = read_entries(path, feld="column", beschreibung="description")
    assert entries == [("id", {"description": "Anzahl, 1-5"}, [])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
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
    ids=lambda argument: argument if isinstance(argument, str) else "",
)
def test_an_unusable_file_is_refused(write_file, name, content, message):
    with pytest.raises(DqError, match=message):
        LegacyFile(write_file(name, content), {})
