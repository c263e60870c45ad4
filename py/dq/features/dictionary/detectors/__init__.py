"""A detector is one function: it takes an entry beside its live table, and yields what it finds."""
