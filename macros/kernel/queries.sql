{#
    Macros that turn a check into SQL. A check is a dictionary of SQL fragments and thresholds, and check.sql lists its
    keys. A row check has a condition, `bad`, that makes a row bad. In a table check `bad` is none, and one number
    about the whole table is judged.
#}

{#
    Return the measuring query. Its one row has rows_scanned, failed_rows, metric_value and verdict, and then the
    check's `extras`. It holds no value from the data.
#}
{% macro measure_sql(check) -%}
    select rows_scanned, failed_rows, metric_value, {{ dq.result_sql(check) }} as verdict
    {%- for name in check.get('extras', []) %}, {{ name }}{% endfor %}
    from (
        select
            {%- for name, aggregate in check.aggregates.items() %}
            {{ aggregate }} as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ check.own_scan or check.source }}
    ) dq_totals
{%- endmacro %}


{#
    Return the CASE expression for the `verdict` column, which holds the check's result, such as 'passed' or 'no_data'.
    It refers to the aggregates by name, so that dq's commands can also apply it to a scan that many checks share.

    The guards come first, because they take precedence over the limits. CASE needs at least one WHEN, so a check
    without guards gets one that never holds.
#}
{% macro result_sql(check) -%}
    case
        {%- for result, guard in (check.guards or {'no_data': {'when': '1 = 0'}}).items() %}
        when {{ guard.when }} then '{{ result }}'
        {%- endfor %}
        {%- for limit in check.limits %}
        when {% if 'limit_conditions' in check -%}
            {{ check.limit_conditions[loop.index0] }}
        {%- elif check.bad is none -%}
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


{#
    Return the query for the bad rows, with all their columns. A check may bring a query of its own, `findings`, to show
    in their place. Otherwise a table check, which has no bad rows, selects its measurement.
#}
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
