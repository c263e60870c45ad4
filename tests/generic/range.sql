{% test range(model, column_name=none, min=none, max=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('range', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_range(model, column_name, min, max, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
