"""Reading dictionaries in the shapes that people save them in: CSV, XLSX and Markdown."""

from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given, settings, strategies

from dq.features.dictionary.claims.types import type_style
from dq.features.dictionary.detectors.audited import AuditedEntry
from dq.features.dictionary.detectors.structure import detect_type_mismatch
from dq.features.dictionary.reading import sheets
from dq.features.dictionary.reading.column_names import ColumnFinder
from dq.features.dictionary.reading.legacy import LegacyFile
from dq.features.dictionary.reading.matching import read_file
from dq.features.dictionary.reading.notation import rewrite_bounds
from dq.features.dictionary.records import Entry, Finding
from dq.features.profile.records import ColumnProfile, Share
from dq.model.errors import DqError
from dq.project.workspace import read_workspace
from dq.warehouse.tables import Column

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
    "html.md": (
        "Grain: one row per order\n\n"
        "<table><tr><th>Column</th><th>Type</th><th>Description</th><th>Values</th></tr>\n"
        "<tr><td><code>id</code></td><td>decimal(9,0)</td><td>The <b>key</b></td></tr>\n"
        "<tr><td>state</td><td>text</td><td>How far,\n roughly</td><td>new</td></tr>\n"
        "<tr><td></td><td></td><td></td><td>sent</td></tr></table>\n"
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
COLUMNS_BY_TABLE = {"orders": ["id", "name", "state", "total"], "order_items": ["id", "n", "sku"]}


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
        selected = workspace.selected(selectors, ()) if selectors else None
        return read_file(path, {}, workspace, selected, lambda asset: COLUMNS_BY_TABLE[asset.name])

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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("description", ["café", "Größe in m²", "5 €", "\u201cà côté\u201d", "½", "© ACME™"])
def test_a_short_file_reads_the_same_in_each_encoding(write_file, encoding, description):
    path = write_file("a.csv", f"column,description\r\nid,{description}\r\n".encode(encoding))
    assert read_entries(path) == [("id", {"description": description}, [])]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Sex. <br/>&bull; `M` = male<BR> &bull; `F` = female", "Sex.\n- `M` = male\n- `F` = female"),
        ("One of:<ul><li>a</li><li><code>b</code></li></ul>", "One of:\n- a\n- `b`"),
        ('&lt;5&nbsp;kg, <a href="x">see</a> R&amp;D', "<5 kg, see R&D"),
        (
            "array<int>, <NA>, a<b and c>d, x&region, `<br>`",
            "array<int>, <NA>, a<b and c>d, x&region, `<br>`",
        ),
        ("Joined by `|`", "Joined by `|`"),
    ],
)
def test_a_cell_becomes_plain_text(write_file, cell, expected):
    path = write_file("a.md", f"|Header|Description|Type|\n|-|-|-|\n|`x`|{cell}|text|\n")
    assert read_entries(path) == [("x", {"description": expected, "type": "text"}, [])]


def test_a_spreadsheet_keeps_its_tags_unless_the_text_was_pasted_from_a_page(write_file):
    path = write_file("a.csv", "column,description\na,Holds <b> tags\nb,<b>One</b><br>Two\n")
    assert [fields["description"] for _, fields, _ in read_entries(path)] == ["Holds <b> tags", "One\nTwo"]


@pytest.mark.parametrize(
    ("header", "cell", "is_type"),
    [
        ("class", "double", True),
        ("Format", "Text", True),
        ("class", "secret", False),
        ("Origin", "text", False),
    ],
)
def test_a_vague_header_gives_the_type_if_types_stand_under_it(write_file, header, cell, is_type):
    ((_, fields, _),) = read_entries(write_file("a.csv", f"variable,{header},description\nday,{cell},When\n"))
    assert fields.get("type") == (cell if is_type else None)


