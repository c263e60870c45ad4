{% test row_count(model, min=none, max=none, warn_min=none, warn_max=none, evaluate=true, column_name=none) %}
    {{- dq.configure_test('row_count', dimension='completeness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_row_count(model, min, max, warn_min, warn_max, evaluate)) }}
    {%- endif -%}
{% endtest %}
