{#
    Both tables are stacked and grouped, not joined: NULL then equals NULL in keys and columns alike,
    and a repeated key multiplies no rows. A record is a row of one side, paired with at most one of the other.
#}
{% macro check_comparison(model, to, key, columns, to_where, warning, failure, evaluate, column_name) %}
    {% set scope = dq.new_scope('comparison', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% do dq.require_relation(scope, to) %}
    {% set keys = dq.read_list(column_name if key is none else key) %}
    {% if not keys %}
        {% do dq.reject(scope, '`key` is missing. Give the column, or the list of columns, that identifies a record.') %}
    {% endif %}
    {% set compared = dq.read_list(columns) | reject('in', keys) | unique(case_sensitive=true) | list %}

    {% set other = dq.describe_relation(to, 'dq_row') %}
    {% set here, there, parts, shown = [], [], [], [] %}
    {% for name in keys + compared %}
        {% set column = dq.find_column(scope, name) %}
        {% set pair = dq.comparable(scope, column, dq.find_column(scope, name, other)) %}
        {% do parts.append('part_' ~ loop.index) %}
        {% do here.append(pair[0] ~ ' as ' ~ parts[-1]) %}
        {% do there.append(pair[1] ~ ' as ' ~ parts[-1]) %}
        {% do shown.append(column.name) %}
    {% endfor %}
    {% set key_parts, all_parts = parts[:keys | length] | join(', '), parts | join(', ') %}
    {% set filter = config.get('where') if to_where is none else to_where %}

    {% set stacked -%}
        (
            select 1 as here, {{ here | join(', ') }} from {{ scope.source }}
            union all
            select 0 as here, {{ there | join(', ') }} from (select * from {{ to }}{{ ' where ' ~ filter if filter }}
            ) dq_row
        ) dq_stacked
    {%- endset %}

    {% set own_scan -%}
        (
            select greatest(sum(rows_here), sum(rows_there)) as records, sum(least(rows_here, rows_there)) as alike
            from (
                select {{ key_parts }}, sum(here) as rows_here, sum(1 - here) as rows_there
                from {{ stacked }}
                group by {{ all_parts }}
            ) dq_versions
            group by {{ key_parts }}
        ) dq_keys
    {%- endset %}

    {% set pair_window = 'over (partition by ' ~ key_parts ~ ', place order by here desc)' %}
    {% set bad_source -%}
        (
            with dq_numbered as (
                select
                    dq_stacked.*,
                    row_number() over (partition by {{ all_parts }}, here order by here) as copy_number,
                    sum(here) over (partition by {{ all_parts }}) as rows_here,
                    sum(1 - here) over (partition by {{ all_parts }}) as rows_there
                from {{ stacked }}
            ),
            dq_unmatched as (
                select dq_numbered.*, row_number() over (partition by {{ key_parts }}, here order by here) as place
                from dq_numbered
                where copy_number > least(rows_here, rows_there)
            ),
            dq_paired as (
                select
                    dq_unmatched.*,
                    {%- for part in parts[keys | length:] %}
                    lead({{ part }}) {{ pair_window }} as other_{{ part }},
                    {%- endfor %}
                    count(*) over (partition by {{ key_parts }}, place) as sides
                from dq_unmatched
            )
            select
                {%- for part in parts %}
                {%- if loop.index <= keys | length %}
                {{ part }} as {{ dq.quote_name(scope, shown[loop.index0]) }},
                {%- else %}
                case when here = 1 then {{ part }} end as {{ dq.quote_name(scope, shown[loop.index0]) }},
                case when here = 1 then other_{{ part }} else {{ part }} end as {{ dq.quote_name(scope, shown[loop.index0] ~ '__other') }},
                {%- endif %}
                {%- endfor %}
                case when sides = 2 then 'differs' when here = 1 then 'only here' else 'only in the other' end as dq__reason
            from dq_paired
            where here = 1 or sides = 1
        ) dq_row
    {%- endset %}

    {% do return(dq.row_check(scope, none, 'dq_row.dq__reason is not null', limits, evaluate, {
        'own_scan': own_scan,
        'aggregates': {
            'rows_scanned': 'coalesce(sum(records), 0)',
            'failed_rows': 'coalesce(sum(records - alike), 0)',
            'metric_value': 'cast(null as integer)',
        },
        'bad_source': bad_source,
        'measurable': scope.measurable and other.measurable,
    })) %}
{% endmacro %}
