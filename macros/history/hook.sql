{#
    The on-run-end hook. The project's assets and checks, its "catalog", are written only when they differ from
    every earlier one. The run's own row comes last, and readers start from it, so that a hook that is cut
    short shows nothing, even on an engine with no transactions.
#}
{% macro record_run(results) %}
    {% if not execute or not dq.history_is_on() or flags.WHICH not in ('test', 'build', 'freshness', 'run', 'seed', 'snapshot') or not dq.is_real_run() %}
        {% do return('') %}
    {% endif %}
    {% set logs = {} %}
    {% for name in ('dq_run_log', 'dq_asset_log', 'dq_check_log', 'dq_result_log', 'dq_baseline_log') %}
        {% do logs.update({name: dq.find_log(name)}) %}
        {% if logs[name] is none %}
            {% do return('') %}
        {% endif %}
    {% endfor %}
    {% set scope = {'name': 'history', 'dialect': dq.load_dialect()} %}
    {% if not dq.read_flag(scope, 'dq_record', var('dq_record', true)) %}
        {% do return('') %}
    {% endif %}
    {% for name, relation in logs.items() %}
        {% set why = dq.why_unwritable(scope, name, relation) %}
        {% if why %}
            {% do log('dq did not record this run: ' ~ why, info=true) %}
            {% do return('') %}
        {% endif %}
    {% endfor %}

    {% set builds = dq.build_rows(scope, logs, results) %}
    {% if not builds and flags.WHICH not in ('test', 'build', 'freshness') %}
        {% do return('') %}
    {% endif %}
    {% set catalog = dq.read_catalog() %}
    {% set at = dq.read_moment('now').at %}
    {% set micros = dq.micros_of(at) %}
    {% set outcomes, baselines = [], [] %}
    {% for result in results if result.node.unique_id in catalog.checks %}
        {% set id = result.node.unique_id %}
        {% set found = dq.freshness_outcome(result) if flags.WHICH == 'freshness' else dq.test_outcome(result) %}
        {% do outcomes.append([
            invocation_id, catalog.checks[id][0], catalog.checks[id][1], found.result, found.get('reason'), found.get('rows_scanned'),
            found.get('failed_rows'), found.get('metric'), found.get('unit'), tojson(found.extra) if found.get('extra') else none,
        ]) %}
        {% if found.get('baseline') %}
            {% set baseline = found.baseline %}
            {% do baselines.append([baseline.series, baseline.kind, invocation_id, micros, baseline.value, baseline.columns]) %}
        {% endif %}
    {% endfor %}
    {% if not outcomes and not builds %}
        {% do return('') %}
    {% endif %}

    {% set digest = local_md5(tojson([catalog.assets, catalog.checks], sort_keys=true)) %}
    {% set query = 'select min(catalog_id) from ' ~ logs.dq_run_log ~ " where catalog_digest = '" ~ digest ~ "'" %}
    {% set known = adapter.execute(query, fetch=true)[1].rows[0][0] %}
    {% if known is none %}
        {% for name, described in (('dq_asset_log', catalog.assets), ('dq_check_log', catalog.checks)) %}
            {% set rows = [] %}
            {% for row in described.values() %}
                {% do rows.append([invocation_id] + row) %}
            {% endfor %}
            {% do dq.append_rows(scope, name, logs[name], rows) %}
        {% endfor %}
    {% endif %}
    {% do dq.append_rows(scope, 'dq_result_log', logs.dq_result_log, outcomes + builds) %}
    {% do dq.append_rows(scope, 'dq_baseline_log', logs.dq_baseline_log, baselines) %}
    {% do dq.append_rows(scope, 'dq_run_log', logs.dq_run_log, [[
        invocation_id, 1, dq.environment_name(), project_name, dq.location_of_project(), target.name,
        'run' if not outcomes else 'source freshness' if flags.WHICH == 'freshness' else flags.WHICH,
        at, at.date(), micros, known or invocation_id, digest,
    ]]) %}
    {% do adapter.commit() %}
    {% do dq.refresh_view_tables(scope) %}
    {% do return('') %}
{% endmacro %}


{# With --empty or --sample, the checks do not see the data. #}
{% macro is_real_run() %}
    {% do return(not flags.EMPTY and not invocation_args_dict.get('sample')) %}
{% endmacro %}
