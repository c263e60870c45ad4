{#
    Checks that a column marks missing values in only one way.

    Bad row: a value that is missing in the other style, or is one of the tokens. All rows are judged.

    - style: the correct way to mark a missing value: `nulls`, or `empty` for empty or blank text
    - tokens: the words that stand for a missing value, in upper or lower case; they replace the default list

    The default tokens are `NULL`, `NA`, `N/A`, `N.A.`, `#N/A`, `<NA>`, `NaN` and `\N`.
#}
{% test missing_representation(model, column_name=none, style='nulls', tokens=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('missing_representation', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_missing_representation(model, column_name, style, tokens, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
