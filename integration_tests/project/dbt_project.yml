name: consumer
version: 1.0.0
profile: tests

on-run-start: ["select 1"]

vars:
  dq_history: true
  dq_completeness_failure: 30%

data_tests:
  consumer:
    +meta: {severity: low}
