models:
  - name: dq_latest_results
    description: Each check of the project, with the result that stands, as of the last run.
    columns:
      - &environment {name: environment, description: The project and the target's schema.}
      - &run_date {name: run_date, description: "The day on which the run ended, in UTC."}
      - &check_key {name: check_key, description: "The key that identifies the check in the history. It survives a change of thresholds, severity or dimension."}
      - &check_id {name: check_id, description: "dbt's unique_id of the test, or of the source for its freshness."}
      - &check_name {name: check_name, description: dbt's name for the test.}
      - &test_type {name: test_type, description: "The generic test, as package.name. Null for a singular test."}
      - &asset_id {name: asset_id, description: "dbt's unique_id of the model, seed, snapshot or source."}
      - &asset_label {name: asset_label, description: "The asset's name, with its source or version."}
      - &column_name {name: column_name, description: "The column that is checked, if there is one."}
      - &dimension {name: dimension, description: One of the seven dimensions. Null or unclassified for a check that has none.}
      - &severity {name: severity, description: "critical, high, medium or low."}
      - &is_scored {name: is_scored, description: False if meta.scored keeps the check out of scores.}
      - &weight {name: weight, description: The weight that the check's severity has in scores.}
      - &result {name: result, description: "passed, warning, failed, error, no_data or not_evaluated."}
      - &reason {name: reason, description: "For a result that counts as not checked, the reason. Otherwise null."}
      - &rows_scanned {name: rows_scanned, description: "The number of rows judged. For another package's test, null unless it shared a scan under dq run or dq build."}
      - &failed_rows {name: failed_rows, description: "The number of bad rows. For another package's test, null unless it shared a scan under dq run or dq build."}
      - &metric {name: metric, description: The measured value that was compared with the thresholds.}
      - &unit {name: unit, description: "The unit of the metric: rows, percent, hours, value, z, columns, or dbt's own failures."}
      - &extra {name: extra, description: "JSON with the thresholds and, for a monitor, what it compared."}
      - &measured_at {name: measured_at, description: "When the result's run ended, in UTC."}
      - &invocation_id {name: invocation_id, description: dbt's invocation_id of the run.}
      - {name: is_issue, description: "Whether the check warned or failed and has not passed since, or had rows to judge and now has none."}
      - &since {name: since, description: "When the issue began, in UTC."}
      - &unjudged_reason {name: unjudged_reason, description: "For an issue from an earlier run, why it was not checked since."}

  - name: dq_issues
    description: The checks with a standing warning or failure, or whose table was emptied.
    columns:
      - *environment
      - *run_date
      - *check_key
      - *check_id
      - *check_name
      - *test_type
      - *asset_id
      - *asset_label
      - *column_name
      - *dimension
      - *severity
      - *is_scored
      - *weight
      - *result
      - *reason
      - *rows_scanned
      - *failed_rows
      - *metric
      - *unit
      - *extra
      - *measured_at
      - *invocation_id
      - *since
      - *unjudged_reason
      - {name: weight_lost, description: The weight that the issue costs the score. Fix the highest first.}
      - {name: state, description: "new if the issue began after the second-last run of tests, else ongoing."}

  - name: dq_asset_scores
    description: A score for every asset, with or without checks.
    columns:
      - *environment
      - *asset_id
      - *asset_label
      - {name: asset_kind, description: "model, seed, snapshot or source."}
      - &score {name: score, description: "From 0 to 100, weighted by severity, and 100 only with no issue. Null if nothing was scored."}
      - &checks {name: checks, description: The number of checks.}
      - &scored {name: scored, description: The number of checks that count in the score.}
      - &passed {name: passed, description: The number of checks that passed.}
      - &warning {name: warning, description: The number of checks that warned.}
      - &failed {name: failed, description: The number of checks that failed.}
      - &not_checked {name: not_checked, description: "The number of checks that neither passed, warned nor failed. Show this beside the score."}
      - {name: build_problem, description: "Why the asset's last build failed or was skipped, or null. The score does not show this."}
      - {name: same_table_issues, description: "How many open issues the other assets of the same table have, such as a source that points at this seed."}

  - name: dq_dimension_scores
    description: A score for each dimension, and one for the unclassified checks.
    columns:
      - *environment
      - *dimension
      - *score
      - *checks
      - *scored
      - *passed
      - *warning
      - *failed
      - *not_checked

  - name: dq_daily_scores
    description: The project's score after each day's last run. The score and the counts are null on a day without a run.
    columns:
      - *environment
      - *run_date
      - *score
      - *checks
      - *scored
      - *passed
      - *warning
      - *failed
      - *not_checked

  - name: dq_coverage
    description: A row for each asset and dimension. Coverage is the number of covered rows divided by the number of covered and gap rows.
    columns:
      - *environment
      - *asset_id
      - *asset_label
      - *dimension
      - {name: state, description: "covered, gap or not applicable."}
      - *checks
      - {name: not_applicable_reason, description: Why the dimension does not apply.}
      - {name: counted_under, description: "If the asset is the same table as another: the id of the asset whose rows hold that table's coverage."}
