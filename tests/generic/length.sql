{#
    Checks that the length of text is within inclusive bounds.

    Bad row: a value with too few or too many characters. A character is a Unicode code point.

    - min: the fewest characters allowed
    - max: the most characters allowed; give `min`, `max` or both
#}
{% test length(model, column_name=none, min=none, max=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('length', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_length(model, column_name, min, max, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
