{#
    Checks a condition on each row, such as a rule across columns.

    Bad row: a row for which the condition is false. A row for which it is NULL is not judged.

    - expression: the condition, in the warehouse's SQL, in which a subquery calls the table `dq_row`

    Under a column, a condition that starts with a comparison, such as `>= 0`, is about that column. A number, a
    text or an aggregate is an error. If the SQL fails on a value, as a cast can, the warehouse's message may
    quote that value in dbt's log and in run_results.json. This check has no dimension of its own, so give it a
    `meta.dimension`.
#}
{% test expression(model, expression=none, warning=none, failure=none, evaluate=true, column_name=none, group_by=none) %}
    {{- dq.configure_test('expression', dimension=none, unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_expression(model, expression, warning, failure, evaluate, column_name), model, group_by)) }}
    {%- endif -%}
{% endtest %}
