{#
    The on-run-end hook, which adds this invocation's results to the history's tables, the logs (see logs.sql).

    The catalog, which is the list of the project's assets and checks, is written only if it differs from every
    earlier one. The run's own row is written last, and every query of the history starts from that row. A hook
    that is cut short therefore shows nothing, even on an engine without transactions.
#}
{% macro record_run(results) %}
    {% if not execute or not dq.history_is_on() or flags.WHICH not in ('test', 'build', 'freshness', 'run', 'seed', 'snapshot') or not dq.is_real_run() %}
        {% do return('') %}
    {% endif %}
    {% set logs = {} %}
    {% for log_name in ('dq_run_log', 'dq_asset_log', 'dq_check_log', 'dq_result_log', 'dq_baseline_log') %}
        {% do logs.update({log_name: dq.find_log(log_name)}) %}
        {#- The cache of dbt 2 can lack a table that was created while a test listed its schema. -#}
        {% for result in (results if logs[log_name] is none else []) if result.node.unique_id == 'model.dq.' ~ log_name and result.status == 'success' %}
            {% do logs.update({log_name: api.Relation.create(database=result.node.database, schema=result.node.schema, identifier=result.node.alias, type='table')}) %}
        {% endfor %}
        {% if logs[log_name] is none %}
            {% do return('') %}
        {% endif %}
    {% endfor %}
    {% set scope = {'name': 'history', 'dialect': dq.load_dialect()} %}
    {% if not dq.read_flag(scope, 'dq_record', var('dq_record', true)) %}
        {% do return('') %}
    {% endif %}
    {% for log_name, relation in logs.items() %}
        {% set problem = dq.why_unwritable(scope, log_name, relation) %}
        {% if problem %}
            {% do log('dq did not record this run: ' ~ problem, info=true) %}
            {% do return('') %}
        {% endif %}
    {% endfor %}

    {% set build_rows = dq.rows_for_builds(scope, logs, results) %}
    {% if not build_rows and flags.WHICH not in ('test', 'build', 'freshness') %}
        {% do return('') %}
    {% endif %}
    {% set catalog = dq.read_catalog() %}
    {% set now = dq.read_moment('now').utc %}
    {% set now_micros = dq.micros_of(now) %}
    {% set outcome_rows, baseline_rows = [], [] %}
    {% for result in results if result.node.unique_id in catalog.checks %}
        {% set node_id = result.node.unique_id %}
        {% set outcome = dq.freshness_outcome(result) if flags.WHICH == 'freshness' else dq.test_outcome(result) %}
        {% set check_key, check_version = catalog.checks[node_id][:2] %}
        {% do outcome_rows.append([
            invocation_id, check_key, check_version, outcome.result, outcome.get('reason'),
            outcome.get('rows_scanned'), outcome.get('failed_rows'), outcome.get('metric'), outcome.get('unit'),
            tojson(outcome.extra) if outcome.get('extra') else none,
        ]) %}
        {% if outcome.get('baseline') %}
            {% set baseline = outcome.baseline %}
            {% do baseline_rows.append([baseline.series, baseline.kind, invocation_id, now_micros, baseline.value, baseline.columns]) %}
        {% endif %}
    {% endfor %}
    {% if not outcome_rows and not build_rows %}
        {% do return('') %}
    {% endif %}

    {% set digest = local_md5(tojson([catalog.assets, catalog.checks], sort_keys=true)) %}
    {% set query = 'select min(catalog_id) from ' ~ logs.dq_run_log ~ " where catalog_digest = '" ~ digest ~ "'" %}
    {% set existing_catalog_id = adapter.execute(query, fetch=true)[1].rows[0][0] %}
    {% if existing_catalog_id is none %}
        {% for log_name, rows_by_id in (('dq_asset_log', catalog.assets), ('dq_check_log', catalog.checks)) %}
            {% set rows = [] %}
            {% for row in rows_by_id.values() %}
                {% do rows.append([invocation_id] + row) %}
            {% endfor %}
            {% do dq.append_rows(scope, log_name, logs[log_name], rows) %}
        {% endfor %}
    {% endif %}
    {% do dq.append_rows(scope, 'dq_result_log', logs.dq_result_log, outcome_rows + build_rows) %}
    {% do dq.append_rows(scope, 'dq_baseline_log', logs.dq_baseline_log, baseline_rows) %}
    {% if not outcome_rows %}
        {% set command = 'run' %}
    {% else %}
        {% set command = 'source freshness' if flags.WHICH == 'freshness' else flags.WHICH %}
    {% endif %}
    {% set history_format = 1 %}
    {% do dq.append_rows(scope, 'dq_run_log', logs.dq_run_log, [[
        invocation_id, history_format, dq.environment_name(), project_name, dq.location_of_project(), target.name,
        command, now, now.date(), now_micros, existing_catalog_id or invocation_id, digest,
    ]]) %}
    {% do adapter.commit() %}
    {% do dq.refresh_view_tables(scope) %}
    {% do return('') %}
{% endmacro %}


{# Return whether the checks see the real data, which they do not under --empty or --sample. #}
{% macro is_real_run() %}
    {#- Not every dbt lists --sample among its arguments. -#}
    {% set is_sampled = invocation_args_dict.get('sample') or ' --sample' in (invocation_args_dict.get('invocation_command') or '') %}
    {% do return(not flags.EMPTY and not is_sampled) %}
{% endmacro %}
