{#
    Checks that each value is in a list.

    Bad row: a value that is not in the list. The comparison is case-sensitive.

    - values: the allowed values

    For a text column, put quotes around values that YAML would read as numbers or booleans, such as `'01'`,
    `'1.10'` or `'no'`.
#}
{% test possible_values(model, column_name=none, values=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('possible_values', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_possible_values(model, column_name, values, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
