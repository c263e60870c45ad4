{#
    The SQL of historical_stability with a `timestamp_column`. One scan gives a row for each bucket with rows, or for
    each such bucket of each group. historical_stability_calendar.sql explains ages and clock times.

    The measuring query joins those rows into one text for each series, which is the table or one of its most deviant
    groups. The text has an item for each bucket, in any order: `age:rows`, or `age:rows:value:is_relative`.
#}

{# Change the check so that it measures its metric in each bucket of the calendar. #}
{% macro measure_buckets(scope, check, calendar, time_column, column, group_keys) %}
    {% set dialect, metric = scope.dialect, check.metric %}
    {% set double, text = dialect.types.double, dialect.types.text %}
    {% set can_reveal_a_value = metric in ('sum', 'average') %}
    {% set key_names, key_selects = [], [] %}
    {% for key_sql in group_keys | map(attribute='sql') %}
        {% do key_names.append('dq_key_' ~ loop.index) %}
        {% do key_selects.append(key_sql ~ ' as dq_key_' ~ loop.index) %}
    {% endfor %}
    {% set keys_and_age = (key_names + ['dq_age']) | join(', ') %}
    {% set over_series = 'over (' ~ ('partition by ' ~ key_names | join(', ') if key_names else '') ~ ')' %}

    {% set timing = dq.bucket_timing_sql(scope, calendar, time_column) %}
    {% set row_selects = key_selects + [timing.age ~ ' as dq_age'] %}
    {% if metric in ('missing_count', 'missing_percent') %}
        {% do row_selects.append('case when ' ~ dq.is_missing_sql(scope, column) ~ ' then 1 end as dq_item') %}
    {% elif can_reveal_a_value %}
        {% do row_selects.append(column.sql ~ ' as dq_item') %}
    {% elif metric != 'row_count' %}
        {% do row_selects.append('case when ' ~ column.sql ~ ' is not null then ' ~ dq.group_key_sql(scope, column) ~ ' end as dq_item') %}
    {% endif %}
    {% set query = namespace(sql='(select ' ~ row_selects | join(', ') ~ ' from ' ~ scope.source ~ ' where ' ~ timing.is_read ~ ') dq_timed') %}
    {% set counts_keys = metric in ('distinct_count', 'unique_count') %}
    {% if counts_keys %}
        {% set query.sql = '(select ' ~ keys_and_age ~ ', count(*) as all_copies, count(dq_item) as copies from ' ~ query.sql ~ ' group by ' ~ keys_and_age ~ ', dq_item) dq_keys' %}
    {% endif %}
    {% set value_sql = {
        'row_count': 'count(*)',
        'missing_count': 'count(dq_item)',
        'missing_percent': 'cast(count(dq_item) as ' ~ double ~ ') * 100 / count(*)',
        'sum': 'coalesce(sum(cast(dq_item as ' ~ double ~ ')), 0)',
        'average': 'avg(cast(dq_item as ' ~ double ~ '))',
        'distinct_count': 'count(case when copies >= 1 then 1 end)',
        'unique_count': 'count(case when copies = 1 then 1 end)',
    }[metric] %}
    {% set buckets_sql -%}
        (
            select dq_buckets.*, max(dq_age) {{ over_series }} as first_age
            from (
                select {{ keys_and_age }}, {{ 'sum(all_copies)' if counts_keys else 'count(*)' }} as bucket_rows, {{ value_sql }} as bucket_value
                    {{- (', count(nullif(dq_item, 0)) as value_count' if metric == 'sum' else ', count(dq_item) as value_count') if can_reveal_a_value }}
                from {{ query.sql }}
                group by {{ keys_and_age }}
            ) dq_buckets
        ) dq_series
    {%- endset %}
    {% set query.sql = buckets_sql %}

    {% set item_parts = ['dq_age', 'cast(bucket_rows as ' ~ dialect.types.bigint ~ ')'] %}
    {% if can_reveal_a_value %}
        {#-
            The sum or average of one value is that value, and zeros add nothing to a sum. A series with such a bucket
            leaves the warehouse only as shares of its largest value,
            which serve as well for judging it. Its first bucket is not judged.
        -#}
        {% set query.sql = '(select dq_series.*, max(case when dq_age < first_age and value_count = 1 then 1 else 0 end) ' ~ over_series ~ ' as is_relative,'
            ~ ' max(abs(bucket_value)) ' ~ over_series ~ ' as largest_value from ' ~ query.sql ~ ') dq_series' %}
        {% do item_parts.extend(['case when dq_age < first_age then bucket_value / case when is_relative = 1 and largest_value > 0 then largest_value else 1 end end', 'is_relative']) %}
    {% elif metric != 'row_count' %}
        {% do item_parts.extend(['bucket_value', '0']) %}
    {% endif %}
    {% set item_texts = [] %}
    {% for part in item_parts %}
        {% do item_texts.append('coalesce(cast(' ~ part ~ ' as ' ~ text ~ "), '')") %}
    {% endfor %}
    {% set item_sql = item_texts | join(" || ':' || ") %}

    {% set series_count = 20 if group_keys else 1 %}
    {% if group_keys %}
        {% set query.sql = dq.rank_groups_sql(scope, check, calendar, query.sql, key_names) %}
        {% do check.aggregates.update({
            'rows_scanned': 'coalesce(sum(case when dq_age = first_age then group_rows end), 0)',
            'group_count': 'count(case when dq_age = first_age then 1 end)',
            'regular_count': 'count(case when dq_age = first_age and is_regular = 1 then 1 end)',
        }) %}
    {% else %}
        {% do check.aggregates.update({'rows_scanned': 'coalesce(sum(bucket_rows), 0)'}) %}
    {% endif %}
    {#- Each series has a text of its own, because Redshift joins at most 65,535 bytes. -#}
    {% set series_names = [] %}
    {% for number in range(1, series_count + 1) %}
        {% set series_item = 'case when is_regular = 1 and group_number = ' ~ number ~ ' then ' ~ item_sql ~ ' end' if group_keys else item_sql %}
        {% do check.aggregates.update({'series_' ~ number: dialect.join_texts.format(text=series_item)}) %}
        {% do series_names.append('series_' ~ number) %}
    {% endfor %}

    {#- The buckets to show are listed, so that those without rows show too. -#}
    {% set listed_buckets, shown_keys = [], [] %}
    {% for age in (calendar.judged_ages if group_keys or calendar.judged_ages | length > 28 else calendar.ages[:28]) or [1] %}
        {% do listed_buckets.append('select ' ~ age ~ " as listed_age, cast('" ~ dq.bucket_start(calendar, age) ~ "' as " ~ text ~ ') as listed_start') %}
    {% endfor %}
    {% for key in group_keys %}
        {% do shown_keys.append('dq_key_' ~ loop.index ~ ' as ' ~ dq.quote_name(scope, key.name.replace('.', '_'))) %}
    {% endfor %}
    {% set shown_value = 'max(case when dq_age = listed_age then bucket_value end)' %}
    {% set findings -%}
        select {{ (shown_keys + ['listed_start as bucket_start']) | join(', ') }},
            coalesce(max(case when dq_age = listed_age then bucket_rows end), 0) as row_count
            {%- if metric != 'row_count' %}, {{ 'coalesce(' ~ shown_value ~ ', 0)' if check.is_additive else shown_value }} as {{ dq.quote_name(scope, metric) }}{% endif %}
            {%- if group_keys %},
            avg(cast(case when is_past = 1 and mod(dq_age, {{ calendar.period }}) = mod(listed_age, {{ calendar.period }}) then bucket_value end as {{ double }})) as usual_value
            {%- endif %}
        from {{ query.sql }}
        cross join ({{ listed_buckets | join(' union all ') }}) dq_listed
        where listed_age <= first_age{{ ' and is_regular = 1 and group_number <= ' ~ series_count if group_keys }}
        group by {{ (key_names + ['group_number'] if group_keys else []) | join(', ') }}{{ ', ' if group_keys }}listed_age, listed_start
        order by {{ 'group_number, ' if group_keys }}listed_age
    {%- endset %}
    {% do check.update({
        'own_scan': query.sql,
        'extras': series_names + (['group_count', 'regular_count'] if group_keys else []),
        'findings': findings,
        'judge': dq.judge_buckets,
        'calendar': calendar,
        'series_names': series_names,
    }) %}
{% endmacro %}


{#
    Return the SQL for a row's bucket (`age`), and the condition that it is in the calendar (`is_read`). The condition
    compares the bare column with literals, so that the engine can skip partitions.
#}
{% macro bucket_timing_sql(scope, calendar, column) %}
    {% set dialect = scope.dialect %}
    {% set start = calendar.end - calendar.count * calendar.seconds %}
    {% set bounds = [] %}
    {% for clock in (start, calendar.end) %}
        {% if column.kind == 'date' %}
            {% do bounds.append("cast('" ~ dq.datetime_of(clock).strftime('%Y-%m-%d') ~ "' as " ~ dialect.types.date ~ ')') %}
        {% else %}
            {#- For a column of instants, take the first one at which the clock has reached this time. -#}
            {% set candidates = [] %}
            {% for first_instant, offset in calendar.offsets %}
                {% if loop.last or clock - offset < calendar.offsets[loop.index][0] %}
                    {% do candidates.append([clock - offset, first_instant] | max) %}
                {% endif %}
            {% endfor %}
            {% do bounds.append(dq.moment_literal(scope, column, dq.datetime_of(candidates[0] if column.kind == 'timestamptz' else clock))) %}
        {% endif %}
    {% endfor %}

    {#- A value without a zone is a clock time already, which reading it as UTC leaves as it is. -#}
    {% set elapsed -%}
        {{ dialect.seconds_of[column.kind].format(zone="'UTC'", value=column.sql) }} - {% if column.kind != 'timestamptz' -%}
            {#- seconds_of gives the end of a date. -#}
            {{ start + 86400 if column.kind == 'date' else start }}
        {%- elif calendar.offsets | length == 1 -%}
            {{ start - calendar.offsets[0][1] }}
        {%- else -%}
            case
            {%- for first_instant, offset in calendar.offsets[1:] | reverse %} when {{ column.sql }} >= {{ dq.moment_literal(scope, column, dq.datetime_of(first_instant)) }} then {{ start - offset }}
            {%- endfor %} else {{ start - calendar.offsets[0][1] }} end
        {%- endif %}
    {%- endset %}
    {% do return({
        'age': calendar.count ~ ' - cast(floor((' ~ elapsed ~ ') / ' ~ dialect.divisor.format(number=calendar.seconds) ~ ') as ' ~ dialect.types.bigint ~ ')',
        'is_read': column.sql ~ ' >= ' ~ bounds[0] ~ ' and ' ~ column.sql ~ ' < ' ~ bounds[1],
    }) %}
{% endmacro %}


{#
    Return a FROM clause that adds these columns to the groups' buckets:

    is_regular    1 if the group is large and frequent enough to be judged. Any other group keeps only its first
                  bucket, which is enough to count it.
    group_number  The rank of a regular group, from 1 for the most deviant. It stands for the group's name.
    group_rows    The group's rows in all buckets.
    is_past       1 for a whole bucket before the judged ones.

    This only chooses which groups the forecast judges. It compares each judged bucket with the group's buckets at the
    same time of the week. Chance moves a small count more, so a small group needs a larger change to rank high.
    A sizeable group that is absent ranks above all others.
#}
{% macro rank_groups_sql(scope, check, calendar, buckets_sql, key_names) %}
    {% set keys, double, period = key_names | join(', '), scope.dialect.types.double, calendar.period %}
    {% set judged_ages = calendar.judged_ages or [1] %}
    {% set over_group = 'over (partition by ' ~ keys ~ ')' %}
    {% set over_phase = 'over (partition by ' ~ keys ~ ', mod(dq_age, ' ~ period ~ '))' %}
    {% set left_out_ages = range(1, calendar.count + 1) | reject('in', calendar.ages) | list if calendar.ages | length < calendar.count else [] %}
    {% set past_value = 'case when is_past = 1 then bucket_value end' %}
    {% set judged_value = 'case when dq_age in (' ~ judged_ages | join(', ') ~ ') then bucket_value end' %}
    {% set ages_by_phase = {} %}
    {% for age in judged_ages %}
        {% do ages_by_phase.setdefault(age % period, []).append(age) %}
    {% endfor %}
    {% set phases_by_count = {} %}
    {% for phase, ages in ages_by_phase | dictsort %}
        {% do phases_by_count.setdefault(ages | length, []).append(phase) %}
    {% endfor %}
    {% set is_absent -%}
        (judged_count < case
        {%- for count, phases in phases_by_count | dictsort %} when mod(dq_age, {{ period }}) in ({{ phases | join(', ') }}) then {{ count }}{% endfor %} else 0 end
        and past_count * {{ period }} >= 0.6 * (first_age - last_age) or last_age > {{ judged_ages[0] }} and filled_count >= 0.9 * (first_age - last_age))
    {%- endset %}
    {% set drop = 'past_mean - ' ~ ('case when ' ~ is_absent ~ ' then 0 else judged_min end' if check.is_additive else 'judged_min') %}
    {% set spike = 'judged_max - past_mean' %}
    {% set chance = {
        'missing_percent': 'sqrt((past_mean + 100 / usual_rows) * 100 / usual_rows)',
        'sum': 'abs(past_mean) / sqrt(usual_rows)',
        'average': '0.1 * abs(past_mean) / sqrt(usual_rows)',
    }.get(check.metric, 'sqrt(past_mean + 1)') %}
    {% set distance = {'drop': drop, 'spike': spike}.get(check.direction, 'greatest(coalesce(' ~ drop ~ ', 0), coalesce(' ~ spike ~ ', 0))') %}
    {% set ranked_sql -%}
        (
            select dq_scored.*, dense_rank() over (partition by is_regular order by case when is_regular = 1 then group_score else 0 end desc, group_rows desc, {{ keys }}) as group_number
            from (
                select dq_compared.*, max(case
                    {%- if check.is_additive and check.direction != 'spike' %}
                    when usual_rows >= 20 and {{ is_absent }} then 1e9 + usual_rows
                    {%- endif %}
                    when past_count > 0 then least(1e9, coalesce(({{ distance }}) / (past_range / 3 + 0.02 * abs(past_mean) + {{ chance }} + 1e-9), 0))
                    else 0 end) {{ over_group }} as group_score
                from (
                    select dq_summed.*,
                        case when usual_rows >= 5 and filled_count >= 5 and filled_count >= case when usual_rows >= 20 then 0.125 else {{ 0.2 if calendar.bucket == 'hour' else 0.5 }} end * (first_age - last_age + 1) then 1 else 0 end as is_regular,
                        avg(cast({{ past_value }} as {{ double }})) {{ over_phase }} as past_mean,
                        max({{ past_value }}) {{ over_phase }} - min({{ past_value }}) {{ over_phase }} as past_range,
                        count({{ past_value }}) {{ over_phase }} as past_count,
                        min({{ judged_value }}) {{ over_phase }} as judged_min,
                        max({{ judged_value }}) {{ over_phase }} as judged_max,
                        count({{ judged_value }}) {{ over_phase }} as judged_count
                    from (
                        select dq_series.*,
                            case when dq_age > {{ judged_ages[-1] }} and dq_age < first_age{{ ' and dq_age not in (' ~ left_out_ages | join(', ') ~ ')' if left_out_ages }} then 1 else 0 end as is_past,
                            min(dq_age) {{ over_group }} as last_age,
                            count(*) {{ over_group }} as filled_count,
                            sum(bucket_rows) {{ over_group }} as group_rows,
                            avg(cast(bucket_rows as {{ double }})) {{ over_group }} as usual_rows
                        from {{ buckets_sql }}
                    ) dq_summed
                ) dq_compared
                where is_regular = 1 or dq_age = first_age
            ) dq_scored
        ) dq_ranked
    {%- endset %}
    {% do return(ranked_sql) %}
{% endmacro %}
