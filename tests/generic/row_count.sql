{#
    Holds the number of rows between inclusive bounds. An empty table counts 0.

    Bad row: none. With no bound it is `not_evaluated`.

    - min: fails below this
    - max: fails above this
    - warn_min: warns below this
    - warn_max: warns above this
#}
{% test row_count(model, min=none, max=none, warn_min=none, warn_max=none, evaluate=true, column_name=none) %}
    {{- dq.configure_test('row_count', dimension='completeness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_row_count(model, min, max, warn_min, warn_max, evaluate)) }}
    {%- endif -%}
{% endtest %}
