"""`dq docs`: quality in the standard dbt docs site."""
