"""`dq rules` turns rulesets into dbt tests. docs/rules.md describes them.

A ruleset is a YAML file of rules for one table. A rule gives a check, or names a reusable template of checks.
"""
