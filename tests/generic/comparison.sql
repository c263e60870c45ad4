{#
    Compares two tables record by record.

    Bad row: a record that is missing from either table, or differs in a listed column. The records of both
    tables are judged, and a matched pair counts once.

    - to: the other table, as `ref()` or `source()`
    - key: the column, or the list of columns, that identifies a record
    - columns: the columns to compare; without it, the check finds only missing records
    - to_where: a SQL condition that filters the other table; by default, the test's own `where`
    - tolerance: the most by which two numbers may differ and be equal: an amount (`0.01`), or a share of
      the larger one (`0.1%`)

    NULL equals NULL, in keys too. If a key repeats, equal rows are paired first. The check fails if one table
    is empty and the other is not.

    `tolerance` applies to the `columns` that are numeric in both tables, and never to the key. It is exact for
    integers and decimals, but floats that differ by just that amount can fall on either side. NULL, NaN and an
    infinity equal only themselves. The remaining rows of a repeated key are paired with close ones, in order of
    size. With a tolerance, two ephemeral models are `not_evaluated`, and between one and a table, the table's
    types count.
#}
{% test comparison(model, to=none, key=none, columns=none, to_where=none, tolerance=none, warning=none, failure=none, evaluate=true, column_name=none, group_by=none) %}
    {{- dq.configure_test('comparison', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_comparison(model, to, key, columns, to_where, tolerance, warning, failure, evaluate, column_name, group_by), model, group_by)) }}
    {%- endif -%}
{% endtest %}
