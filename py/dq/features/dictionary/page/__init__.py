"""The dictionary as one HTML file. It is built on the parts in dq/output/page.

html.py       turns the result of `describe` into the page's data, and renders the file.
rich_text.py  turns a description's Markdown into a tree of elements.
data.js       reads the data, and links the tables and their columns.
work.js       lists what needs work, and draws the page of that list.
entries.js    draws a table or a column.
browse.js     draws the first page, and a table's page.
"""
