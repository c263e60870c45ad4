name: dq
version: 0.1.0
config-version: 2
require-dbt-version: [">=1.10.8", "<3.0.0"]

model-paths: [models]
macro-paths: [macros]
test-paths: [tests]

on-run-end:
  - "{{ config(enabled=dq.history_is_on()) }}{{ dq.record_run(results) }}"
