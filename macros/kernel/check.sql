{#
    How a check is described.

    A check's macro does not write a finished query. It returns a dictionary of SQL fragments and thresholds, called
    the check. That one definition serves `dbt test`, `dq run`, `dq rows` and the other commands:

        tests/generic/NAME.sql   declares the test's arguments, and passes them to check_NAME
        macros/checks/NAME.sql   check_NAME validates the arguments, and returns the check
        groups.sql               by_group applies the check's thresholds to each group of `group_by`
        queries.sql              turns the check into a measuring query and a query for its bad rows
        dbt_test.sql             runs the measuring query, and reports the verdict to dbt

    Build the dictionary with row_check if single rows can be bad, or with table_check if one number describes the
    whole table. For example, this is a complete check that finds negative numbers:

        {% macro check_not_negative(model, column_name, warning, failure, evaluate) %}
            {% set scope = dq.new_scope('not_negative', model) %}
            {% set limits = dq.row_limits(scope, warning, failure) %}
            {% set column = dq.find_column(scope, column_name) %}
            {% do return(dq.row_check(scope, column.sql ~ ' is not null', column.sql ~ ' < 0', limits, evaluate)) %}
        {% endmacro %}

    Put a user's value into SQL only through the macros in quoting.sql. Give the measuring query only aggregates that
    reveal no row's value, because its results are stored.

    Every check has these keys. The constructors fill them in, and a check overrides those that it needs to.

    name        The name of the generic test, such as 'range'.
    dialect     The engine's SQL templates. See dialects/base.sql.
    source      The FROM clause of the rows under test. Its alias is dq_row.
    aggregates  The SQL of each aggregate that the measuring query computes, by name. There are always
                rows_scanned (the rows judged), failed_rows (the bad rows) and metric_value (the number
                that a table check judges). A check may add others for its guards.
    own_scan    The FROM clause of the aggregates, if they need a join or a grouping. It is none if they read
                `source`, and `dq run` can then compute them in one scan with the table's other checks.
    bad         The SQL condition that makes a row bad. It is none for a table check.
    bad_source  The FROM clause on which `bad` is evaluated to list the bad rows. Its alias is dq_row too.
    guards      The results that take precedence over the limits, as {result: {when, reason}}. `when` is a SQL
                condition on the aggregates' names, and the first one that holds decides. The results 'error'
                and 'not_evaluated' need a `reason` to show. By default, no rows to judge gives 'no_data'.
    limits      The thresholds. See limits.sql. Without any, the result is 'not_evaluated'.
    unjudged    The reason to show if `limits` is empty.
    unit        The unit of the metric: 'rows', 'percent', 'hours', 'value', 'z' or 'columns'.
    measurable  Whether every relation that the check reads can be queried while the test renders.

    These keys are optional.

    judged      In a row check, the SQL condition for the rows of `bad_source` that are judged, or none for all.
    findings    A query whose rows are shown in place of the bad rows, such as a list of changed columns.
    cannot_find_bad_rows
                True if the check cannot recognise a bad row here, so that an empty list of them proves nothing.
    judge       A macro for a verdict that SQL cannot give. It is called with the check and its measurement,
                and updates both.
    extras      The names of further aggregates that the measuring query returns, after its verdict. `judge` finds
                their values in the measurement, under `extras`.
    details     A dictionary of what the check compared, which `dq score` shows.
    baseline    The row that the on-run-end hook adds to dq_baseline_log for later runs, as {series, kind, value,
                columns}.
    shared      Aggregates on `source` that give the same numbers as `aggregates` on `own_scan`, but may need too
                much memory. Only `dq run` tries them, because it can fall back on `own_scan`.
    group_keys  The columns of `group_by`, from the macro group_keys. by_group finds them unless the check has.
    limit_conditions
                A SQL condition for each limit, which replaces the usual test of whether it is exceeded.
    sorted_bad_rows
                The query that `dq rows` runs in place of the usual one. It ends in ORDER BY.
    figures     The row that the measuring query returned. `dq run` sets it after it has run that query itself.
#}

{#
    Return the scope, which most macros take as their first argument. It has the keys of describe_relation for the
    tested relation, and also `model` (that relation), `dialect`, and `name` (the check's name, for error messages).
#}
{% macro new_scope(name, model) %}
    {% set dialect = graph.get('dq dialect') or dq.load_dialect() %}
    {% do return(dict(dq.describe_relation(model, 'dq_row'), name=name, model=model, dialect=dialect)) %}
{% endmacro %}


{# Build the adapter's dialect, and cache it in `graph`, which is the only dictionary that all tests share. #}
{% macro load_dialect() %}
    {% do graph.update({'dq dialect': adapter.dispatch('dialect', 'dq')()}) %}
    {% do return(graph['dq dialect']) %}
{% endmacro %}


{#
    Return what a check needs to know about a relation. With `where` or --empty, dbt passes a subquery in place of the
    relation's name, and that subquery may already have an alias.

    source      A FROM clause that gives the relation the alias.
    alias       That alias.
    unfiltered  The relation without the test's `where`, so that tests with different filters share one
                look-up of its columns.
    measurable  Whether the relation can be queried while the test renders. `dbt compile` and `dbt docs generate`
                render tests too, and must scan nothing. An ephemeral model is a CTE that dbt adds only later.
#}
{% macro describe_relation(relation, alias) %}
    {% set relation_sql = relation | string %}
    {% set filter_start = '(select * from ' %}
    {% set filter_end = ' where ' ~ config.get('where') ~ ') dbt_subquery' if relation_sql[0] == '(' else none %}
    {% set is_filtered = filter_end and relation_sql.endswith(filter_end) %}
    {% do return({
        'source': (filter_start ~ relation_sql ~ ') ' if filter_end else relation_sql ~ ' ') ~ alias,
        'alias': alias,
        'unfiltered': relation_sql[filter_start | length:-(filter_end | length)] if is_filtered else relation_sql,
        'measurable': flags.WHICH in ('test', 'build', 'show', 'run-operation') and '__dbt__cte__' not in relation_sql,
    }) %}
{% endmacro %}


{#
    Return a check that counts the bad rows among the rows judged.

    is_judged  The SQL condition that selects the rows to judge, or none for all rows.
    is_bad     The SQL condition that makes a judged row bad.
    limits     The thresholds, from row_limits.
    evaluate   The user's `evaluate` argument. If it is false, the check measures but gives no verdict.
    overrides  Keys of the check to replace, such as `own_scan`.
#}
{% macro row_check(scope, is_judged, is_bad, limits, evaluate, overrides={}) %}
    {% set is_bad = '(' ~ is_bad ~ ')' if is_judged is none else is_judged ~ ' and (' ~ is_bad ~ ')' %}
    {% set check = dq.table_check(scope, is_judged, 'cast(null as integer)', limits[0].unit, limits, evaluate) %}
    {% do check.aggregates.update({'failed_rows': scope.dialect.count_where.format(condition=is_bad)}) %}
    {% do check.update({'judged': is_judged, 'bad': is_bad}) %}
    {% do check.update(overrides) %}
    {% do return(check) %}
{% endmacro %}


{#
    Return a check that judges one number for the whole table, and has no bad rows.

    is_judged   The SQL condition for the rows that count in rows_scanned, or none for all rows.
    metric_sql  The SQL aggregate to judge, such as 'count(*)'.
    unit        The unit of that aggregate.
    limits      The thresholds, from metric_limits.
    evaluate    As for row_check.
#}
{% macro table_check(scope, is_judged, metric_sql, unit, limits, evaluate) %}
    {% set evaluate = evaluate is true or dq.read_flag(scope, 'evaluate', evaluate) %}
    {% do return({
        'name': scope.name,
        'dialect': scope.dialect,
        'source': scope.source,
        'own_scan': none,
        'aggregates': {
            'rows_scanned': 'count(*)' if is_judged is none else scope.dialect.count_where.format(condition=is_judged),
            'failed_rows': 'cast(null as integer)',
            'metric_value': metric_sql,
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


{# Return a check that never passes, for when a check needs the column's type and cannot find it out. #}
{% macro unjudged_check(scope, column, reason) %}
    {% set check = dq.row_check(scope, column.sql ~ ' is not null', '1 = 0', dq.row_limits(scope, none, none), false) %}
    {% do check.update({'unjudged': reason, 'cannot_find_bad_rows': true}) %}
    {% do return(check) %}
{% endmacro %}
