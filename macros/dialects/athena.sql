{# Athena's engine version 3 runs queries with Trino. The tests run these macros on Trino, but not on Athena. #}
{% macro athena__dialect() %}
    {% do return(dict(dq.trino__dialect(), **{'has_freshness_metadata': true, 'name_case': 'ignored'})) %}
{% endmacro %}


{% macro athena__look_up_columns(scope, relation) %}
    {% do return(dq.trino__look_up_columns(scope, relation)) %}
{% endmacro %}
