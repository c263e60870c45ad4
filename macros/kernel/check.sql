{#
    A check is a mapping, made by one of the two constructors here and turned into SQL by queries.sql.

    name        the check's name, such as 'range'
    dialect     see dialects/base.sql
    source      the FROM clause that holds the rows; its alias is dq_row
    own_scan    a FROM clause for the aggregates, where they need a join or a grouping; none where they
                read `source` itself, and so can share one scan with other checks on the relation
    aggregates  SQL for rows_scanned, failed_rows and metric_value
    bad         the condition that makes a row bad; none for a check on the whole table
    bad_source  the FROM clause on which `bad` can be evaluated
    limits      see limits.sql; empty when there is no verdict to give
    unit        of the metric: 'rows', 'percent', 'hours' or 'value'
    unjudged    why there are no limits
    guards      {result: {when, reason}}: conditions on the aggregates that leave nothing to judge
    measurable  whether its relations can be queried while the test renders
#}

{# What every step of building a check needs to know. #}
{% macro new_scope(name, model) %}
    {% do return({
        'name': name,
        'model': model,
        'source': '(select * from ' ~ model ~ ') dq_row',
        'dialect': adapter.dispatch('dialect', 'dq')(),
    }) %}
{% endmacro %}


{# A check that counts bad rows among the rows judged. `overrides` replaces any of the keys above. #}
{% macro row_check(scope, judged, bad, limits, evaluate, overrides={}) %}
    {% set bad = '(' ~ bad ~ ')' if judged is none else judged ~ ' and (' ~ bad ~ ')' %}
    {% set check = dq.table_check(scope, judged, 'cast(null as integer)', limits[0].unit, limits, evaluate) %}
    {% do check.aggregates.update({'failed_rows': 'count(case when ' ~ bad ~ ' then 1 end)'}) %}
    {% do check.update({'bad': bad}) %}
    {% do check.update(overrides) %}
    {% do return(check) %}
{% endmacro %}


{# A check that judges one aggregate of the table. `judged` is a condition, or none for all rows. #}
{% macro table_check(scope, judged, metric, unit, limits, evaluate) %}
    {% set evaluate = dq.read_flag(scope, 'evaluate', evaluate) %}
    {% do return({
        'name': scope.name,
        'dialect': scope.dialect,
        'source': scope.source,
        'own_scan': none,
        'aggregates': {
            'rows_scanned': 'count(*)' if judged is none else 'count(case when ' ~ judged ~ ' then 1 end)',
            'failed_rows': 'cast(null as integer)',
            'metric_value': metric,
        },
        'bad': none,
        'bad_source': scope.source,
        'limits': limits if evaluate else [],
        'unit': unit,
        'unjudged': 'no threshold is set' if evaluate else 'evaluate is false',
        'guards': {'no_data': {'when': 'rows_scanned = 0'}},
        'measurable': dq.is_measurable(scope.model),
    }) %}
{% endmacro %}


{# For a column whose type a check must know and cannot: it never passes. #}
{% macro unjudged_check(scope, column, reason) %}
    {% set check = dq.row_check(scope, column.sql ~ ' is not null', '1 = 0', dq.row_limits(scope, none, none), false) %}
    {% do check.update({'unjudged': reason}) %}
    {% do return(check) %}
{% endmacro %}


{#
    Only a command that runs SQL may query: `dbt compile` and `dbt docs generate` render tests too.
    An ephemeral model is a CTE that dbt adds after rendering, so it cannot be queried yet.
#}
{% macro is_measurable(relation) %}
    {% do return(flags.WHICH in ('test', 'build', 'show', 'run-operation') and '__dbt__cte__' not in relation | string) %}
{% endmacro %}
