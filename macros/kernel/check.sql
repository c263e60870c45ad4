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
    unit        of the metric: 'rows', 'percent', 'hours', 'value', 'z' or 'columns'
    unjudged    why there are no limits
    guards      {result: {when, reason}}: conditions on the aggregates that leave nothing to judge
    measurable  whether its relations can be queried while the test renders

    Only some checks have these:

    is_blind    it cannot tell a bad row here
    judge       a macro that takes the check and its measurement, and updates both with a verdict
    details     what it compared, for `dq score`
    baseline    {series, kind, value, columns}: what the hook adds to dq_baseline_log for later runs
    shared      the same aggregates on `source`, in a form that may need too much memory. Only `dq run` tries
                it, as it can fall back on `own_scan`
    figures     the row of its measuring query, if `dq run` has run that
    findings    a query that stands in for the bad rows
#}

{# What every step of building a check needs to know. #}
{% macro new_scope(name, model) %}
    {% do return(dict(dq.describe_relation(model, 'dq_row'), name=name, model=model, dialect=graph.get('dq dialect') or dq.load_dialect())) %}
{% endmacro %}


{# `graph` is the only mapping that all tests share. #}
{% macro load_dialect() %}
    {% do graph.update({'dq dialect': adapter.dispatch('dialect', 'dq')()}) %}
    {% do return(graph['dq dialect']) %}
{% endmacro %}


{#
    source      a FROM clause with that alias. With `where` or --empty, dbt passes a subquery that may have its own
    unfiltered  the relation without the test's `where`; all filters on a relation share its columns
    measurable  whether it can be queried now. `dbt compile` and `dbt docs generate` render tests too, and must
                scan nothing; an ephemeral model is a CTE that dbt adds only after rendering
#}
{% macro describe_relation(relation, alias) %}
    {% set text = relation | string %}
    {% set head = '(select * from ' %}
    {% set tail = ' where ' ~ config.get('where') ~ ') dbt_subquery' if text[0] == '(' else none %}
    {% do return({
        'source': (head ~ text ~ ') ' if tail else text ~ ' ') ~ alias,
        'alias': alias,
        'unfiltered': text[head | length:-(tail | length)] if tail and text.endswith(tail) else text,
        'measurable': flags.WHICH in ('test', 'build', 'show', 'run-operation') and '__dbt__cte__' not in text,
    }) %}
{% endmacro %}


{# A check that counts bad rows among the rows judged. `overrides` replaces any of the keys above. #}
{% macro row_check(scope, judged, bad, limits, evaluate, overrides={}) %}
    {% set bad = '(' ~ bad ~ ')' if judged is none else judged ~ ' and (' ~ bad ~ ')' %}
    {% set check = dq.table_check(scope, judged, 'cast(null as integer)', limits[0].unit, limits, evaluate) %}
    {% do check.aggregates.update({'failed_rows': scope.dialect.count_where.format(condition=bad)}) %}
    {% do check.update({'bad': bad}) %}
    {% do check.update(overrides) %}
    {% do return(check) %}
{% endmacro %}


{# A check that judges one aggregate of the table. `judged` is a condition, or none for all rows. #}
{% macro table_check(scope, judged, metric, unit, limits, evaluate) %}
    {% set evaluate = evaluate is true or dq.read_flag(scope, 'evaluate', evaluate) %}
    {% do return({
        'name': scope.name,
        'dialect': scope.dialect,
        'source': scope.source,
        'own_scan': none,
        'aggregates': {
            'rows_scanned': 'count(*)' if judged is none else scope.dialect.count_where.format(condition=judged),
            'failed_rows': 'cast(null as integer)',
            'metric_value': metric,
        },
        'bad': none,
        'bad_source': scope.source,
        'limits': limits if evaluate else [],
        'unit': unit,
        'unjudged': 'no threshold is set' if evaluate else 'evaluate is false',
        'guards': {'no_data': {'when': 'rows_scanned = 0'}},
        'measurable': scope.measurable,
    }) %}
{% endmacro %}


{# For a column whose type a check must know and cannot: it never passes. #}
{% macro unjudged_check(scope, column, reason) %}
    {% set check = dq.row_check(scope, column.sql ~ ' is not null', '1 = 0', dq.row_limits(scope, none, none), false) %}
    {% do check.update({'unjudged': reason, 'is_blind': true}) %}
    {% do return(check) %}
{% endmacro %}
