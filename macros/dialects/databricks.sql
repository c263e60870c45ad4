{# Databricks SQL equals Spark's in all that the checks use. The tests run that SQL on Spark, but not on Databricks. #}
{% macro databricks__dialect() %}
    {% do return(dict(dq.spark__dialect(), **{'had_bare_types': true, 'has_freshness_metadata': true, 'name_case': 'ignored'})) %}
{% endmacro %}


{# This uses DESCRIBE, because the driver gives types without their sizes, and calls a timestamp_ntz a timestamp. #}
{% macro databricks__look_up_columns(scope, relation) %}
    {% set types = dq.types_from('describe query select * from ' ~ relation) %}
    {% if not scope.get('as_declared') %}
        {% do return(types) %}
    {% endif %}

    {#- A query turns a varchar(10) into a string. A table's description keeps it, but has rows that are no columns. -#}
    {% set table_types = {} if relation.startswith('(') else dq.types_from('describe table ' ~ relation) %}
    {% for name, type in table_types.items() if name in types %}
        {% do types.update({name: type}) %}
    {% endfor %}
    {#- DESCRIBE leaves out the last fields of a wide struct, and typeof does not. -#}
    {% for name, type in types.items() | list if ' more field' in type %}
        {% set query = 'select typeof(first(dq_row.' ~ dq.quote_name(scope, name) ~ ')) from (select * from ' ~ relation ~ ' limit 0) dq_row' %}
        {% do types.update({name: adapter.execute(query, fetch=true)[1].rows[0][0]}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}
