{#
    Judges a measurement of your own.

    Bad row: as your query counts them. `warning` and `failure` apply to `metric_value`; with neither it is
    `not_evaluated`.

    - sql: a query that gives one row with `rows_scanned`, `failed_rows` and `metric_value`

    Read the table as `dq_model`, which honours `where`. `ref()` and `source()` work too: in a query with no
    `dq_model`, the tested table's own `ref()` stands for it. No row, or a
    `rows_scanned` of 0, is `no_data`, and a null metric is `not_evaluated`. Give the check a `meta.dimension`.
#}
{% test custom_query(model, sql=none, warning=none, failure=none, evaluate=true, column_name=none) %}
    {{- dq.configure_test('custom_query', dimension=none, unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_custom_query(model, sql, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
