{# Macros that turn a check, as check.sql describes it, into SQL. #}

{#
    Return the measuring query. Its one row has rows_scanned, failed_rows, metric_value and verdict, and holds no
    value from the data.
#}
{% macro measure_sql(check) -%}
    select rows_scanned, failed_rows, metric_value, {{ dq.result_sql(check) }} as verdict
    from (
        select
            {%- for name, aggregate in check.aggregates.items() %}
            {{ aggregate }} as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ check.own_scan or check.source }}
    ) dq_totals
{%- endmacro %}


{#
    Return the CASE expression that gives the verdict. It refers to the aggregates by name, so that dq's commands can
    also apply it to a scan that many checks share.
#}
{% macro result_sql(check) -%}
    case
        {%- for result, guard in (check.guards or {'no_data': {'when': '1 = 0'}}).items() %}
        when {{ guard.when }} then '{{ result }}'
        {%- endfor %}
        {%- for limit in check.limits %}
        when {% if check.bad is none -%}
            metric_value {{ '>' if limit.side == 'above' else '<' }} {{ limit.value }}
        {%- elif limit.unit == 'percent' -%}
            {#- The comparison multiplies, so that nothing is rounded or divided by zero. -#}
            failed_rows * 100 > {{ check.dialect.exact_number.format(number=limit.value) }} * rows_scanned
        {%- else -%}
            failed_rows > {{ limit.value }}
        {%- endif %} then '{{ limit.result }}'
        {%- endfor %}
        else '{{ 'passed' if check.limits else 'not_evaluated' }}'
    end
{%- endmacro %}


{# Return the query for the bad rows, with all their columns. A table check has none, so it selects its measurement. #}
{% macro bad_rows_sql(check) -%}
    {%- if 'findings' in check -%}
    {{ check.findings }}
    {%- elif check.bad is none -%}
    select rows_scanned, metric_value from ({{ dq.measure_sql(check) }}) dq_measured
    {%- else -%}
    select dq_row.*
    from {{ check.bad_source }}
    where {{ check.bad }}
    {%- endif -%}
{%- endmacro %}
