{# Databricks SQL equals Spark's in all that the checks use. The tests parse it, but do not run it on Databricks. #}
{% macro databricks__dialect() %}
    {% do return(dq.spark__dialect()) %}
{% endmacro %}
