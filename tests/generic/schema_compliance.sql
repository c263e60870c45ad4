{#
    Compares a table's columns and their types with the last accepted ones. It reads no rows.

    Bad row: none. A removed or retyped column fails and an added one warns, until you run `dq history accept`.

    The check needs [the history in the warehouse](warehouse.md). Its first run records the baseline, and is
    `not_evaluated`. See [Monitors](monitors.md#schema_compliance).
#}
{% test schema_compliance(model, evaluate=true, column_name=none) %}
    {{- dq.configure_test('schema_compliance', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_schema_compliance(model, evaluate)) }}
    {%- endif -%}
{% endtest %}
