"""Fetching and printing the rows that a check finds bad, for `dq rows`."""
