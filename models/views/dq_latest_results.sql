-- Each check of the project, with the result that stands.
{#- `dq score` compares the settings in meta with dq.yml. #}
{{ dq.configure_history_model() }}
{{ config(meta={'dq_settings': var('dq_settings', {})}) }}

with {{ dq.standing_sql(daily=false) }}

select * from standing
