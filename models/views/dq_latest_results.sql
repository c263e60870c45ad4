-- Each check of the project, with the result that stands.
{#- The var goes into meta, so that `dq score` can compare it with the settings that it scores with. #}
{{ dq.configure_history_model() }}
{{ config(meta={'dq_settings': var('dq_settings', {})}) }}

with {{ dq.standing_sql(daily=false) }}

select * from standing
