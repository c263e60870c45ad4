{#
    Macros for the argument `group_by`, which applies a check's thresholds to each group of rows.

    A group's name is a value from a row. The measuring query therefore judges the groups in SQL, and returns only
    counts. The names appear in the query for the bad rows alone.
#}

{#
    Return a {name, written, sql} for each column that `group_by` names, or reject it. `written` is the name as the
    user gave it, and `sql` is the expression to group by, on the alias dq_row. Without groups, the list is empty.
#}
{% macro group_keys(scope, group_by) %}
    {% set keys = [] %}
    {% for name in dq.read_list(group_by) %}
        {% if name is not string or not name.strip() %}
            {% do dq.reject(scope, '`group_by` is ' ~ tojson(group_by) ~ '. Give the name of a column, or a list of names, such as [country].') %}
        {% endif %}
        {% set column = dq.find_column(scope, name) %}
        {% if column.name not in keys | map(attribute='name') | list %}
            {% do keys.append({'name': column.name, 'written': name, 'sql': dq.group_key_sql(scope, column)}) %}
        {% endif %}
    {% endfor %}
    {% do return(keys) %}
{% endmacro %}


{#
    Return the check with its limits applied to each group, or the same check if there is no `group_by`.

    A row check is measured on its `bad_source`, which must hold every row that is judged. Its guards apply to the
    table's totals. A table check's aggregates and guards apply to each group.
#}
{% macro by_group(check, model, group_by) %}
    {% if group_by is none %}
        {% do return(check) %}
    {% endif %}
    {% set keys = check.get('group_keys') or dq.group_keys(dq.new_scope(check.name, model), group_by) %}
    {% if not keys or check.get('cannot_find_bad_rows') %}
        {% do return(check) %}
    {% endif %}
    {% set grouped = dq.grouped_table_check(check, keys) if check.bad is none else dq.grouped_row_check(check, keys) %}
    {% set details = dict(check.get('details') or {}, group_by=keys | map(attribute='name') | list) %}
    {% do grouped.update({'group_keys': keys, 'details': details, 'shared': none, 'judge': dq.judge_groups, 'own_judge': check.get('judge')}) %}
    {% do return(grouped) %}
{% endmacro %}


{#
    Return a check that counts bad rows in each group.

    One bad row in a group of three is 33%, which says little. So a percentage above 0 applies only to a group with 5
    bad rows or 100 rows. It also applies to the whole table, so that many tiny bad groups cannot look clean.
#}
{% macro grouped_row_check(check, keys) %}
    {% set dialect = check.dialect %}
    {% set count_judged = 'count(*)' if check.judged is none else dialect.count_where.format(condition=check.judged) %}
    {% set count_bad = dialect.count_where.format(condition=check.bad) %}
    {% set is_large = '(dq__group_bad_rows >= 5 or dq__group_rows >= 100)' %}

    {% set group_conditions, table_conditions = [], [] %}
    {% for limit in check.limits %}
        {% set has_such_group = ('failed_groups' if limit.result == 'failed' else 'bad_groups') ~ ' > 0' %}
        {% if limit.unit == 'percent' and limit.value | float > 0 %}
            {% set percent = dialect.exact_number.format(number=limit.value) %}
            {% do group_conditions.append(is_large ~ ' and dq__group_bad_rows * 100 > ' ~ percent ~ ' * dq__group_rows') %}
            {% do table_conditions.append(has_such_group ~ ' or failed_rows * 100 > ' ~ percent ~ ' * rows_scanned') %}
        {% else %}
            {% do group_conditions.append('dq__group_bad_rows > ' ~ limit.value) %}
            {% do table_conditions.append(has_such_group) %}
        {% endif %}
    {% endfor %}
    {% set group_result = dq.result_sql(dict(check, guards={}, limit_conditions=group_conditions)) %}

    {#- A tiny group that is within the limits has no share worth reporting. -#}
    {% set is_comparable = is_large ~ " or dq__group_result in ('failed', 'warning')" if check.unit == 'percent' else 'dq__group_rows > 0' %}
    {% set badness = 'cast(dq__group_bad_rows as ' ~ dialect.types.double ~ ') / nullif(dq__group_rows, 0)' if check.unit == 'percent' else 'dq__group_bad_rows' %}
    {% set worst_first = "case dq__group_result when 'failed' then 0 when 'warning' then 1 else 2 end, "
        ~ 'case when ' ~ is_comparable ~ ' then 0 else 1 end, ' ~ badness ~ ' desc, dq__group_rows desc' %}
    {% set key_list = keys | map(attribute='sql') | join(', ') %}

    {% set own_scan -%}
        (
            select dq_judged_groups.*, row_number() over (order by {{ worst_first }}) as group_rank
            from (
                select dq_counted.*, {{ group_result }} as dq__group_result
                from (
                    select {{ count_judged }} as dq__group_rows, {{ count_bad }} as dq__group_bad_rows
                    {#- A further aggregate may be there to make the engine refuse a wrong type. -#}
                    {%- for name, aggregate in check.aggregates.items() if name not in ('rows_scanned', 'failed_rows', 'metric_value') and not check.own_scan -%}
                    , {{ aggregate }} as {{ name }}
                    {%- endfor %}
                    from {{ check.bad_source }}
                    group by {{ key_list }}
                ) dq_counted
            ) dq_judged_groups
        ) dq_groups
    {%- endset %}

    {#- Windows take the place of a join to the groups, which would have to match NULL with NULL. -#}
    {% set sorted_bad_rows -%}
    select * from (
        select dq_counted.*, {{ group_result }} as dq__group_result
        from (
            select
                dq_row.*,
                {{ count_judged }} over (partition by {{ key_list }}) as dq__group_rows,
                case when {{ check.bad }} then {{ count_bad }} over (partition by {{ key_list }}) end as dq__group_bad_rows
            from {{ check.bad_source }}
        ) dq_counted
        where dq__group_bad_rows is not null
    ) dq_bad_rows
    order by {{ worst_first }}
    {%- endset %}

    {% set is_worst = 'group_rank = 1 and (' ~ is_comparable ~ ')' %}
    {% do return(dict(
        check,
        own_scan=own_scan,
        aggregates=dict(
            dq.group_counts(dialect),
            group_count=dialect.count_where.format(condition='dq__group_rows > 0'),
            empty_groups='nullif(' ~ dialect.count_where.format(condition='dq__group_rows = 0') ~ ', 0)',
            rows_scanned='coalesce(sum(dq__group_rows), 0)',
            failed_rows='coalesce(sum(dq__group_bad_rows), 0)',
            metric_value='cast(null as integer)',
            worst_rows_scanned='max(case when ' ~ is_worst ~ ' then dq__group_rows end)',
            worst_failed_rows='max(case when ' ~ is_worst ~ ' then dq__group_bad_rows end)',
        ),
        extras=['group_count', 'bad_groups', 'empty_groups', 'worst_rows_scanned', 'worst_failed_rows'],
        limit_conditions=table_conditions,
        sorted_bad_rows=sorted_bad_rows,
    )) %}
{% endmacro %}


{#
    Return a check that judges a metric in each group. Its findings are the bad groups, with their names.

    Only a table without groups has no data. A group without a value to judge is left to the check's other guards.
#}
{% macro grouped_table_check(check, keys) %}
    {% set group_guards = {} %}
    {% for result, guard in check.guards.items() if result != 'no_data' %}
        {% do group_guards.update({result: guard}) %}
    {% endfor %}
    {% set judged_groups -%}
        (
            select dq_counted.*, {{ dq.result_sql(dict(check, guards=group_guards)) }} as dq__group_result
            from (
                select
                    {%- for key in keys %}
                    {{ key.sql }} as dq_group_{{ loop.index }},
                    {%- endfor %}
                    {%- for name, aggregate in check.aggregates.items() %}
                    {{ aggregate }} as {{ name }}{{ ',' if not loop.last }}
                    {%- endfor %}
                from {{ check.own_scan or check.source }}
                group by {% for key in keys %}{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
            ) dq_counted
        ) dq_judged_groups
    {%- endset %}

    {#- The highest metric is the worst, unless the check has a lower limit and the group is within the upper ones. -#}
    {% set table_conditions, too_high = [], ['1 = 0'] %}
    {% for limit in check.limits %}
        {% set needs_rows = limit.side == 'below' and limit.value | float > 0 %}
        {% do table_conditions.append(('failed_groups' if limit.result == 'failed' else 'bad_groups') ~ ' > 0' ~ (' or group_count = 0' if needs_rows else '')) %}
        {% if limit.side == 'above' %}
            {% do too_high.append('metric_value > ' ~ limit.value) %}
        {% endif %}
    {% endfor %}
    {% set has_lower_limit = 'below' in check.limits | map(attribute='side') | list %}
    {% set worst_first = "case dq__group_result when 'failed' then 0 when 'warning' then 1 else 2 end, case when metric_value is null then 1 else 0 end, "
        ~ ('case when ' ~ too_high | join(' or ') ~ ' then 0 - metric_value else metric_value end' if has_lower_limit else 'metric_value desc') %}

    {% set own_scan -%}
        (
            select rows_scanned as group_rows, metric_value as group_metric, dq__group_result, row_number() over (order by {{ worst_first }}) as group_rank
            from {{ judged_groups }}
        ) dq_groups
    {%- endset %}
    {% set findings -%}
    select
        {%- for key in keys %}
        dq_group_{{ loop.index }} as {{ dq.quote_name(check, key.name.replace('.', '_')) }},
        {%- endfor %}
        rows_scanned, metric_value, dq__group_result
    from {{ judged_groups }}
    where dq__group_result in ('failed', 'warning')
    {%- endset %}

    {% set worst_metric = 'max(case when group_rank = 1 then group_metric end)' %}
    {% do return(dict(
        check,
        own_scan=own_scan,
        aggregates=dict(
            dq.group_counts(check.dialect),
            rows_scanned='coalesce(sum(group_rows), 0)',
            failed_rows='cast(null as integer)',
            metric_value='coalesce(' ~ worst_metric ~ ', 0)' if check.unit == 'rows' else worst_metric,
            worst_rows_scanned='max(case when group_rank = 1 then group_rows end)',
        ),
        extras=['group_count', 'bad_groups', 'worst_rows_scanned'],
        guards={'no_data': {'when': 'group_count = 0'}} if 'no_data' in check.guards else {},
        limit_conditions=table_conditions,
        findings=findings,
        sorted_bad_rows=findings ~ '\n    order by ' ~ worst_first,
    )) %}
{% endmacro %}


{# Return the aggregates that count the groups by their results. #}
{% macro group_counts(dialect) %}
    {% do return({
        'group_count': 'count(*)',
        'failed_groups': dialect.count_where.format(condition="dq__group_result = 'failed'"),
        'bad_groups': dialect.count_where.format(condition="dq__group_result in ('failed', 'warning')"),
    }) %}
{% endmacro %}


{#
    Put the counts of groups into the check's details, and give a row check the metric of its worst group. A
    percentage is the whole table's if that is higher, as it is when the bad rows are spread over tiny groups.
    Then call the `judge` that the check had before it was grouped.
#}
{% macro judge_groups(check, measured) %}
    {% set details = dict(check.details) %}
    {% for name, count in measured.extras.items() if count is not none %}
        {% do details.update({'groups' if name == 'group_count' else name: count | string | int}) %}
    {% endfor %}
    {% do check.update({'details': details}) %}
    {% if check.bad is not none and check.unit == 'percent' and measured.rows_scanned %}
        {% set worst_share = 100 * details.get('worst_failed_rows', 0) / details.get('worst_rows_scanned', 1) %}
        {% do measured.update({'metric_value': [worst_share, 100 * measured.failed_rows / measured.rows_scanned] | max}) %}
    {% elif check.bad is not none %}
        {% do measured.update({'metric_value': details.get('worst_failed_rows', 0)}) %}
    {% endif %}
    {% if check.own_judge %}
        {% do check.own_judge(check, measured) %}
    {% endif %}
{% endmacro %}
