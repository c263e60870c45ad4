{#
    Checks that each foreign key has a row in the parent table.

    Bad row: a row whose key is not in the parent table.

    - to: the parent table, as `ref()` or `source()`
    - field: the parent's key column
    - columns: the columns of a composite key, for a test on the table
    - fields: the parent's columns for a composite key, in the same order

    Text is compared with a number by value, so `'1.0'` matches the parent key 1.
#}
{% test referential_integrity(model, column_name=none, to=none, field=none, columns=none, fields=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('referential_integrity', dimension='integrity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_referential_integrity(model, column_name, to, field, columns, fields, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
