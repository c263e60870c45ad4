"""What dq knows of a dbt project beyond its results, and the writer of its YAML."""
