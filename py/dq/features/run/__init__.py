"""`dq run`: runs a project's tests as `dbt test` does, but evaluates those on one table in one scan."""
