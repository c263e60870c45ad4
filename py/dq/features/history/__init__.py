"""Reading and maintaining the recorded runs, for `dq history` and the API."""
