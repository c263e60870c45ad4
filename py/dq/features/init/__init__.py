"""`dq init`: adds the dbt package to a project."""
