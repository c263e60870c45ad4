{# The package's eleven models: whether they exist, that they are dq's own, and how they are built. #}

{% macro history_is_on() %}
    {% do return(dq.read_flag({'name': 'history'}, 'dq_history', var('dq_history', false))) %}
{% endmacro %}


{% macro how_to_turn_on() %}
    {% do return('the history in the warehouse is off; `dq init --history` turns it on, or add `dq_history: true` under `vars` in dbt_project.yml to go on with the tables that you have') %}
{% endmacro %}


{#
    Opens each model. A project's own settings beat these, so a project-wide `+enabled: true` finds an ephemeral
    model, which builds nothing, and the checks here also guard dbt's own materializations.
#}
{% macro history_model() %}
    {% set is_on = dq.history_is_on() %}
    {% do config(enabled=is_on, materialized='dq_history' if is_on else 'ephemeral', full_refresh=false) %}
    {% if execute and flags.WHICH in ('run', 'build') and model.resource_type == 'model' and config.get('materialized') != 'ephemeral' %}
        {% if not is_on %}
            {% do dq.reject({'name': 'history'}, 'it is off, but your project enables ' ~ model.name ~ '. ' ~ dq.log_configuration()) %}
        {% endif %}
        {% set existing = load_relation(this) %}
        {% set why = existing and dq.why_foreign(model.name, existing) %}
        {% if why %}
            {% do dq.reject({'name': 'history'}, why) %}
        {% endif %}
    {% endif %}
    {% do return('') %}
{% endmacro %}


{% macro log_configuration() %}
    {% do return('In dbt_project.yml, move the settings that are directly under `models:` to under the name of your project.') %}
{% endmacro %}


{# The relation of one of the package's models, or none if it is off or not built. dbt's cache answers this. #}
{% macro find_log(name) %}
    {% set node = graph.get('nodes', {}).get('model.dq.' ~ name) %}
    {% set is_built = node and node.config.materialized != 'ephemeral' %}
    {% do return(adapter.get_relation(node.database, node.schema, node.alias) if is_built else none) %}
{% endmacro %}


{# Why a relation is not the one that dq built for this model, or none. dq knows its own by their columns. #}
{% macro why_foreign(name, relation) %}
    {% set ours = graph.nodes['model.dq.' ~ name].columns %}
    {% set columns = adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list %}
    {% set missing = ours | reject('in', columns) | list %}
    {#- The views of dq 0.1.0 lack these, or, on DuckDB, gain them by `select *` once the view that they read is rebuilt. -#}
    {% set newer = ('is_issue', 'since', 'since_1', 'unjudged_reason', 'build_problem') %}
    {% if columns | reject('in', ours) | reject('in', newer) | list or missing | reject('in', newer) | list %}
        {% do return(relation ~ ' is not a table or view that dq created, so dq leaves it alone. Give dq a schema of its own, with `+schema: dq` under `models: dq:` in dbt_project.yml.') %}
    {% endif %}
    {% do return(none) %}
{% endmacro %}


{#
    A log is created once and never touched again. A view is replaced where it stands, so that users' views on it
    stay. dbt's own materializations would drop those, and two builds at once would collide on a temporary name.
#}
{% materialization dq_history, default %}
    {% set is_log = model.name.endswith('_log') %}
    {% set relation = this.incorporate(type='table' if is_log else 'view') %}
    {% set lock = dq.load_dialect().build_lock %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {% if lock %}
        {% call statement('lock') %}{{ lock }}{% endcall %}
    {% endif %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% set existing = load_relation(this) %}
    {% if existing and existing.is_view == is_log %}
        {#- `dbt clone` leaves a view in a log's place, and `+materialized: table` a table in a view's. Neither holds history. -#}
        {% set dependants = ('coverage', 'daily_scores', 'dimension_scores', 'asset_scores', 'issues', 'latest_results') if is_log else () %}
        {% for name in dependants %}
            {% set view = dq.find_log('dq_' ~ name) %}
            {% if view and view.is_view and not dq.why_foreign('dq_' ~ name, view) %}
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
    {#- Another build may have created it since dbt filled its cache. -#}
    {% elif existing or adapter.get_columns_in_relation(relation) %}
        {% do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected='0') %}
    {% else %}
        {% call statement('main') %}{{ get_create_table_as_sql(false, relation, sql) }}{% endcall %}
    {% endif %}

    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {% do persist_docs(relation, model) %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {#- On some adapters there is nothing to commit unless a statement has run. -#}
    {% call statement('end') %}select 1{% endcall %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro why_no_tables() %}
    {% do return("dq's tables are not built. Run `dbt run --select package:dq` first." if dq.history_is_on() else dq.how_to_turn_on() ~ '.') %}
{% endmacro %}
