{#
    Finds values that are unlike the rest of their column, without a rule from you.

    Bad row: an outlier, a value of a rare shape or length, a rare near-spelling of a frequent value, or text
    with garbled characters.

    See [the method and how well it does](suspect-values.md).
#}
{% test suspect_values(model, column_name=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('suspect_values', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_suspect_values(model, column_name, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
