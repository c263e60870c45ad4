{#
    Finds orphans.

    Bad row: a key with no row in the parent.

    - to: the parent, as `ref()` or `source()`
    - field: the parent's key
    - columns: the columns of a composite key, for a test on the table
    - fields: the parent's columns, in the same order

    Text is compared with a number by value: `'1.0'` finds the parent 1.
#}
{% test referential_integrity(model, column_name=none, to=none, field=none, columns=none, fields=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('referential_integrity', dimension='integrity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_referential_integrity(model, column_name, to, field, columns, fields, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
