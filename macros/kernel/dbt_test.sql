{#
    Macros that turn a check into a dbt test. check.sql lists the keys of a check.

    dbt records `failures: 0` for a test that passes, so it would lose what the check measured. The
    check is therefore measured while the test renders. The SQL that dbt then runs opens with the measurement
    as a JSON comment, which reaches run_results.json in `compiled_code`, and selects the verdict as
    two literals, dq__failures and dq__status, which the configuration below reads.
#}

{# Every generic test calls this first, as dbt parses it. `unknown` holds the arguments that the test does not take. #}
{% macro configure_test(name, dimension, unknown) %}
    {#- No default severity goes into meta: it would beat a folder's +meta in dbt_project.yml. -#}
    {% do config(
        meta={'dimension': dimension} if dimension else {},
        fail_calc='coalesce(max(dq__failures), 0)',
        warn_if=">= 0 and coalesce(max(dq__status), 'pass') <> 'pass'",
        error_if="> 0 and max(dq__status) = 'fail'",
    ) %}
    {#- A misspelt argument, or a threshold in the wrong place, would otherwise leave the check on its defaults. -#}
    {% if execute %}
        {% for argument in unknown %}
            {% do dq.reject({'name': name}, 'it takes no argument `' ~ argument ~ '`. Check the spelling against docs/reference.md.') %}
        {% endfor %}
        {% set test_config = model.get('config') or {} %}
        {% for argument in ('warning', 'failure', 'evaluate', 'min', 'max', 'warn_min', 'warn_max') if argument in test_config %}
            {% do dq.reject({'name': name}, '`' ~ argument ~ '` is under `config`. Move it under `arguments`.') %}
        {% endfor %}
    {% endif %}
    {% do return('') %}
{% endmacro %}


{#
    Every generic test calls this last. It returns the test's SQL. If `dq run` has put the measured row in
    `check.figures`, no query will run that SQL, so it returns {compiled_sql, failures, status} instead.
#}
{% macro render_test(check) -%}
    {#- `dbt show`, which `dq rows` calls, gets the bad rows alone. -#}
    {%- if flags.WHICH == 'show' -%}
        {#- A check that cannot find bad rows must not raise an error, since showing a model renders its tests too. -#}
        {%- do return(('-- Not evaluated: ' ~ check.unjudged ~ '\n' if check.get('cannot_find_bad_rows') else '') ~ (check.get('sorted_bad_rows') or dq.bad_rows_sql(check))) -%}
    {%- endif -%}
    {%- if config.get('limit') == 0 -%}
        {%- do dq.reject(check, '`limit: 0` would hide the verdict from dbt. Use a limit of 1 or more.') -%}
    {%- endif -%}
    {%- if flags.EMPTY -%}
        {%- do check.update({'limits': [], 'unjudged': 'dbt ran with --empty'}) -%}
    {%- endif -%}
    {#-
        dbt skips configure_test when the project or another package has a test of the same name,
        and then fails the test on any row returned. Return rows only for a failure in that case.
    -#}
    {%- set is_configured = 'dq__failures' in (config.get('fail_calc') or '') -%}
    {%- set has_own_warn_if = is_configured and 'dq__status' not in config.get('warn_if') -%}
    {%- set has_own_error_if = is_configured and 'dq__status' not in config.get('error_if') -%}
    {%- if check.bad is none and (has_own_warn_if or has_own_error_if) -%}
        {%- do dq.reject(check, '`warn_if` and `error_if` count bad rows, and this check has none. Remove them, and use its own arguments.') -%}
    {%- endif -%}
    {%- set measured = dq.measure(check) -%}
    {%- set bad_rows = dq.bad_rows_sql(check) -%}
    {%- set verdict = dq.verdict_for_dbt(check, measured) -%}
    {%- set compiled_sql -%}
    {#- Escaping * and $ keeps a column's name from ending the SQL comment, or being read as a variable by Spark. #}
/* dq:{{ tojson(dq.measurement(check, measured, is_configured, has_own_warn_if, has_own_error_if)).replace('*', '\\u002a').replace('$', '\\u0024') }} */
    {%- if should_store_failures() or not is_configured %}
select dq_bad_rows.*, dq_verdict.dq__failures, dq_verdict.dq__status
from ({{ verdict.sql }}) dq_verdict
left join (
    -- To see what is wrong, run:
    {{ bad_rows }}
) dq_bad_rows on true
where {{ "dq_verdict.dq__failures > 0 or dq_verdict.dq__status <> 'pass'" if is_configured else "dq_verdict.dq__status = 'fail'" }}
    {%- elif not measured or '*/' in bad_rows or '/*' in bad_rows %}
        {#- A SQL comment costs less than this CTE, but users' text could end it, and it lacks an ephemeral model's CTE. #}
with dq_bad_rows as (
    -- To see what is wrong, run:
    {{ bad_rows }}
)
{{ verdict.sql }}
    {%- else %}
/* To see what is wrong, run:
    {{ bad_rows }}
*/
{{ verdict.sql }}
    {%- endif %}
{% endset -%}
    {%- if 'figures' in check -%}
        {%- do return({'compiled_sql': compiled_sql, 'failures': verdict.failures, 'status': verdict.status}) -%}
    {%- endif -%}
    {#- The on-run-end hook reads the measurement from this copy if dbt does not give it the compiled SQL. -#}
    {%- do graph.update({'dq sql ' ~ model.unique_id: compiled_sql}) -%}
    {{- compiled_sql -}}
{% endmacro %}


{#
    Run the measuring query, unless `dq run` has put its row in `check.figures`, and return {rows_scanned,
    failed_rows, metric_value, verdict}. Return none if the query cannot run yet, as on an ephemeral model,
    or if it gives no row, as while dbt 2 parses.
#}
{% macro measure(check) %}
    {% if not check.measurable %}
        {% do return(none) %}
    {% endif %}
    {% set rows = [check.figures] if 'figures' in check else (adapter.execute(dq.measure_sql(check), fetch=true)[1] or {}).rows %}
    {% if not rows %}
        {% do return(none) %}
    {% endif %}
    {% set row = rows[0] %}
    {% if row[3] == 'error' %}
        {% do dq.reject(check, check.guards.error.reason) %}
    {% endif %}
    {#- Some versions of dbt can convert a decimal only by way of its text. -#}
    {% set measured = {
        'rows_scanned': none if row[0] is none else row[0] | string | int,
        'failed_rows': none if row[1] is none else row[1] | string | int,
        'metric_value': row[2] | string | float if row[2] is not none and dq.read_number(row[2]) else none,
        'verdict': row[3],
    } %}
    {% if 'judge' in check %}
        {% do measured.update({'extras': {}}) %}
        {% for name in check.get('extras', []) %}
            {% do measured.extras.update({name: row[3 + loop.index]}) %}
        {% endfor %}
        {% do check.judge(check, measured) %}
    {% endif %}
    {% do return(measured) %}
{% endmacro %}


{#
    Return {failures, status, sql}: what the check tells dbt, and the query that selects it. If the check
    could not be measured yet, that query does the measuring too, and only `dq run` knows the first two.
#}
{% macro verdict_for_dbt(check, measured) -%}
    {%- set failing = ['failed', 'error'] -%}
    {#- If dbt's query measures, only a status and a count come back. "No data" is then a warning with 0 failures. -#}
    {%- set warning = ['warning', 'no_data', 'not_evaluated'] if measured is none and check.limits else ['warning'] -%}
    {%- set faulty = ['failed', 'warning', 'error'] -%}

    {%- set failures, status = none, none -%}
    {%- if measured is not none or 'figures' in check -%}
        {%- set result = measured.verdict if measured else check.figures[3] -%}
        {%- set failed_rows = measured.failed_rows if measured else check.figures[1] | int -%}
        {%- set failures = (result in faulty) | int if check.bad is none else failed_rows -%}
        {%- set status = 'fail' if result in failing else 'warn' if result in warning else 'pass' -%}
    {%- endif -%}

    {%- if measured is not none -%}
        {#- Redshift can neither aggregate nor compare a text literal from a subquery, unless it has a type. -#}
        {%- set verdict_sql = "select " ~ failures ~ " as dq__failures, cast('" ~ status ~ "' as " ~ check.dialect.types.text ~ ') as dq__status' -%}
    {%- else -%}
        {%- set verdict_sql -%}
    select
        {{ "case when verdict in ('" ~ faulty | join("', '") ~ "') then 1 else 0 end" if check.bad is none else 'failed_rows' }} as dq__failures,
        case when verdict in ('{{ failing | join("', '") }}') then 'fail' when verdict in ('{{ warning | join("', '") }}') then 'warn' else 'pass' end as dq__status
    from (
    {{ dq.measure_sql(check) }}
    ) dq_measured
        {%- endset -%}
    {%- endif -%}
    {%- do return({'failures': failures, 'status': status, 'sql': verdict_sql}) -%}
{%- endmacro %}


{#
    Return the JSON comment's content, which `dq score` reads. It holds no value from a row.
    `on_pass` is the result if dbt says "pass": the measured verdict, unless the user's warn_if replaces it.
#}
{% macro measurement(check, measured, is_configured, has_own_warn_if, has_own_error_if) %}
    {% set payload = {
        'format': 1,
        'check': check.name,
        'unit': check.unit,
        'limits': check.limits,
        'counts_rows': check.bad is not none,
    } %}
    {% if has_own_warn_if or has_own_error_if %}
        {% set conditions = config.get('warn_if') if has_own_warn_if else none, config.get('error_if') if has_own_error_if else none %}
        {% do payload.update({'limits': dq.limits_in_force(check.limits, *conditions)}) %}
    {% endif %}
    {% set verdict = measured.verdict if measured else none %}
    {% if measured %}
        {% if check.bad is none or check.get('group_keys') %}
            {% set metric = measured.metric_value %}
        {% elif check.unit == 'percent' and measured.rows_scanned %}
            {% set metric = 100 * measured.failed_rows / measured.rows_scanned %}
        {% else %}
            {% set metric = measured.failed_rows %}
        {% endif %}
        {% do payload.update({
            'rows_scanned': measured.rows_scanned,
            'failed_rows': measured.failed_rows,
            'metric': none if verdict == 'no_data' else metric,
        }) %}
    {% endif %}
    {% for key in ('details', 'baseline') if key in check %}
        {% do payload.update({key: check[key]}) %}
    {% endfor %}
    {% if flags.EMPTY %}
        {% do payload.update({'empty_run': true}) %}
    {% endif %}
    {% if verdict == 'no_data' or (verdict in ('warning', 'failed') and not has_own_warn_if) %}
        {% do payload.update({'on_pass': verdict}) %}
    {% elif not check.limits %}
        {% do payload.update({'on_pass': 'not_evaluated', 'reason': check.unjudged}) %}
    {% elif verdict == 'not_evaluated' %}
        {% do payload.update({'on_pass': verdict, 'reason': check.guards.not_evaluated.reason}) %}
    {% elif not measured and (has_own_warn_if or not is_configured) %}
        {% do payload.update({'on_pass': 'not_evaluated', 'reason': 'it did not fail, but on this ephemeral model an empty table would not have shown'}) %}
    {% endif %}
    {% do return(payload) %}
{% endmacro %}
