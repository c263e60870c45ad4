"""Running the quality gate, for `dq gate` and the API."""
