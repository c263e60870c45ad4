{# Made-up baselines, as if the two monitors had run for four weeks: the payments that were there on each day, and a schema without coupon_code. #}
{% macro simulate_baselines() %}
    {% set log = dq.find_log('dq_baseline_log') %}
    {% set payments = dq.series_of(dq.monitors_named('dq_source_historical_stability_raw_payments_') | first) %}
    {% set orders = dq.series_of(dq.monitors_named('raw.orders') | first) %}
    {% set columns = dq.declared_columns({}, 'raw.orders') %}
    {% do columns.pop('coupon_code') %}
    {% call statement('simulate', auto_begin=false) %}
        insert into {{ log }}
        select * from (
            select
                '{{ payments }}', 'measured', 'simulated', epoch_us(now() - to_days(back)),
                (select count(*) from raw.payments where paid_at < timezone('UTC', now()) - to_days(back)), null
            from range(1, 29) days(back)
            union all
            select '{{ orders }}', 'accepted', 'simulated', epoch_us(now() - to_days(28)), null, '{{ tojson(columns) }}'
        )
        where not exists (select 1 from {{ log }})
    {% endcall %}
{% endmacro %}
