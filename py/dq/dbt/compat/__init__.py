"""The only code that imports dbt or relies on its internals.

dbt promises little beyond its command line, so a later version may rename anything used here.
internals.py lists each name with the reason for using it, and checks the list before any work starts.
dbt is imported inside functions, because most commands do not need it and it takes a second to load.
"""
