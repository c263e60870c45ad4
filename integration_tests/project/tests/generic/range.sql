{# Shares its name with dq.range, which dbt then parses without dq's configuration. #}
{% test range(model, column_name) %}
select * from {{ model }} where {{ column_name }} < 0
{% endtest %}
