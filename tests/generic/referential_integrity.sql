{% test referential_integrity(model, column_name=none, to=none, field=none, columns=none, fields=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('referential_integrity', dimension='integrity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_referential_integrity(model, column_name, to, field, columns, fields, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
