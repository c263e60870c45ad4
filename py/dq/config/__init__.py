"""Reads dq.yml, finds the dbt project's files, and holds the one YAML reader."""
