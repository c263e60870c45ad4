{#
    Finds duplicates.

    Bad row: each row after the first with the same value.

    - columns: the columns of a composite key, for a test on the table
#}
{% test uniqueness(model, column_name=none, columns=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('uniqueness', dimension='uniqueness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_uniqueness(model, column_name, columns, warning, failure, evaluate, group_by), model, group_by)) }}
    {%- endif -%}
{% endtest %}
