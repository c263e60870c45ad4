{#
    Macros that configure and build the package's models, find their relations, and make sure that dq created those.
    The models are the logs, which are the tables that hold the history of results, and the views on them.
#}

{% macro history_is_on() %}
    {% do return(dq.read_flag({'name': 'history'}, 'dq_history', var('dq_history', false))) %}
{% endmacro %}


{# Return the message of a check or an operation that needs the history while it is off. #}
{% macro how_to_turn_on() %}
    {% do return('the history in the warehouse is off; `dq init --history` turns it on, or add `dq_history: true` under `vars` in dbt_project.yml to go on with the tables that you have') %}
{% endmacro %}


{#
    Configure one of the package's models. Every model calls this first.

    A project's settings override these. While the history is off the model is also ephemeral, so that a project-wide
    `+enabled: true` builds nothing. The safety checks are here so that they cover dbt's own materializations too.
#}
{% macro configure_history_model() %}
    {% set is_on = dq.history_is_on() %}
    {% do config(enabled=is_on, materialized='dq_history' if is_on else 'ephemeral', full_refresh=false) %}
    {% if execute and flags.WHICH in ('run', 'build') and model.resource_type == 'model' and config.get('materialized') != 'ephemeral' %}
        {% if not is_on %}
            {% do dq.reject({'name': 'history'}, 'the history is off, but your project enables ' ~ model.name ~ '. ' ~ dq.how_to_fix_model_config()) %}
        {% endif %}
        {% set existing = load_relation(this) %}
        {% set problem = existing and dq.why_not_ours(model.name, existing) %}
        {% if problem %}
            {% do dq.reject({'name': 'history'}, problem) %}
        {% endif %}
    {% endif %}
    {% do return('') %}
{% endmacro %}


{# Return the advice for a project whose project-wide model settings reach dq's models. #}
{% macro how_to_fix_model_config() %}
    {% do return('In dbt_project.yml, move the settings that are directly under `models:` one level down, under your project name.') %}
{% endmacro %}


{#
    Return the relation of one of the package's logs or views, or none if it is disabled or not built. dbt answers
    this from its cache.
#}
{% macro find_log(model_name) %}
    {% set node = graph.get('nodes', {}).get('model.dq.' ~ model_name) %}
    {% set is_materialized = node and node.config.materialized != 'ephemeral' %}
    {% do return(adapter.get_relation(node.database, node.schema, node.alias) if is_materialized else none) %}
{% endmacro %}


{#
    Return a message if dq did not create this relation for the model, else none. dq recognises its own by their
    columns.
#}
{% macro why_not_ours(model_name, relation) %}
    {% set expected_columns = graph.nodes['model.dq.' ~ model_name].columns %}
    {% set actual_columns = adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list %}
    {% set missing_columns = expected_columns | reject('in', actual_columns) | list %}
    {#-
        The views of earlier releases lack these columns. On DuckDB, they may also gain them through `select *` when the view
        that they read is rebuilt.
    -#}
    {% set optional_columns = ('is_issue', 'since', 'since_1', 'unjudged_reason', 'build_problem', 'same_table_issues', 'not_applicable_reason', 'counted_under') %}
    {% set extra_columns = actual_columns | reject('in', expected_columns) | list %}
    {% if (extra_columns + missing_columns) | reject('in', optional_columns) | list %}
        {% do return(relation ~ ' is not a table or view that dq created, so dq leaves it alone. Give dq a schema of its own, with `+schema: dq` under `models: dq:` in dbt_project.yml.') %}
    {% endif %}
    {% do return(none) %}
{% endmacro %}


{#
    Build a log or a view. A log is created once and never changed. A view is replaced in place, so that users' views
    on top of it survive. dbt's own materializations would drop those views, and two builds at once would collide on a
    temporary name.
#}
{% materialization dq_history, default %}
    {% set is_log = model.name.endswith('_log') %}
    {% set relation = this.incorporate(type='table' if is_log else 'view') %}
    {% set lock_sql = dq.load_dialect().build_lock %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {% if lock_sql %}
        {% call statement('lock') %}{{ lock_sql }}{% endcall %}
    {% endif %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% set existing = load_relation(this) %}
    {#- A view that another build made while dbt filled its cache is neither a table nor a view there. -#}
    {% if existing and (existing.is_view if is_log else existing.is_table) %}
        {#-
            `dbt clone` leaves a view where a log belongs, and `+materialized: table` leaves a table where a view
            belongs. Neither holds any history, so it is safe to drop.
        -#}
        {% set dependent_views = ('coverage', 'daily_scores', 'dimension_scores', 'asset_scores', 'issues', 'latest_results') if is_log else () %}
        {% for short_name in dependent_views %}
            {% set view = dq.find_log('dq_' ~ short_name) %}
            {% if view and view.is_view and not dq.why_not_ours('dq_' ~ short_name, view) %}
                {% call statement('drop') %}drop view if exists {{ view }}{% endcall %}
                {% do adapter.cache_dropped(view) %}
            {% endif %}
        {% endfor %}
        {% call statement('drop') %}drop {{ 'view' if is_log else 'table' }} if exists {{ this }}{% endcall %}
        {% do adapter.cache_dropped(existing) %}
        {% set existing = none %}
    {% endif %}

    {% if not is_log %}
        {% call statement('main') -%}
            {{ modules.re.sub('(?i)create\\s+view', 'create or replace view', get_create_view_as_sql(relation, sql), 1) }}
        {%- endcall %}
    {#- Ask the warehouse too, since another build may have created the log after dbt filled its cache. -#}
    {% elif existing or adapter.get_columns_in_relation(relation) %}
        {% do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected='0') %}
    {% else %}
        {% call statement('main') %}{{ get_create_table_as_sql(false, relation, sql) }}{% endcall %}
    {% endif %}

    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {% do persist_docs(relation, model) %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {#- On some adapters, a commit fails unless a statement has opened a transaction. -#}
    {% call statement('end') %}select 1{% endcall %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{# Return the message for an operation that needs the logs and finds none. #}
{% macro why_no_tables() %}
    {% do return("dq's tables are not built. Run `dbt run --select package:dq` first." if dq.history_is_on() else dq.how_to_turn_on() ~ '.') %}
{% endmacro %}