@pytest.mark.parametrize(
    ("separator", "written", "expected"),
    [
        (";", ["0,5", "1.250", "1 250,75 €", "\u22123"], ["0.5", "1250", "1250.75", "-3"]),
        (";", ["0.5", "1.250", "1,250"], ["0.5", "1.25", "1250"]),
        (";", ["(0,25)", "3-"], ["-0.25", "-3"]),
        (";", ["1.250", "7"], ["1.250 can mean 1.25 or 1250", "7"]),
        ("\t", ["1.250", "1,250", "1'250", "1E+06", ".5"], ["1.25", "1250", "1250", "1000000", "0.5"]),
        ("\t", ["0,5", "0.5", "1,250"], ["0.5", "0.5", "1,250 can mean 1250 or 1.25"]),
        (";", ["01/02/2024", "05/05/2024"], ["01/02/2024 can mean 2024-02-01 or 2024-01-02", "2024-05-05"]),
        (";", ["01/02/2024", "31/12/2024 00:00"], ["2024-02-01", "2024-12-31"]),
        (";", ["1/2/2024", "12/31/2024"], ["2024-01-02", "2024-12-31"]),
        (";", ["01.02.2024", "1-Feb-2024", "February 1st, 2024", "2024/2/1"], ["2024-02-01"] * 4),
        (
            ";",
            ["0,5-1,5", "1..5", "1 Feb 2024 to 3 Mar 2024"],
            ["0.5-1.5", "1..5", "2024-02-01 to 2024-03-03"],
        ),
        (
            "\t",
            ["[0,100]", "0 to 1,000", "31/31/2024", "10:30"],
            ["[0, 100]", "0 to 1000", "31/31/2024", "10:30"],
        ),
    ],
)
def test_the_whole_file_decides_how_a_bound_is_read(write_file, separator, written, expected):
    field = "range" if {"[0,100]", "1..5"} & set(written) else "max"
    lines = [f"column{separator}{field}", *(f"c{separator}{text}" for text in written)]
    (section,) = LegacyFile(write_file("a.csv", "\n".join(lines)), {}).sections
    readings = [next(iter((entry.ambiguities or entry.fields).values())) for entry in section.entries]
    assert [reading.partition(";")[0] for reading in readings] == expected


@pytest.mark.parametrize(("separator", "expected"), [(";", True), ("\t", False)])
def test_prose_shows_a_decimal_comma_only_among_semicolons(write_file, separator, expected):
    path = write_file("a.csv", f"column{separator}description\nc{separator}At least 0,5\n")
    assert LegacyFile(path, {}).sections[0].entries[0].has_decimal_comma is expected


def test_a_workbooks_real_numbers_and_dates_are_never_in_doubt(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Column", "Min", "Max"], ["a", "0,5", 1.125], ["b", 1e-05, date(2024, 2, 1)]):
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert [fields for _, fields, _ in read_entries(tmp_path / "a.xlsx")] == [
        {"min": "0.5", "max": "1.125"},
        {"min": "0.00001", "max": "2024-02-01"},
    ]


@settings(derandomize=True, deadline=None)
@given(strategies.decimals(-(10**9), 10**9, places=3), strategies.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_keeps_its_value_in_each_notation(number, marks):
    notation = str.maketrans(",.", marks)
    written = f"{number:,}".rstrip("0").rstrip(".")
    entry = Entry("", "c", {"min": "0.5".translate(notation), "max": written.translate(notation)})
    rewrite_bounds([entry], [])
    assert Decimal(entry.get("max")) == number


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Order-ID", ["order_id"]),
        ("orderId (PK)", ["order_id"]),
        ("Année", ["annee"]),
        ("`lat`/`lon`", ["lat", "lon"]),
        ("lat, lon and alt", ["lat", "lon", "alt?"]),
        ("q1-2", ["q1", "q2"]),
        ("q1 ... q12", ["q1", "q2", "q12"]),
        ("jan to mar", ["jan", "feb", "mar"]),
        ("sales_<year>", ["sales_2023", "sales_2024"]),
        ("sales_YYYY", ["sales_2023", "sales_2024"]),
        ("cost_*", ["cost_*?"]),
        ("All sums are before tax", ["All sums are before tax?"]),
        ("phone", ["phone"]),
        ("sales total", ["sales total"]),
    ],
)
def test_the_columns_that_a_row_means(written, expected):
    """A question mark stands for a doubt that the name is a column's. sales_total has a row of its own."""
    columns = "order_id annee lat lon q1 q2 q12 jan feb mar sales_2023 sales_2024 sales_total"
    entry = Entry("", written)
    resolved = ColumnFinder(columns.split(), [entry, Entry("", "sales_total")]).resolve(entry)
    assert [part.column + "?" * bool(part.name_doubt) for part in resolved] == expected


def named_columns(dictionary):
    return {table: list(filter(None, columns)) for table, columns in columns_by_table(dictionary).items()}


def markdown_table(names):
    return "\n\nColumn | Description\n-|-\n" + "".join(f"{name} | Text\n" for name in names.split()) + "\n"


ORDERS, ITEMS = markdown_table("id state gone"), markdown_table("id n sku")
BOTH_TABLES = {"orders": ["id", "state", "gone"], "order_items": ["id", "n", "sku"]}


