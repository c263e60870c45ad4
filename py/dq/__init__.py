"""How good a dbt project's data is, what to fix first and what nobody checks."""
