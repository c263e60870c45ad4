{# Return the check for tests/generic/row_count.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_row_count(model, min, max, warn_min, warn_max, groups_where, evaluate, group_by) %}
    {% set scope = dq.new_scope('row_count', model) %}
    {% set limits = dq.metric_limits(scope, 'rows', [
        ('min', min, 'failed', 'below'),
        ('max', max, 'failed', 'above'),
        ('warn_min', warn_min, 'warning', 'below'),
        ('warn_max', warn_max, 'warning', 'above'),
    ]) %}
    {% set ascending_bounds = [('min', min), ('warn_min', warn_min), ('warn_max', warn_max), ('max', max)] | rejectattr(1, 'none') | list %}
    {% for argument, bound in ascending_bounds[1:] %}
        {% set lower_argument, lower_bound = ascending_bounds[loop.index0] %}
        {% do dq.require_order(scope, lower_argument, lower_bound, argument, bound) %}
    {% endfor %}
    {% set check = dq.table_check(scope, none, 'count(*)', 'rows', limits, evaluate) %}
    {#- An empty table has a row count of 0 to judge, so it is not no_data. -#}
    {% do check.update({'guards': {}}) %}
    {% set keys = [] if group_by is none else dq.group_keys(scope, group_by) %}
    {% if groups_where is not none and not keys %}
        {% do dq.reject(scope, '`groups_where` chooses the groups of `group_by`, which is missing. Add it, or use `where`.') %}
    {% elif groups_where is not none and (groups_where is not string or not groups_where.strip()) %}
        {% do dq.reject(scope, '`groups_where` is ' ~ groups_where ~ ". Give a SQL condition, such as country <> 'DD'.") %}
    {% endif %}
    {% if keys and (groups_where or config.get('where')) %}
        {% do dq.count_absent_groups(scope, check, keys, groups_where) %}
    {% endif %}
    {#- With `groups_where`, the user has said which groups must be there, and their number may fall. -#}
    {% if keys and not groups_where %}
        {% do check.update({'history': dq.find_baseline(scope), 'judge': dq.judge_group_count}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{#
    Make the check take its groups from the table without the test's `where`, so that a group with no row inside that
    filter has a count of 0. If there is a `groups_where`, only the groups with a row that meets it are judged.
#}
{% macro count_absent_groups(scope, check, keys, groups_where) %}
    {% set table = namespace(sql=scope.unfiltered) %}
    {% if config.get('where') and table.sql == scope.model | string %}
        {#- The project has its own get_where_subquery, which usually fills in a placeholder of the filter. -#}
        {% set subquery = modules.re.match('(?is)[(]\\s*select\\s+[*]\\s+from\\s+([^()]+?)\\s+where\\s', table.sql) %}
        {% if not subquery and not flags.EMPTY %}
            {% do dq.reject(scope, "it cannot find the table inside the project's get_where_subquery, so an absent group would not show. Filter in a model instead.") %}
        {% endif %}
        {% set table.sql = subquery.group(1) if subquery else table.sql %}
    {% endif %}
    {% set selects, aliases, counted_keys = [], [], [] %}
    {% for key in keys %}
        {% do aliases.append('group_' ~ loop.index) %}
        {% do selects.append(key.sql ~ ' as ' ~ aliases[-1]) %}
        {% do counted_keys.append(dict(key, sql='dq_sizes.' ~ aliases[-1])) %}
    {% endfor %}
    {% set own_scan -%}
        (
            select {{ aliases | join(', ') }}, sum(is_counted) as counted_rows
            from (
                select {{ selects | join(', ') }}, 1 as is_counted from {{ scope.source }}
                union all
                select {{ selects | join(', ') }}, 0 as is_counted from {{ dq.describe_relation(table.sql, 'dq_row').source }}
                {{ 'where ' ~ groups_where if groups_where }}
            ) dq_stacked
            group by {{ aliases | join(', ') }}
            having min(is_counted) = 0
        ) dq_sizes
    {%- endset %}
    {% do check.update({'own_scan': own_scan, 'group_keys': counted_keys}) %}
    {% do check.aggregates.update({'rows_scanned': 'sum(counted_rows)', 'metric_value': 'sum(counted_rows)'}) %}
{% endmacro %}


{#
    Judge each group that the table has lost since earlier runs as one with 0 rows. The history in the warehouse holds
    only the highest number of groups since the last `dq history accept`.
#}
{% macro judge_group_count(check, measured) %}
    {% set results_of_no_rows = [] %}
    {% for limit in check.limits if limit.side == 'below' and limit.value | float > 0 %}
        {% do results_of_no_rows.append(limit.result) %}
    {% endfor %}
    {% if 'series' not in check.history or not results_of_no_rows %}
        {% do return(none) %}
    {% endif %}
    {% set details = check.details %}
    {% set earlier_count = (check.history.rows[0].value or 0) | int if check.history.rows else 0 %}
    {% set lost_count = earlier_count - details.groups %}
    {% do check.update({'baseline': {
        'series': check.history.series,
        'kind': 'flagged' if lost_count > 0 else 'measured',
        'value': [earlier_count, details.groups] | max,
        'columns': none,
    }}) %}
    {% if lost_count > 0 %}
        {% do details.update({'groups': earlier_count, 'bad_groups': details.bad_groups + lost_count, 'lost_groups': lost_count}) %}
        {% if measured.verdict != 'failed' or results_of_no_rows[0] == 'failed' %}
            {% do measured.update({'verdict': results_of_no_rows[0], 'metric_value': 0}) %}
            {% do details.update({'worst_rows_scanned': 0}) %}
        {% endif %}
    {% endif %}
{% endmacro %}