@pytest.mark.parametrize(
    "text",
    [
        f"`orders.csv` includes:{ORDERS}`order_items.csv` includes:{ITEMS}",
        f"# Orders\n\nSee orders.csv.{ORDERS}The lines are in data/order-items.csv:{ITEMS}",
        f"## Columns of `orders`\nThey join to `order_items.csv`.{ORDERS}## order_items{ITEMS}",
        f"# orders{ORDERS}## Legend{markdown_table('A B')}# order_items{ITEMS}",
    ],
)
def test_each_list_goes_to_its_own_table(write_file, read_dictionary, text):
    path = write_file("a.md", text)
    assert named_columns(read_dictionary(path)) == BOTH_TABLES
    selected = read_dictionary(path, "orders")
    assert named_columns(selected) == {"orders": BOTH_TABLES["orders"]}
    assert not any(entry.name_doubt for entry in selected.entries["model.shop.orders"])


def test_lists_without_names_are_told_apart_by_their_columns(write_file, read_dictionary):
    path = write_file("a.md", ITEMS + ORDERS)
    assert columns_by_table(read_dictionary(path, "orders", "order_items")) == BOTH_TABLES
    selected = read_dictionary(path, "orders")
    assert columns_by_table(selected) == {"orders": BOTH_TABLES["orders"]}
    assert len(selected.unread_rows) == 3


def test_one_list_may_describe_two_tables(write_file, read_dictionary):
    path = write_file("a.md", "## orders.csv and order_items.csv" + markdown_table("id state sku"))
    assert columns_by_table(read_dictionary(path)) == {
        "orders": ["id", "state"],
        "order_items": ["id", "sku"],
    }


def test_a_list_for_several_files_keeps_their_sentences_apart(write_file, read_dictionary):
    introduction = "order_items.csv has one row per item.\n\nreturns.csv has one row per return."
    path = write_file("a.md", introduction + markdown_table("id n sku reason notes.txt"))
    dictionary = read_dictionary(path, "order_items")
    table_entry, *_, last_entry = dictionary.entries["model.shop.order_items"]
    assert table_entry.fields == {"description": "order_items.csv has one row per item."}
    assert (last_entry.column, bool(last_entry.name_doubt)) == ("reason", True)
    assert [reason for _, reason in dictionary.unread_rows] == ["it describes a file"]


def test_a_table_that_is_mentioned_in_passing_gives_way_to_the_selected_one(write_file, read_dictionary):
    path = write_file("a.md", "It is built from order_items.csv." + markdown_table("id sku"))
    assert named_columns(read_dictionary(path, "orders")) == {"orders": ["id", "sku"]}


def test_a_list_that_hardly_fits_the_selected_table_is_in_doubt(write_file, read_dictionary):
    dictionary = read_dictionary(write_file("a.md", markdown_table("id a b c")), "orders")
    doubted = [entry.column for entry in dictionary.entries["model.shop.orders"] if entry.name_doubt]
    assert doubted == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("types_in_file", "actual", "mask", "expected_level"),
    [
        ("double character", "BIGINT", "", None),
        ("double varchar", "BIGINT", "", "major"),
        ("double", "DATE", "", "blocking"),
        ("double character", "DATE", "", "major"),
        ("character", "DATE", "", None),
        ("text", "DATE", "", "major"),
        ("varchar", "DATE", "", "blocking"),
        ("text", "DOUBLE", "", "blocking"),
        ("object", "VARCHAR", "Aaa", None),
        ("binary", "BIGINT", "", None),
        ("logical", "BIGINT", "", None),
        ("POSIXct", "TIMESTAMP", "", None),
        ("numeric", "VARCHAR", "99999", "major"),
        ("numeric", "VARCHAR", "Aaa", "blocking"),
        ("date", "VARCHAR", "99/99/9999", "major"),
        ("date bigint", "VARCHAR", "99/99/9999", "blocking"),
    ],
)
def test_a_type_blocks_only_if_no_reading_of_a_data_file_explains_it(
    types_in_file, actual, mask, expected_level
):
    """The column is claimed to have the first of the file's types."""
    type_names = types_in_file.split()
    entry = Entry("", "x", {"type": type_names[0]}, type_style=type_style(type_names))
    profile = ColumnProfile(
        "x", actual, "", 0, values=9, distinct=2, formats=[Share(mask, 1)] if mask else []
    )
    table = SimpleNamespace(
        column_profiles={"x": profile}, asset=SimpleNamespace(id="t"), personal_columns=()
    )
    (detection,) = detect_type_mismatch(AuditedEntry(table, entry, Column("x", "x", actual, "")))
    assert (detection.level if isinstance(detection, Finding) else None) == expected_level
