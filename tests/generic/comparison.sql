{#
    Compares two tables record by record.

    Bad row: a record that is missing from either table, or differs in a listed column. The records of both
    tables are judged, and a matched pair counts once.

    - to: the other table, as `ref()` or `source()`
    - key: the column, or the list of columns, that identifies a record
    - columns: the columns to compare; without it, the check finds only missing records
    - to_where: a SQL condition that filters the other table; by default, the test's own `where`

    NULL equals NULL, in keys too. If a key repeats, equal rows are paired first. The check fails if one table
    is empty and the other is not.
#}
{% test comparison(model, to=none, key=none, columns=none, to_where=none, warning=none, failure=none, evaluate=true, column_name=none, group_by=none) %}
    {{- dq.configure_test('comparison', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_comparison(model, to, key, columns, to_where, warning, failure, evaluate, column_name, group_by), model, group_by)) }}
    {%- endif -%}
{% endtest %}
