"""Runs real dbt against real databases."""
