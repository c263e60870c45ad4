{#
    A dialect is a dictionary that describes one engine's SQL. An adapter's file defines ADAPTER__dialect, which
    passes base_dialect the keys that differ from the defaults. SQL templates are filled in with str.format. A
    template for an expression needs no brackets around it, as base_dialect adds them.

    Quoting and types:

    name_quote         The character around an identifier.
    name_escapes       The (text, replacement) pairs that escape an identifier.
    text_escapes       The same for a string literal.
    name_case          What the engine makes of the letter case of a table's name. It is 'ignored', 'kept', or folded
                       to 'lower' or 'upper' unless the name is quoted. `dq score` reads it from the adapter's own
                       file, so write it there as a quoted key.
    quotes_plain_names Whether to quote a column's name even where its spelling cannot be looked up. That lets a
                       reserved word be a name, but is safe only if the engine ignores case inside quotes too.
    text_prefix        What goes before a string literal that contains a backslash.
    exact_number       A literal that the engine reads as a decimal, not as a float.
    exact_digits       How many digits that literal may have on each side of the point, or none if any number serves.
    divisor            A whole number as a literal by which a division is neither cut off nor rounded.
    parsed_literal     A string `literal` as a value of a 'parsed' column's `type`.
    untyped_moment     A time in UTC, to compare with a `value` that may be a date or either kind of timestamp. It
                       is given as a string literal with its offset (`zoned`), and as one without (`naive`).
    differs_untyped    The condition that a `value` of an unknown type, whose text is `text`, does not equal a
                       `literal`, which is a string or a boolean.
    types              The engine's name for each type that dq casts to.
    kinds              For each kind of column, a pattern of its type names in lower case. The first match counts.
                       'opaque' types have no portable text form, 'exact' ones hold no NaN, 'numeric' ones are
                       decimals that may, and 'parsed' ones are written as string literals.
    type_name          The name of a value's type, or none if SQL cannot ask for it. It must give 'date' for a
                       date, and `zoned_type` for a timestamp with a time zone.
    group_keys         The types whose values the engine cannot group, partition or join as they are, as a list of
                       (pattern of the type's name in lower case, expression that stands for a value). The name
                       'unknown' is for grouping a column of any type.
    had_bare_types     Whether dq 0.1.0 stored this engine's types without their sizes. See schema_compliance.sql.

    Regular expressions and text:

    matches            The condition that a pattern matches somewhere in a text.
    replace_all        A text with every match of a pattern replaced.
    regex_flags        The prefix that sets a pattern's flags.
    regex_is_posix     Whether the engine lacks (?:...) and lazy repeats, so that dq must write plain ones in their place.
    regex_tokens       Replacements for the tokens of a pattern that the engine would read differently.
    regex_in_brackets  The same for tokens inside [...].
    regex_code         How a pattern spells the character with a given code point: as the `escape` \x{a0}, by its
                       eight hexadecimal `digits`, or as the `character` itself.
    opens_repeats      Whether `*` and a test of the length are faster than a counted repeat. See open_repeat in
                       kernel/patterns.sql.
    text_of            A value as text, for the types that a cast prints in an unusual way. The keys are the types'
                       names in lower case and without sizes, and 'unknown' for a value of any type.
    first_characters   The first `count` characters of a text.
    join_texts         The aggregate that joins the texts that are not null, in any order, with a space between them.
    first_code         The code of a text's first character: 0 for '', and above 159 for any beyond ASCII.
    ignores_trailing_blanks
                       Whether 'a ' equals 'a'.

    Numbers and times:

    count_where        The number of rows that meet a condition.
    only_booleans      An aggregate that refuses a `value` that is not a boolean. Set it if the engine's NOT takes one.
    distinct_integers  When to use count(distinct) on an integer key. With none, dq always groups instead.
                       'alone': in a scan of its own. It beats grouping, but would stop a scan that is shared with
                       other checks from running in parallel.
                       'shared': only in such a shared scan, to save a scan. See `shared` in kernel/check.sql.
    is_nan             The condition that a value is NaN.
    add_days           The date that is a number of days after another.
    seconds_now        The current time in seconds since 1970.
    seconds_of         A value in seconds since 1970, for each kind of column. A date counts as the end of its day.

    Profiles and the history:

    sample             A query for about a given share of the rows: the same ones each time, if the engine allows.
    unpivot            A query that gives one row for each value of a row, with the columns `place` (the value's
                       index) and `item` (the value).
    row_as_json        An expression that gives a query's one row as a JSON object. Set it if the engine bills each
                       statement for the columns that it names: a table's scans then share one statement. `sample`
                       must then take a subquery as its share.
    can_insert         A query that gives true if this connection may add rows to a table, or none if SQL cannot ask.
    build_lock         A statement that makes other builds of dq's models wait for this transaction, or none.
    log_types          The types that the history's tables have in place of those in `types`.
    swaps_tables       Whether dbt builds a table's replacement before it drops the table.
    has_freshness_metadata
                       Whether dbt can tell a source's age without a `loaded_at_field`. `dq score` looks for
                       `'has_freshness_metadata': false` in the adapter's own file, so write it there in that form.
#}

{#
    Return the defaults with the overrides applied. An override that is a dictionary is merged into its default.
#}
{% macro base_dialect(overrides) %}
    {% set dialect = {
        'name_quote': '"',
        'name_case': 'kept',
        'name_escapes': [('"', '""')],
        'quotes_plain_names': false,
        'text_prefix': '',
        'text_escapes': [("'", "''")],
        'exact_number': '{number}',
        'exact_digits': none,
        'divisor': '{number}.0',
        'parsed_literal': '{literal}',
        'untyped_moment': '{zoned}',
        'differs_untyped': '{value} <> {literal}',
        'count_where': 'count(case when {condition} then 1 end)',
        'only_booleans': none,
        'distinct_integers': none,
        'opens_repeats': false,
        'types': {
            'text': 'text', 'real': 'real', 'double': 'double precision', 'decimal': 'decimal(38, {scale})',
            'timestamp': 'timestamp', 'timestamptz': 'timestamptz', 'bigint': 'bigint', 'boolean': 'boolean', 'date': 'date',
        },
        'kinds': {
            'opaque': 'bytea|blob|bytes|(var)?binary|(array|map|struct|record).*|.*[]]',
            'text': 'text|string|bpchar|(var)?char([(].*[)])?|character( varying)?|enum[(].*[)]',
            'exact': 'u?(tiny|small|big|huge)int|u?integer|int(64)?|fixed|bignumeric|decimal([(].*[)])?',
            'numeric': 'numeric',
            'real': 'real|float',
            'double': 'double( precision)?',
            'boolean': 'bool(ean)?',
            'parsed': 'uuid|interval|inet|time([(].[)]| without time zone)?',
            'date': 'date',
            'timestamp': 'datetime|timestamp(_s|_ms|_ns|_ntz| without time zone)?',
            'timestamptz': 'timestamp(tz|_tz|_ltz| with time zone)',
        },
        'group_keys': [],
        'had_bare_types': false,
        'ignores_trailing_blanks': false,
        'matches': 'regexp_like({text}, {pattern})',
        'regex_flags': '(?{flags})',
        'regex_code': '{escape}',
        'regex_is_posix': false,
        'regex_tokens': {},
        'regex_in_brackets': {},
        'replace_all': 'regexp_replace({text}, {pattern}, {by})',
        'text_of': {},
        'first_characters': 'left({text}, {count})',
        'join_texts': "string_agg({text}, ' ')",
        'first_code': 'ascii({text})',
        'is_nan': "{value} = 'NaN'",
        'add_days': '{date} + {days}',
        'seconds_now': 'extract(epoch from current_timestamp)',
        'seconds_of': {
            'date': "extract(epoch from (cast({value} as timestamp) + interval '1 day') at time zone {zone})",
            'timestamp': 'extract(epoch from cast({value} as timestamp) at time zone {zone})',
            'timestamptz': 'extract(epoch from cast({value} as timestamptz))',
        },
        'type_name': none,
        'zoned_type': 'timestamp with time zone',
        'row_as_json': none,
        'can_insert': none,
        'build_lock': none,
        'log_types': {},
        'swaps_tables': true,
        'has_freshness_metadata': true,
        'sample': 'select * from {source} where random() < {share}',
        'unpivot': 'select dq_place as place, case dq_place {cases} end as item from {source} cross join ({places}) dq_places',
    } %}
    {% for key, override in overrides.items() %}
        {% if override is mapping %}
            {% do dialect[key].update(override) %}
        {% else %}
            {% do dialect.update({key: override}) %}
        {% endif %}
    {% endfor %}
    {% for key in ('matches', 'replace_all', 'first_code', 'add_days', 'differs_untyped', 'is_nan', 'seconds_now', 'type_name') if dialect[key] %}
        {% do dialect.update({key: '(' ~ dialect[key] ~ ')'}) %}
    {% endfor %}
    {% for kind, template in dialect.seconds_of.items() | list %}
        {% do dialect.seconds_of.update({kind: '(' ~ template ~ ')'}) %}
    {% endfor %}
    {% do return(dialect) %}
{% endmacro %}


{% macro default__dialect() %}
    {% do exceptions.raise_compiler_error(
        "dq's checks have no dialect for " ~ adapter.type() ~ '. See docs/engines.md; `dq score` reads your other tests on any adapter.'
    ) %}
{% endmacro %}


{#
    Return a relation's columns as {name: type}. adapter.get_columns_in_relation would not do: it takes no subquery,
    and on PostgreSQL it does not see materialized views.
#}
{% macro default__look_up_columns(scope, relation) %}
    {% set types = {} %}
    {% for column in adapter.get_column_schema_from_query('select * from ' ~ relation ~ ' where false limit 0') %}
        {% do types.update({column.name: column.dtype}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}


{# Run a query whose first two columns are a column's name and type, and return its rows as {name: type}. #}
{% macro types_from(query) %}
    {% set types = {} %}
    {% for row in adapter.execute(query, fetch=true)[1] or [] %}
        {% do types.update({row[0]: row[1]}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}


{# Return \b and \B as look-arounds, for engines whose own word boundaries depend on the locale or on Unicode. #}
{% macro word_boundaries() %}
    {% do return({
        '\\b': '(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))',
        '\\B': '(?:(?<=[0-9A-Za-z_])(?=[0-9A-Za-z_])|(?<![0-9A-Za-z_])(?![0-9A-Za-z_]))',
    }) %}
{% endmacro %}
