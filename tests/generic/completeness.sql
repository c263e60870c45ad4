{#
    Finds missing values.

    Bad row: a null, or text that is empty or all white space. All rows are judged.

    - empty_is_missing: whether empty and blank text counts as missing

    With no threshold, the check fails if more than 5% of the rows are bad. The var `dq_completeness_failure`
    changes that default.
#}
{% test completeness(model, column_name=none, empty_is_missing=true, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('completeness', dimension='completeness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_completeness(model, column_name, empty_is_missing, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
