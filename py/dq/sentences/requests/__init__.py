"""Reads a request for a rule, such as "cancelled orders need a reason", with the grammar of descriptions.

A request is about the table, so it names its columns, and often has the rows as its subject. Importing a
module adds its wordings: rows.py what rows have and do, faults.py what to flag, table_wide.py the table's
size and age, tolerances.py shares of rows, paraphrases.py other ways to ask for one kind of rule, and
wordings.py the whole sentence. reader.py picks one reading.
"""

from dq.sentences.requests import faults, paraphrases, rows, table_wide, tolerances, wordings

__all__ = ["faults", "paraphrases", "rows", "table_wide", "tolerances", "wordings"]
