"""Adding the dbt package to a project."""
