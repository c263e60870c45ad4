"""Reads dq.yml, finds the dbt project's files, and holds the YAML reader that all of dq uses."""
