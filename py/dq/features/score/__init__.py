"""Scoring the last dbt run, for `dq score`, `dq report`, the gate and the API."""
