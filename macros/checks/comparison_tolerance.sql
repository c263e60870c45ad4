{# Macros for the `tolerance` of comparison.sql, which explains the stacked rows and their column `here`. #}

{#
    Return the tolerance as a template of the condition that `high` exceeds `low` by no more than it, or none for no
    tolerance. The condition adds, because the difference of two large numbers can overflow.
#}
{% macro read_tolerance(scope, tolerance) %}
    {% if tolerance is none %}
        {% do return(none) %}
    {% endif %}
    {% set text = tolerance | string | trim | lower %}
    {% set number = dq.read_number(text[:-1] if text.endswith('%') else text) %}
    {% if number is none or number | float < 0 or number | float >= (100 if text.endswith('%') else 1.0e18) %}
        {% do dq.reject(scope, '`tolerance` is ' ~ tolerance ~ '. Give an amount of 0 or more, such as 0.01, or a share below 100%, such as 0.1%.') %}
    {% elif number | float == 0 %}
        {% do return(none) %}
    {% endif %}

    {#- Write the number with a point and no exponent. Any other literal would be a float, or an integer that can overflow. -#}
    {% set mantissa, separator, exponent = number.partition('e') %}
    {% set whole, point, fraction = mantissa.partition('.') %}
    {% set point_index = whole | length + exponent.lstrip('+') | int - (2 if text.endswith('%') else 0) %}
    {% set digits = '0' * ([0 - point_index, 0] | max) ~ whole ~ fraction ~ '0' * ([point_index, 0] | max) %}
    {% set whole_digits = digits[:[point_index, 0] | max].lstrip('0') or '0' %}
    {% set decimals = digits[[point_index, 0] | max:].rstrip('0') or '0' %}
    {% if decimals | length > 18 %}
        {% do dq.reject(scope, '`tolerance` is ' ~ tolerance ~ '. Give one with at most 18 decimals.') %}
    {% endif %}
    {% set amount = scope.dialect.exact_number.format(number=whole_digits ~ '.' ~ decimals) %}
    {% if text.endswith('%') %}
        {% do return('{high} <= {low} + greatest({high} * ' ~ amount ~ ', 0 - {low} * ' ~ amount ~ ')') %}
    {% endif %}
    {% do return('{high} <= {low} + ' ~ amount) %}
{% endmacro %}


{#
    Return the SQL for each of two columns as a number, which is NULL unless it is finite. Return an empty list unless
    both can hold numbers. A column of an unknown type is taken to be like the other.
#}
{% macro finite_pair(scope, left_column, right_column) %}
    {% set kinds = [left_column.kind, right_column.kind] %}
    {% set pair = [] %}
    {% for column in (left_column, right_column) if column.is_number or column.kind == 'unknown' %}
        {% set value = 'cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.double ~ ')' if 'real' in kinds or 'double' in kinds else column.sql %}
        {% do pair.append(value if column.kind == 'exact' else 'case when ' ~ column.sql ~ ' - ' ~ column.sql ~ ' = 0 then ' ~ value ~ ' end') %}
    {% endfor %}
    {% do return(pair if pair | length == 2 else []) %}
{% endmacro %}


{#
    Return the CTEs that follow dq_numbered. The last, dq_matched, has its rows with `is_alike`, which is 1 for a row
    that has an equal partner, or one within the tolerance. Each of `numeric_aliases` has a column ALIAS_amount.

    A join would multiply the rows of a repeated key. So the rows without an equal partner are sorted by each number,
    and cut into runs wherever two neighbours are too far apart. Rows that share their runs are paired in order.
#}
{% macro near_rows_ctes(aliases, numeric_aliases, within_tolerance) -%}
    {%- set exact_parts, runs, amounts, near_conditions = ['has_twin'], [], [], [] -%}
    {%- for alias in aliases -%}
        {%- if alias in numeric_aliases -%}
            {#- NULL, NaN and the infinities have no amount, and must match exactly. -#}
            {%- set amount = alias ~ '_amount' -%}
            {%- do exact_parts.append('case when ' ~ amount ~ ' is null then 1 else 0 end, case when ' ~ amount ~ ' is null then ' ~ alias ~ ' end') -%}
            {%- do amounts.append(amount) -%}
            {%- do runs.append(alias ~ '_run') -%}
            {%- do near_conditions.append('(' ~ amount ~ ' is null or ' ~ within_tolerance.format(high=alias ~ '_high', low=alias ~ '_low') ~ ')') -%}
        {%- else -%}
            {%- do exact_parts.append(alias) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set same_parts = 'partition by ' ~ exact_parts | join(', ') -%}
    {%- set same_runs = same_parts ~ ', ' ~ runs | join(', ') -%}
            dq_twinned as (
                select dq_numbered.*, case when copy_number <= least(rows_here, rows_there) then 1 else 0 end as has_twin
                from dq_numbered
            ),
            dq_cut as (
                select
                    dq_twinned.*
                    {%- for alias in numeric_aliases %},
                    {%- set previous = 'lag(' ~ alias ~ '_amount) over (' ~ same_parts ~ ' order by ' ~ alias ~ '_amount)' %}
                    case when {{ alias }}_amount is null or {{ within_tolerance.format(high=alias ~ '_amount', low=previous) }} then 0 else 1 end as {{ alias }}_starts_run
                    {%- endfor %}
                from dq_twinned
            ),
            dq_runs as (
                select
                    dq_cut.*
                    {%- for alias in numeric_aliases %},
                    sum({{ alias }}_starts_run) over ({{ same_parts }} order by {{ alias }}_amount, {{ alias }}_starts_run desc rows unbounded preceding) as {{ alias }}_run
                    {%- endfor %}
                from dq_cut
            ),
            dq_ranked as (
                select dq_runs.*, row_number() over ({{ same_runs }}, here order by {{ amounts | join(', ') }}) as place_in_run
                from dq_runs
            ),
            dq_spans as (
                select
                    dq_ranked.*,
                    {%- for alias in numeric_aliases %}
                    min({{ alias }}_amount) over ({{ same_runs }}, place_in_run) as {{ alias }}_low,
                    max({{ alias }}_amount) over ({{ same_runs }}, place_in_run) as {{ alias }}_high,
                    {%- endfor %}
                    count(*) over ({{ same_runs }}, place_in_run) as rows_in_pair
                from dq_ranked
            ),
            dq_matched as (
                select dq_spans.*, case when has_twin = 1 or (rows_in_pair = 2 and {{ near_conditions | join(' and ') }}) then 1 else 0 end as is_alike
                from dq_spans
            )
{%- endmacro %}
