{% test regex(model, column_name=none, pattern=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('regex', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_regex(model, column_name, pattern, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
