{#
    Holds a column to one way of saying that a value is missing.

    Bad row: missing in the other form, or a token. All rows are judged.

    - style: the right form: `nulls`, or `empty` for empty or blank text
    - tokens: words that stand for a missing value, in any case; they replace the default list

    The default tokens are `NULL`, `NA`, `N/A`, `N.A.`, `#N/A`, `<NA>`, `NaN` and `\N`.
#}
{% test missing_representation(model, column_name=none, style='nulls', tokens=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('missing_representation', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_missing_representation(model, column_name, style, tokens, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
