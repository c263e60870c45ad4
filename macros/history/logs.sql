{# The tables that hold the history. The hook and accept_changes add rows, and only prune_history deletes any. models/tables/tables.yml describes them. #}

{% macro log_columns(name) %}
    {% do return({
        'dq_run_log': {
            'invocation_id': 'text', 'history_format': 'bigint', 'environment': 'text', 'project_name': 'text', 'tested_schema': 'text',
            'target_name': 'text', 'command': 'text', 'run_at': 'timestamp', 'run_date': 'date', 'run_micros': 'bigint',
            'catalog_id': 'text', 'catalog_digest': 'text',
        },
        'dq_asset_log': {
            'catalog_id': 'text', 'asset_id': 'text', 'asset_label': 'text', 'asset_kind': 'text', 'not_applicable': 'text',
        },
        'dq_check_log': {
            'catalog_id': 'text', 'check_key': 'text', 'check_version': 'text', 'check_id': 'text', 'check_name': 'text', 'test_type': 'text',
            'asset_id': 'text', 'column_name': 'text', 'dimension': 'text', 'severity': 'text', 'is_scored': 'boolean',
        },
        'dq_result_log': {
            'invocation_id': 'text', 'check_key': 'text', 'check_version': 'text', 'result': 'text', 'reason': 'text',
            'rows_scanned': 'bigint', 'failed_rows': 'bigint', 'metric': 'double', 'unit': 'text', 'extra': 'text',
        },
        'dq_baseline_log': {
            'series': 'text', 'kind': 'text', 'invocation_id': 'text', 'recorded_micros': 'bigint',
            'measured_value': 'double', 'accepted_columns': 'text',
        },
    }[name]) %}
{% endmacro %}


{# The body of a log's model. A project's own configuration beats a package's, and must not erase the rows. #}
{% macro log_table(name) -%}
    {{- dq.history_model() -}}
    {%- if execute and not dq.history_is_on() -%}
select 1 as one
    {%- elif execute -%}
        {%- set dialect = dq.load_dialect() -%}
        {%- set built = load_relation(this) if flags.WHICH in ('run', 'build') else none -%}
        {%- set has_history = built is not none and not built.is_view and config.get('materialized') != 'dq_history' -%}
        {%- set appends = has_history and is_incremental() and config.get('incremental_strategy') in (none, 'append', 'merge', 'delete+insert') -%}
        {%- if has_history and not appends -%}
            {%- if is_incremental() or not dialect.swaps_tables or config.get('materialized') not in ('table', 'incremental') -%}
                {%- do exceptions.raise_compiler_error(
                    'dq: your project configures ' ~ name ~ ' in a way that would erase its history. ' ~ dq.log_configuration()
                ) -%}
            {%- endif %}
select * from {{ this }}
        {%- else %}
select
            {%- for column, type in dq.log_columns(name).items() %}
    cast(null as {{ dialect.types[type] }}) as {{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
from (select 1 as one) dq_nothing
where 1 = 0
        {%- endif %}
    {%- endif -%}
{%- endmacro %}


{# Why this connection cannot add rows to a log, or none. #}
{% macro why_unwritable(scope, name, log) %}
    {% if log.is_view and not dq.why_foreign(name, log) %}
        {% if graph.nodes['model.dq.' ~ name].config.materialized == 'view' %}
            {% do return('your project builds ' ~ log ~ ' as a view. ' ~ dq.log_configuration()) %}
        {% endif %}
        {% do return(log ~ " is a view of another target's table, as `dbt clone` leaves it. `dbt run --select package:dq` gives this target tables of its own.") %}
    {% endif %}
    {% if scope.dialect.can_insert %}
        {% set names = {'database': dq.quote_text(scope, log.database), 'schema': dq.quote_text(scope, log.schema), 'table': dq.quote_text(scope, log.identifier)} %}
        {% set rows = adapter.execute(scope.dialect.can_insert.format(**names), fetch=true)[1].rows %}
        {% if rows and not rows[0][0] %}
            {% do return('this connection may not write to ' ~ log ~ '.') %}
        {% endif %}
    {% endif %}
    {% do return(dq.why_foreign(name, log)) %}
{% endmacro %}


{#
    Adds rows, each a list in the order of log_columns, in the open transaction. A statement stays under
    1,000 rows and about 200,000 characters, which every engine takes.
#}
{% macro append_rows(scope, name, log, rows) %}
    {% set columns = dq.log_columns(name) %}
    {% set types = columns.values() | list %}
    {#- A macro call for every cell would be most of the hook's time, so plain text is quoted here. -#}
    {% set is_plain = modules.re.compile('[][\\w .,:{}"()/=<>%+-]*').fullmatch %}
    {% set unstorable = modules.re.compile('[\\x00\\ud800-\\udfff]') %}
    {% set batch = namespace(rows=[], size=0) %}
    {% for row in rows %}
        {% set values -%}
            {%- for cell in row -%}
                {%- set type = types[loop.index0] -%}
                {{- '(' if loop.first else ', ' -}}
                {%- if cell is none -%}
                    null
                {%- elif type == 'text' -%}
                    {{ "'" ~ cell ~ "'" if is_plain(cell) else dq.quote_text(scope, unstorable.sub('\ufffd', cell)) }}
                {%- elif type == 'double' -%}
                    {{ '%.17e' % cell }}
                {%- elif type in ('date', 'timestamp') -%}
                    cast('{{ cell }}' as {{ scope.dialect.types[type] }})
                {%- else -%}
                    {{ cell }}
                {%- endif -%}
            {%- endfor -%}
            )
        {%- endset %}
        {% do batch.rows.append(values) %}
        {% set batch.size = batch.size + values | length %}
        {% if loop.last or batch.rows | length == 1000 or batch.size > 200000 %}
            {% do adapter.execute('insert into ' ~ log ~ ' (' ~ columns | join(', ') ~ ') values\n' ~ batch.rows | join(',\n'), auto_begin=true) %}
            {% set batch.rows = [] %}
            {% set batch.size = 0 %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro micros_of(at) %}
    {% do return((at - modules.datetime.datetime(1970, 1, 1)) // modules.datetime.timedelta(microseconds=1)) %}
{% endmacro %}
