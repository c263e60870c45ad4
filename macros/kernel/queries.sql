{# One row: rows_scanned, failed_rows, metric_value and the verdict. It holds no value from the data. #}
{% macro measure_sql(check) -%}
    select rows_scanned, failed_rows, metric_value, {{ dq.result_sql(check) }} as verdict
    from (
        select
            {%- for name, sql in check.aggregates.items() %}
            {{ sql }} as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ check.own_scan or check.source }}
    ) dq_totals
{%- endmacro %}


{# The verdict, from the aggregates by their names. dq's commands put it over aggregates that many checks share. #}
{% macro result_sql(check) -%}
    case
        {%- for result, guard in (check.guards or {'no_data': {'when': '1 = 0'}}).items() %}
        when {{ guard.when }} then '{{ result }}'
        {%- endfor %}
        {%- for limit in check.limits %}
        when {% if check.bad is none -%}
            metric_value {{ '>' if limit.side == 'above' else '<' }} {{ limit.value }}
        {%- elif limit.unit == 'percent' -%}
            {#- Multiplied out, so that nothing is rounded and nothing divided by zero. -#}
            failed_rows * 100 > {{ check.dialect.exact_number.format(number=limit.value) }} * rows_scanned
        {%- else -%}
            failed_rows > {{ limit.value }}
        {%- endif %} then '{{ limit.result }}'
        {%- endfor %}
        else '{{ 'passed' if check.limits else 'not_evaluated' }}'
    end
{%- endmacro %}


{# The bad rows, whole. A check on the whole table has none, and gives its measurement. #}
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
