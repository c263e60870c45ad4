{#
    Compares a metric of a table or a column with its past, allowing for a trend and a weekly rhythm.

    Bad row: none. `warning` and `failure` count standard deviations. Their defaults depend on the past:
    see [the forecast](forecast.md).

    - metric: `row_count`, or for a column `sum`, `average`, `distinct_count`, `unique_count` (values that occur
      once), `missing_count` or `missing_percent`; a column's metric has the dimension consistency
    - timestamp_column: the date or timestamp that puts each row in a bucket; the last complete bucket is judged
      against the earlier ones
    - bucket: `hour`, `day` or `week` (from Monday)
    - timezone: the time zone of the buckets, and of values that have none of their own
    - delay_hours: how long after its end a bucket stays open for late rows
    - lookback: how many buckets are judged, by default 24 hours, 3 days or 2 weeks; an earlier one that would have
      failed warns
    - direction: `drop`, `spike` or `both`; by default `spike` for missing values, and else `both`
    - exclude_dates: dates that are neither judged nor learnt from, such as `2030-04-19`, or `12-25` for every year

    With `group_by`, each group is judged against its own past. Without `timestamp_column`, the check compares
    only the whole table and its number of groups with earlier runs. It then needs
    [the history in the warehouse](warehouse.md), and is `not_evaluated` until that has three runs.
    See [Monitors](monitors.md).
#}
{% test historical_stability(model, column_name=none, metric='row_count', timestamp_column=none, bucket='day', timezone='UTC', delay_hours=0, lookback=none, direction=none, exclude_dates=none, group_by=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('historical_stability', dimension='completeness' if metric | string | trim | lower == 'row_count' else 'consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_historical_stability(
            model, column_name, metric, warning, failure, evaluate,
            timestamp_column, bucket, timezone, delay_hours, lookback, direction, exclude_dates, group_by
        )) }}
    {%- endif -%}
{% endtest %}
