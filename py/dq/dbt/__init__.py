"""Everything that touches dbt: artifacts/ reads its JSON and its log, and compat/ runs it in this process."""
