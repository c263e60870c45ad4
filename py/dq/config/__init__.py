"""The files that users keep: dq.yml, where dbt's files are, and the one way to read YAML."""
