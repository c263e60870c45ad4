{% test completeness(model, column_name=none, empty_is_missing=true, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('completeness', dimension='completeness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_completeness(model, column_name, empty_is_missing, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
