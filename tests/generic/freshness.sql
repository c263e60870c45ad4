{% test freshness(model, column_name=none, timezone='UTC', warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('freshness', dimension='timeliness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_freshness(model, column_name, timezone, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
