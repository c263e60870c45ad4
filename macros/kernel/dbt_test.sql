{#
    Turns a check into a dbt test.

    dbt records `failures: 0` for a test that passes, so the measurement needs another way out. The
    check is measured while the test renders. The SQL that dbt then runs opens with the measurement
    as a JSON comment, which reaches run_results.json in `compiled_code`, and selects the verdict as
    two literals, dq__failures and dq__status, which the configuration below reads.
#}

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
        {% set settings = model.get('config') or {} %}
        {% for argument in ('warning', 'failure', 'evaluate', 'min', 'max', 'warn_min', 'warn_max') if argument in settings %}
            {% do dq.reject({'name': name}, '`' ~ argument ~ '` is under `config`. Move it under `arguments`.') %}
        {% endfor %}
    {% endif %}
    {% do return('') %}
{% endmacro %}


{% macro render_test(check) -%}
    {#- `dbt show`, which `dq rows` calls, gets the bad rows alone. -#}
    {%- if flags.WHICH == 'show' -%}
        {#- No error for a check that cannot judge: showing a model renders its tests too. -#}
        {%- do return(('-- Not evaluated: ' ~ check.unjudged ~ '\n' if check.get('is_blind') else '') ~ dq.bad_rows_sql(check)) -%}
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
    {%- set configured = 'dq__failures' in (config.get('fail_calc') or '') -%}
    {%- set own_warn_if = configured and 'dq__status' not in config.get('warn_if') -%}
    {%- set own_error_if = configured and 'dq__status' not in config.get('error_if') -%}
    {%- if check.bad is none and (own_warn_if or own_error_if) -%}
        {%- do dq.reject(check, '`warn_if` and `error_if` count bad rows, and this check has none. Remove them, and use its own arguments.') -%}
    {%- endif -%}
    {%- set measured = dq.measure(check) -%}
    {#- A column's name must not end the comment, or be a variable to Spark. #}
/* dq:{{ tojson(dq.measurement(check, measured, configured, own_warn_if, own_error_if)).replace('*', '\\u002a').replace('$', '\\u0024') }} */
    {%- set bad_rows = dq.bad_rows_sql(check) %}
    {%- set verdict = dq.verdict_sql(check, measured) %}
    {%- if should_store_failures() or not configured %}
select dq_bad_rows.*, dq_verdict.dq__failures, dq_verdict.dq__status
from ({{ verdict }}) dq_verdict
left join (
    -- To see what is wrong, run:
    {{ bad_rows }}
) dq_bad_rows on true
where {{ "dq_verdict.dq__failures > 0 or dq_verdict.dq__status <> 'pass'" if configured else "dq_verdict.dq__status = 'fail'" }}
    {%- elif not measured or '*/' in bad_rows or '/*' in bad_rows %}
        {#- A comment costs less, but users' text could end it, and an ephemeral model's CTE is outside it. #}
with dq_bad_rows as (
    -- To see what is wrong, run:
    {{ bad_rows }}
)
{{ verdict }}
    {%- else %}
/* To see what is wrong, run:
    {{ bad_rows }}
*/
{{ verdict }}
    {%- endif %}
{% endmacro %}


{#
    Runs the measuring query, unless `dq run` has its `figures` already. None where it cannot run yet, or gives
    no row, as while dbt 2 parses.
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
    {% set measured = {
        'rows_scanned': none if row[0] is none else row[0] | int,
        'failed_rows': none if row[1] is none else row[1] | int,
        'metric_value': row[2] | float if row[2] is not none and dq.read_number(row[2]) else none,
        'verdict': row[3],
    } %}
    {% if 'judge' in check %}
        {% do check.judge(check, measured) %}
    {% endif %}
    {% do return(measured) %}
{% endmacro %}


{% macro verdict_sql(check, measured) -%}
    {%- if measured is not none -%}
        {%- set status = {'failed': 'fail', 'warning': 'warn'}.get(measured.verdict, 'pass') -%}
        {%- set failures = (status != 'pass') | int if check.bad is none else measured.failed_rows -%}
    select {{ failures }} as dq__failures, '{{ status }}' as dq__status
    {%- else -%}
        {#- Only a status and a count leave this query, so "no data" is told as a warning with no failures. -#}
        {%- set warns = "'warning', 'no_data', 'not_evaluated'" if check.limits else "'warning'" -%}
    select
        {{ "case when verdict in ('failed', 'warning', 'error') then 1 else 0 end" if check.bad is none else 'failed_rows' }} as dq__failures,
        case when verdict in ('failed', 'error') then 'fail' when verdict in ({{ warns }}) then 'warn' else 'pass' end as dq__status
    from (
    {{ dq.measure_sql(check) }}
    ) dq_measured
    {%- endif -%}
{%- endmacro %}


{#
    What `dq score` reads. It holds no value from a row.
    `on_pass` is the result if dbt says "pass": the measured verdict, unless the user's warn_if replaces it.
#}
{% macro measurement(check, measured, configured, own_warn_if, own_error_if) %}
    {% set out = {
        'format': 1,
        'check': check.name,
        'unit': check.unit,
        'limits': check.limits,
        'counts_rows': check.bad is not none,
    } %}
    {% if own_warn_if or own_error_if %}
        {% set conditions = config.get('warn_if') if own_warn_if else none, config.get('error_if') if own_error_if else none %}
        {% do out.update({'limits': dq.limits_in_force(check.limits, *conditions)}) %}
    {% endif %}
    {% set verdict = measured.verdict if measured else none %}
    {% if measured %}
        {% if check.bad is none %}
            {% set metric = measured.metric_value %}
        {% elif check.unit == 'percent' and measured.rows_scanned %}
            {% set metric = 100 * measured.failed_rows / measured.rows_scanned %}
        {% else %}
            {% set metric = measured.failed_rows %}
        {% endif %}
        {% do out.update({
            'rows_scanned': measured.rows_scanned,
            'failed_rows': measured.failed_rows,
            'metric': none if verdict == 'no_data' else metric,
        }) %}
    {% endif %}
    {% for key in ('details', 'baseline') if key in check %}
        {% do out.update({key: check[key]}) %}
    {% endfor %}
    {% if flags.EMPTY %}
        {% do out.update({'empty_run': true}) %}
    {% endif %}
    {% if verdict == 'no_data' or (verdict in ('warning', 'failed') and not own_warn_if) %}
        {% do out.update({'on_pass': verdict}) %}
    {% elif not check.limits %}
        {% do out.update({'on_pass': 'not_evaluated', 'reason': check.unjudged}) %}
    {% elif verdict == 'not_evaluated' %}
        {% do out.update({'on_pass': verdict, 'reason': check.guards.not_evaluated.reason}) %}
    {% elif not measured and (own_warn_if or not configured) %}
        {% do out.update({'on_pass': 'not_evaluated', 'reason': 'it did not fail, but on this ephemeral model an empty table would not have shown'}) %}
    {% endif %}
    {% do return(out) %}
{% endmacro %}
