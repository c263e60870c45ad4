{#
    Insert made-up baselines, as if the two monitors had run for four weeks: the row count of raw.payments on each
    day, and an accepted schema of raw.orders that lacks coupon_code.
#}
{% macro simulate_baselines() %}
    {% set baseline_log = dq.find_log('dq_baseline_log') %}
    {% set payments_series = dq.series_of(dq.monitors_named('dq_source_historical_stability_raw_payments_') | first) %}
    {% set orders_series = dq.series_of(dq.monitors_named('raw.orders') | first) %}
    {% set accepted_columns = dq.declared_columns({}, 'raw.orders') %}
    {% do accepted_columns.pop('coupon_code') %}
    {% call statement('simulate', auto_begin=false) %}
        insert into {{ baseline_log }}
        select * from (
            select
                '{{ payments_series }}', 'measured', 'simulated', epoch_us(now() - to_days(days_ago)),
                (select count(*) from raw.payments where paid_at < timezone('UTC', now()) - to_days(days_ago)), null
            from range(1, 29) days(days_ago)
            union all
            select '{{ orders_series }}', 'accepted', 'simulated', epoch_us(now() - to_days(28)), null, '{{ tojson(accepted_columns) }}'
        )
        where not exists (select 1 from {{ baseline_log }})
    {% endcall %}
{% endmacro %}
