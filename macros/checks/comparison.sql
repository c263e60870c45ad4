{#
    Return the check for tests/generic/comparison.sql. kernel/check.sql explains checks and `scope`.

    The two tables are stacked and grouped instead of joined. That makes NULL equal NULL in keys and columns alike,
    and keeps a repeated key from multiplying rows.

    The check counts `records`. A record is a pair of rows with the same key, one from each table, or a row that has no
    partner. `alike` counts the pairs that are equal. `here` is 1 for a row of the tested table, and 0 for the other.
#}
{% macro check_comparison(model, to, key, columns, to_where, tolerance, warning, failure, evaluate, column_name, group_by) %}
    {% set scope = dq.new_scope('comparison', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set within_tolerance = dq.read_tolerance(scope, tolerance) %}
    {% do dq.require_relation(scope, to) %}
    {% set key_names = dq.read_list(column_name if key is none else key) %}
    {% if not key_names %}
        {% do dq.reject(scope, '`key` is missing. Give the column, or the list of columns, that identifies a record.') %}
    {% endif %}
    {% set compared_names = dq.read_list(columns) | reject('in', key_names) | unique(case_sensitive=true) | list %}

    {% set other_relation = dq.describe_relation(to, 'dq_row') %}
    {% set tested_selects, other_selects, aliases, numeric_aliases, column_names = [], [], [], [], [] %}
    {% for name in key_names + compared_names %}
        {% set column = dq.find_column(scope, name) %}
        {% set other_column = dq.find_column(scope, name, other_relation) %}
        {% set tested_sql, other_sql = dq.comparable_pair(scope, column, other_column) %}
        {% do aliases.append('part_' ~ loop.index) %}
        {% do tested_selects.append(tested_sql ~ ' as ' ~ aliases[-1]) %}
        {% do other_selects.append(other_sql ~ ' as ' ~ aliases[-1]) %}
        {% do column_names.append(column.name) %}
        {% set amounts = dq.finite_pair(scope, column, other_column) if within_tolerance and name not in key_names else [] %}
        {% if amounts and column.kind == 'unknown' and other_column.kind == 'unknown' %}
            {% do return(dq.unjudged_check(scope, column, '`tolerance` needs the type of ' ~ column.name ~ ', which neither table tells here')) %}
        {% elif amounts %}
            {% do numeric_aliases.append(aliases[-1]) %}
            {% do tested_selects.append(amounts[0] ~ ' as ' ~ aliases[-1] ~ '_amount') %}
            {% do other_selects.append(amounts[1] ~ ' as ' ~ aliases[-1] ~ '_amount') %}
        {% endif %}
    {% endfor %}
    {% if within_tolerance and not numeric_aliases %}
        {% do dq.reject(scope, '`tolerance` has no number to apply to. List a numeric column in `columns`, or remove it.') %}
    {% endif %}
    {#- The columns of `group_by` are carried along, and not compared. -#}
    {% set group_aliases, group_keys = [], [] %}
    {% for group in dq.group_keys(scope, group_by) %}
        {% set tested_sql, other_sql = dq.comparable_pair(scope, dq.find_column(scope, group.written), dq.find_column(scope, group.written, other_relation)) %}
        {% do group_aliases.append('group_' ~ loop.index) %}
        {% do tested_selects.append(tested_sql ~ ' as ' ~ group_aliases[-1]) %}
        {% do other_selects.append(other_sql ~ ' as ' ~ group_aliases[-1]) %}
        {% do group_keys.append(dict(group, sql='dq_row.' ~ dq.quote_name(scope, group.name.replace('.', '_') ~ '__group'))) %}
    {% endfor %}
    {% set key_aliases = aliases[:key_names | length] | join(', ') %}
    {% set all_aliases = aliases | join(', ') %}
    {% set other_filter = config.get('where') if to_where is none else to_where %}

    {% set stacked -%}
        (
            select 1 as here, {{ tested_selects | join(', ') }} from {{ scope.source }}
            union all
            select 0 as here, {{ other_selects | join(', ') }} from (select * from {{ to }}{{ ' where ' ~ other_filter if other_filter }}
            ) dq_row
        ) dq_stacked
    {%- endset %}

    {% set row_order = group_aliases | join(', ') or 'here' %}
    {% set matching_ctes -%}
            with dq_numbered as (
                select
                    dq_stacked.*,
                    row_number() over (partition by {{ all_aliases }}, here order by {{ row_order }}) as copy_number,
                    sum(here) over (partition by {{ all_aliases }}) as rows_here,
                    sum(1 - here) over (partition by {{ all_aliases }}) as rows_there
                from {{ stacked }}
            )
        {%- if numeric_aliases %},
            {{ dq.near_rows_ctes(aliases, numeric_aliases, within_tolerance) }}
        {%- endif %}
    {%- endset %}

    {% set own_scan -%}
        (
            {%- if numeric_aliases %}
            {{ matching_ctes }}
            select greatest(sum(here), sum(1 - here)) as records, sum(here * is_alike) as alike
            from dq_matched
            {%- else %}
            select greatest(sum(rows_here), sum(rows_there)) as records, sum(least(rows_here, rows_there)) as alike
            from (
                select {{ key_aliases }}, sum(here) as rows_here, sum(1 - here) as rows_there
                from {{ stacked }}
                group by {{ all_aliases }}
            ) dq_versions
            {%- endif %}
            group by {{ key_aliases }}
        ) dq_keys
    {%- endset %}

    {#- To list the bad rows, drop the equal pairs, number a key's other rows in each table (`place`), and pair them. -#}
    {% set pair_window = 'over (partition by ' ~ key_aliases ~ ', place order by here desc)' %}
    {#- A grouped check counts its records here too, so it keeps this table's row of each equal pair, at a place of its own. -#}
    {% set is_equal = 'is_alike = 1' if numeric_aliases else 'copy_number <= least(rows_here, rows_there)' %}
    {% set is_unequal = 'is_alike = 0' if numeric_aliases else 'copy_number > least(rows_here, rows_there)' %}
    {% set matched = 'dq_matched' if numeric_aliases else 'dq_numbered' %}
    {% set bad_source -%}
        (
            {{ matching_ctes }},
            dq_unmatched as (
                select {{ matched }}.*, {% if group_keys -%}
                    case when {{ is_equal }} then -1 else 1 end * row_number() over (partition by {{ key_aliases }}, here order by case when {{ is_equal }} then 1 else 0 end, {{ row_order }})
                {%- else -%}
                    row_number() over (partition by {{ key_aliases }}, here order by here)
                {%- endif %} as place
                from {{ matched }}
                where {{ is_unequal }}{{ ' or here = 1' if group_keys }}
            ),
            dq_paired as (
                select
                    dq_unmatched.*,
                    {%- for alias in aliases[key_names | length:] %}
                    lead({{ alias }}) {{ pair_window }} as other_{{ alias }},
                    {%- endfor %}
                    count(*) over (partition by {{ key_aliases }}, place) as sides
                from dq_unmatched
            )
            select
                {%- for alias in aliases %}
                {%- if loop.index <= key_names | length %}
                {{ alias }} as {{ dq.quote_name(scope, column_names[loop.index0]) }},
                {%- else %}
                case when here = 1 then {{ alias }} end as {{ dq.quote_name(scope, column_names[loop.index0]) }},
                case when here = 1 then other_{{ alias }} else {{ alias }} end as {{ dq.quote_name(scope, column_names[loop.index0] ~ '__other') }},
                {%- endif %}
                {%- endfor %}
                {%- for group in group_keys %}
                {{ group_aliases[loop.index0] }} as {{ group.sql.partition('.')[2] }},
                {%- endfor %}
                case {{ 'when place < 0 then null ' if group_keys }}when sides = 2 then 'differs' when here = 1 then 'only here' else 'only in the other' end as dq__reason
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
        'group_keys': group_keys,
        'measurable': scope.measurable and other_relation.measurable,
    })) %}
{% endmacro %}
