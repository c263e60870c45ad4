{#
    Judges a metric that your own query computes.

    Bad row: whatever your query counts in `failed_rows`. `warning` and `failure` apply to `metric_value`. With
    neither, the result is `not_evaluated`.

    - sql: a query that returns one row with `rows_scanned`, `failed_rows` and `metric_value`

    Select from `dq_model`, which is the tested table with the test's `where` applied. `ref()` and `source()`
    work too. If the query does not use `dq_model`, `where` applies to the tested table's own `ref()`. The
    result is `no_data` if the query returns no row or a `rows_scanned` of 0, and `not_evaluated` if the metric
    is null. This check has no dimension of its own, so give it a `meta.dimension`.
#}
{% test custom_query(model, sql=none, warning=none, failure=none, evaluate=true, column_name=none) %}
    {{- dq.configure_test('custom_query', dimension=none, unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_custom_query(model, sql, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
