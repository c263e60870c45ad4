"""The HTML report. All scoring is done in Python, so the scripts in page/ only display the results.

past.py          reads the last 30 days from the history, and day_changes.py compares two of them.
summary.py       builds the data for the overview and the lists, and lineage.py that for the graphs.
details.py       builds the data for the page of an asset, a check or a day. It is compressed, and the browser
                 unpacks it only when such a page is opened.
measurements.py  has what a check's charts draw.
packing.py       keeps the data small.
html.py          puts it all into one file.
"""
