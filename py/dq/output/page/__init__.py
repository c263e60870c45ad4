"""The parts that the HTML report and the dictionary's page share.

Each of the two is one file that holds its data as JSON, and scripts that draw it.

frame.py       puts styles, scripts and data into frame.html.
companions.py  links the report and the dictionary to each other.
dom.js         builds elements and long lists, and formats numbers and dates.
results.js     shows a check's result.
search.js      ranks and highlights what a search finds.
filters.js     draws the search box and the filters above a list.
navigation.js  shows the page that the address names, and keeps the reader's place.
"""
