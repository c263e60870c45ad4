{#
    Macros that judge the buckets that historical_stability_buckets.sql has measured. A judgement is what judge_value
    returns. One that could not be made has the verdict 'not_evaluated' or 'no_data', and a `reason`.
#}

{# Judge each series, and give the check and its measurement the worst one's verdict, limits and details. #}
{% macro judge_buckets(check, measured) %}
    {% do measured.update({'metric_value': none}) %}
    {% if measured.verdict == 'no_data' or flags.EMPTY %}
        {% do return(none) %}
    {% endif %}
    {% set is_grouped = 'group_count' in measured.extras %}
    {% set regular_count = measured.extras.regular_count | string | int if is_grouped else 1 %}
    {% set judgements = [] %}
    {% for name in check.series_names if measured.extras[name] %}
        {% set judgement = dq.judge_series(check, measured.extras[name], regular_count) %}
        {#- A young group may wait for its past, but one that can no longer be judged must not leave a pass. -#}
        {% set standing = 'lost' if judgement.get('is_lost') else judgement.verdict %}
        {% set severity = ['no_data', 'not_evaluated', 'passed', 'lost', 'warning', 'failed'].index(standing) %}
        {% do judgements.append(dict(judgement, rank=(severity, judgement.details.get('z_score', 0) | abs))) %}
    {% endfor %}
    {% set worst = judgements | selectattr('rank', 'eq', judgements | map(attribute='rank') | max) | first if judgements else {
        'verdict': 'not_evaluated',
        'reason': 'no group has enough past: each needs 5 ' ~ check.calendar.bucket ~ 's with rows, few gaps, and 5 rows in each on average',
        'details': {},
    } %}

    {% set details = dict({'metric': check.metric, 'bucket': check.calendar.bucket, 'actual': none}, **worst.details) %}
    {% if is_grouped %}
        {% set verdicts = judgements | map(attribute='verdict') | list %}
        {% set group_count = measured.extras.group_count | string | int %}
        {% do details.update({
            'groups': group_count,
            'bad_groups': verdicts.count('failed') + verdicts.count('warning') if check.evaluate else 0,
            'unjudged_groups': group_count - regular_count + verdicts.count('not_evaluated') + verdicts.count('no_data'),
            'bad_groups_is_minimum': regular_count > verdicts | length,
        }) %}
    {% endif %}
    {% do check.update({'details': details}) %}
    {% if 'reason' in worst %}
        {% do check.update({'unjudged': ('in one group, ' if is_grouped and judgements else '') ~ worst.reason}) %}
        {% do measured.update({'verdict': worst.verdict}) %}
    {% else %}
        {% do measured.update({'metric_value': details.z_score | abs}) %}
        {% if check.evaluate %}
            {% do check.update({'limits': worst.limits}) %}
            {% do measured.update({'verdict': worst.verdict}) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# Judge the table's or one group's buckets, given as the measuring query's text. `group_count` groups are watched. #}
{% macro judge_series(check, text, group_count) %}
    {% set calendar = check.calendar %}
    {% set row_counts, values, relative_flags = {}, {}, [] %}
    {% for item in text.split(' ') %}
        {% set parts = item.split(':') %}
        {% do row_counts.update({parts[0] | int: parts[1] | int}) %}
        {% if parts | length == 2 %}
            {% do values.update({parts[0] | int: parts[1] | int}) %}
        {% else %}
            {#- NaN and infinity are no values. -#}
            {% set is_finite = dq.read_number(parts[2]) is not none and parts[2] | float | abs <= 1.0e100 %}
            {% do values.update({parts[0] | int: (parts[2] | int if check.metric.endswith('_count') else parts[2] | float) if is_finite else none}) %}
            {% do relative_flags.append(parts[3]) %}
        {% endif %}
    {% endfor %}

    {#- The series begins after its first bucket with rows, which may be partial. -#}
    {% set ages = calendar.ages | select('lt', row_counts | max) | list %}
    {% set points, gaps = [], [0] %}
    {#- A feed has also stopped if a stray row or two still arrive. -#}
    {% set stray_rows = 0.02 * dq.quantile(row_counts.values(), 0.75) %}
    {% for age in ages %}
        {% set value = values.get(age, 0 if check.is_additive else none) %}
        {% if value is not none %}
            {% do points.append((age, value)) %}
        {% endif %}
        {% do gaps.append(0 if row_counts.get(age, 0) > stray_rows else gaps.pop() + 1) %}
    {% endfor %}
    {#-
        `gaps` has the lengths of the runs of empty buckets, starting with the current one. If that is the longest, it
        stays out of the past, so that a feed that has stopped never becomes normal.
    -#}
    {% set current_gap, longest_gap = gaps[0], (gaps[1:] + [0]) | max %}
    {% set has_stopped = current_gap > 2 * longest_gap + 2 %}
    {% set newest_past_age = ages[current_gap - 1] + 1 if current_gap > longest_gap else 0 %}
    {% set past = points | selectattr(0, 'ge', newest_past_age) | rejectattr(0, 'in', calendar.stretches if check.is_additive else []) | list %}
    {% set series = {'past': past, 'row_counts': row_counts, 'group_count': group_count} %}

    {#-
        The newest bucket with a value gives every recent bucket its expected range. With many buckets or groups, an
        earlier bucket gets a forecast of its own only if it is outside that range.
    -#}
    {% set judges_all = group_count == 1 and calendar.judged_ages | length <= 7 %}
    {% set worst_verdict = check.user_limits[0].result if check.user_limits else 'failed' %}
    {% set judgements, ranges, faulty_ages = {}, {}, [] %}
    {% for age, value in points | selectattr(0, 'in', calendar.judged_ages) %}
        {% set is_in_range = age in ranges and value >= ranges[age][0] and value <= ranges[age][1] %}
        {% set judgement = dq.judge_bucket(check, series, age, value, 0 if judgements else [28, calendar.judged_ages | length] | max)
            if not faulty_ages and (judges_all or not is_in_range) else none %}
        {% if judgement %}
            {% do judgements.update({age: judgement}) %}
            {% do ranges.update({age: (judgement.details.expected_min, judgement.details.expected_max)}) %}
            {% for earlier_by, expected_min, expected_max in judgement.ranges %}
                {% do ranges.update({age + earlier_by: (expected_min, expected_max)}) %}
            {% endfor %}
            {#- The forecast may expect nothing of a weekend, but a feed that has stopped is faulty then too. -#}
            {% if has_stopped and check.metric == 'row_count' and check.direction != 'spike' %}
                {% do judgement.update({'verdict': judgement.limits[0].result}) %}
            {% endif %}
            {% if judgement.verdict == worst_verdict %}
                {% do faulty_ages.append(age) %}
            {% endif %}
        {% endif %}
    {% endfor %}

    {% set last_age = calendar.ages[0] if calendar.ages else 1 %}
    {% set is_last_unusual = last_age in judgements and judgements[last_age].verdict != 'passed' %}
    {% set age = faulty_ages[0] if faulty_ages and not is_last_unusual else last_age %}
    {% set last_value = dict(points).get(last_age) %}
    {% set outcome = judgements.get(age) or {'verdict': 'not_evaluated', 'details': {'actual': last_value}} %}
    {% if age != last_age %}
        {% do outcome.update({'verdict': 'warning'}) %}
        {% do outcome.details.update({'is_earlier_bucket': true}) %}
    {% elif has_stopped and outcome.verdict in ('passed', 'not_evaluated') %}
        {% do outcome.update({'verdict': 'no_data', 'is_lost': true, 'reason': 'the last ' ~ current_gap ~ ' ' ~ calendar.bucket ~ 's have few or no rows'}) %}
    {% elif not calendar.ages %}
        {% do outcome.update({'reason': '`exclude_dates` leaves no ' ~ calendar.bucket ~ ' to judge'}) %}
    {% elif ages and last_value is none %}
        {% do outcome.update({'is_lost': age in row_counts, 'reason': dq.bucket_start(calendar, age) ~ ' has no ' ~ check.metric.replace('_', ' ') ~ (' that is a finite number' if age in row_counts else ', as it has no rows')}) %}
    {% elif age not in judgements %}
        {% do outcome.update({'reason': 'too little history: ' ~ past | selectattr(0, 'gt', age) | list | length ~ ' of 3 earlier whole ' ~ calendar.bucket ~ 's'}) %}
    {% endif %}

    {% do outcome.details.update({'bucket_start': dq.bucket_start(calendar, age)}) %}
    {% if has_stopped %}
        {% do outcome.details.update({'empty_buckets': current_gap}) %}
    {% endif %}
    {% if '1' in relative_flags %}
        {% set shown_keys = ('bucket_start', 'is_earlier_bucket', 'empty_buckets', 'z_score', 'pattern', 'points') %}
        {% do return(dict(outcome, details=dict(outcome.details.items() | selectattr(0, 'in', shown_keys), withheld=true, buckets=[]))) %}
    {% endif %}
    {% set recent_values, buckets = dict(points[:28]), [] %}
    {% for recent_age in ages[:28] | reverse %}
        {% do buckets.append(dq.bucket_details(dq.bucket_start(calendar, recent_age), recent_values.get(recent_age), ranges.get(recent_age))) %}
    {% endfor %}
    {% do outcome.details.update({'buckets': buckets}) %}
    {% do return(outcome) %}
{% endmacro %}


{# Judge one bucket's value against the series' earlier points. Return none if there are too few. #}
{% macro judge_bucket(check, series, age, value, range_count) %}
    {% set calendar = check.calendar %}
    {% set points = [] %}
    {% for past_age, past_value in series.past | selectattr(0, 'gt', age) %}
        {% do points.append((past_age - age, past_value)) %}
    {% endfor %}
    {% if points | length < 3 %}
        {% do return(none) %}
    {% endif %}
    {% set question = {
        'points': points, 'metric': check.metric, 'step': calendar.bucket, 'range_count': range_count,
        'date': dq.datetime_of(calendar.end - age * calendar.seconds), 'row_count': series.row_counts.get(age, 0),
    } %}
    {% set judgement = dq.judge_value(question, value, check.direction, check.user_limits) %}

    {#-
        Among many groups, some are far from their forecast by chance, so each tenfold more raises the default limits.
        A group that usually has ten rows or more is never absent by chance, so it keeps the plain limits.
    -#}
    {% set is_absent = age not in series.row_counts and check.metric == 'row_count' and judgement.details.mean >= 10 %}
    {% set limits, digit_count = [], series.group_count | string | length %}
    {% for limit in judgement.limits if not check.user_limits and series.group_count > 1 and not is_absent %}
        {% set least_z = (4 if limit.result == 'failed' else 3) * (0.5 + 0.5 * digit_count) ** 0.5 %}
        {% if check.metric.startswith('missing') %}
            {#- Chance moves the square root of a count by about a half, however small the count is. -#}
            {% set per_row = 100 / question.row_count if check.metric == 'missing_percent' else 1 %}
            {% set mean = [judgement.details.mean, 0] | max %}
            {% set least_value = ((mean / per_row) ** 0.5 + least_z / 2) ** 2 * per_row %}
            {% set least_z = [least_z, (least_value - mean) / judgement.details.standard_deviation] | max %}
        {% endif %}
        {% do limits.append(dict(limit, value=least_z | round(1) | string) if least_z > limit.value | float else limit) %}
    {% endfor %}
    {#-
        If the clock changed in this bucket, a stream of rows is longer or shorter by that time, and a daily batch is
        not. So the value may be anywhere between the two.
    -#}
    {% set stretch = calendar.stretches.get(age, 1) if check.is_additive else 1 %}
    {% if judgement.verdict != 'passed' and (stretch != 1 or (limits and limits != judgement.limits)) %}
        {% set evened_value = ([value, judgement.details.mean, value / stretch] | sort)[1] %}
        {% set judgement = dq.judge_value(question, evened_value, check.direction, limits or check.user_limits) %}
    {% endif %}
    {% set details = judgement.details %}
    {% do details.update({
        'actual': value,
        'expected_min': [details.expected_min, details.expected_min * stretch] | min,
        'expected_max': [details.expected_max, details.expected_max * stretch] | max,
    }) %}
    {% do return(judgement) %}
{% endmacro %}


{# Return one of the `buckets` of a monitor's details. Every run stores them, so the range is rounded. #}
{% macro bucket_details(start, value, expected_range) %}
    {% set low, high = expected_range or (none, none) %}
    {% if expected_range and high - low > 0.01 %}
        {% set decimals = 1 if high - low > 10 else 4 %}
        {% set low, high = low | round(decimals), high | round(decimals) %}
    {% endif %}
    {% do return({'start': start, 'value': value, 'expected_min': low, 'expected_max': high}) %}
{% endmacro %}
