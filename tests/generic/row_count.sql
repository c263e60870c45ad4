{#
    Checks that the number of rows is within inclusive bounds. An empty table is judged too, with a count of 0.

    Bad row: none. With no bound, the result is `not_evaluated`.

    - min: the check fails below this count
    - max: the check fails above this count
    - warn_min: the check warns below this count
    - warn_max: the check warns above this count
    - groups_where: with `group_by`, a SQL condition; only the groups with a row that meets it are judged

    With `group_by`, the bounds apply to each group, and [an absent group](checks.md#absent-groups) has 0 rows.
#}
{% test row_count(model, min=none, max=none, warn_min=none, warn_max=none, evaluate=true, column_name=none, group_by=none, groups_where=none) %}
    {{- dq.configure_test('row_count', dimension='completeness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_row_count(model, min, max, warn_min, warn_max, groups_where, evaluate, group_by), model, group_by)) }}
    {%- endif -%}
{% endtest %}
