"""`dq profile` describes what each column of a table holds."""
