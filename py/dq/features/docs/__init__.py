"""`dq docs` adds scores, gaps and issues to the standard dbt docs site."""
