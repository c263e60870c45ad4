"""What the integration tests and the benchmarks use to run real dbt on real databases."""
