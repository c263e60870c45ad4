{# Untested. Databricks SQL is Spark's in all that the checks use. #}
{% macro databricks__dialect() %}
    {% do return(dq.spark__dialect()) %}
{% endmacro %}
