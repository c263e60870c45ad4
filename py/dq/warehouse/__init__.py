"""Queries on the user's warehouse: many aggregates in few scans, with a broken one failing alone."""
