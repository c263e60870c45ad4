{% test possible_values(model, column_name=none, values=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('possible_values', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_possible_values(model, column_name, values, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
