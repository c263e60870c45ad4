"""Measures how many requests `dq rules propose` turns into the right rule, and how many into a wrong one."""
