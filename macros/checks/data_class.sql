{% macro check_data_class(model, column_name, class, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('data_class', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set own = dq.own_classes() %}
    {% set built_in = dq.built_in_classes() %}
    {% set name = dq.read_choice(scope, 'class', class, dict(built_in, **own)) %}
    {% set definition = own[name] if name in own else built_in[name] %}
    {% set ways = ['regex', 'values', 'to'] | select('in', definition) | list if definition is mapping else [] %}
    {% if ways | length != 1 or (ways == ['regex'] and not (definition.regex is string and definition.regex)) or (ways == ['to'] and not definition.get('field')) %}
        {% do dq.reject(scope, 'the class ' ~ name ~ ' in the var dq_data_classes needs exactly one of: `regex`, `values`, or `to` with `field`.') %}
    {% endif %}

    {% if ways == ['to'] %}
        {% set to = dq.class_relation(name) %}
        {% do dq.require_relation(scope, to) %}
        {% do return(dq.parent_check(scope, [column_name], to, [definition.field], limits, evaluate)) %}
    {% endif %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set text = dq.as_text(scope, column) %}
    {% if ways == ['values'] %}
        {% set bad = dq.not_listed_sql(scope, column if name in own else {'sql': column.sql, 'kind': 'text'}, definition['values']) %}
    {% else %}
        {% set matches = dq.matches_sql(scope, text, definition.regex, whole=true) %}
        {% set bad = 'not (' ~ matches ~ ')' %}
        {% if definition.get('unless') %}
            {% set bad = bad ~ ' or ' ~ dq.matches_sql(scope, text, definition.unless, whole=true) %}
        {% endif %}
        {#- Only CASE keeps the arithmetic away from text that is not digits. -#}
        {% if name not in own and name in ('credit_card', 'iban') %}
            {% set wrong = dq.luhn_fails_sql(text) if name == 'credit_card' else dq.iban_fails_sql(text) %}
            {% set bad = 'case when ' ~ matches ~ ' then ' ~ wrong ~ ' else true end' %}
        {% endif %}
    {% endif %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', bad, limits, evaluate)) %}
{% endmacro %}


{% macro own_classes() %}
    {% set given = var('dq_data_classes', {}) %}
    {% set classes = {} %}
    {% for name, definition in (given.items() if given is mapping else []) %}
        {% do classes.update({name | string | lower: definition}) %}
    {% endfor %}
    {% do return(classes) %}
{% endmacro %}


{# The reference table of a class, or none. Called while dbt parses too, so that the test depends on the table. #}
{% macro class_relation(class) %}
    {% set definition = dq.own_classes().get(class | string | trim | lower) %}
    {% set to = definition.get('to') | string if definition is mapping else '' %}
    {% set names = modules.re.findall('[\'"]([^\'"]+)[\'"]', to) %}
    {% if 'source(' in to and names | length == 2 %}
        {% do return(source(*names)) %}
    {% endif %}
    {% do return(ref(*names) if 'ref(' in to and names | length in (1, 2) and '=' not in to else none) %}
{% endmacro %}


{# Groups repeat a bounded number of times: Java's matcher recurses on each, and a long value would overflow its stack. #}
{% macro built_in_classes() %}
    {% set codes = dq.standard_codes() %}
    {% set letters = 'A-Za-z\\x{c0}-\\x{d6}\\x{d8}-\\x{f6}\\x{f8}-\\x{1fff}\\x{3040}-\\x{d7a3}' %}
    {% set label = '[0-9' ~ letters ~ ']([-0-9' ~ letters ~ ']*[0-9' ~ letters ~ '])?' %}
    {% set word = "[-0-9!#$%&'*+/=?^_`{|}~" ~ letters ~ ']+' %}
    {% set octet = '(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])' %}
    {% set area = '(00[1-9]|0[1-9][0-9]|[1-578][0-9]{2}|6[0-57-9][0-9]|66[0-57-9])' %}
    {% set group, serial = '(0[1-9]|[1-9][0-9])', '([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])' %}
    {% do return({
        'email': {'regex': word ~ '([.]' ~ word ~ '){0,31}@(' ~ label ~ '[.]){1,10}([' ~ letters ~ ']{2,}|xn--[-0-9a-z]+)'},
        'credit_card': {'regex': '[0-9]([ -]?[0-9]){11,18}'},
        'iban': {'regex': '[A-Z]{2}(0[2-9]|[1-8][0-9]|9[0-8])( ?[0-9A-Z]){11,30}'},
        'phone': {'regex': '[(]?[+]?[0-9]([)]?[ ./-]?[(]?[0-9]){6,14}( ?(x|ext[.]?) ?[0-9]{1,6})?',
            'unless': '[0-9]{4}([-./][0-9]{2}){2}|([0-9]{2}[-/]){2}[0-9]{4}|[0-9]{1,3}([.][0-9]{1,3}){3}|[^)]*[(][^)]*|[^(]*[)].*'},
        'uuid': {'regex': '[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}'},
        'url': {'regex': '([Hh][Tt][Tt][Pp][Ss]?|[Ff][Tt][Pp])://([^\\s/?#@]+@)?'
            ~ '(' ~ label ~ '([.]' ~ label ~ '){0,10}|\\[[0-9A-Fa-f:.]+\\])(:[0-9]{1,5})?([/?#]\\S*)?'},
        'ipv4': {'regex': octet ~ '([.]' ~ octet ~ '){3}'},
        'country_code': {'values': codes.countries},
        'currency_code': {'values': codes.currencies},
        'us_zip': {'regex': '[0-9]{5}(-[0-9]{4})?'},
        'uk_postcode': {'regex': '(?i)[A-PR-UWYZ][A-HK-Y]?[0-9][0-9A-Z]? ?[0-9][ABD-HJLNP-UW-Z]{2}|GIR ?0AA'},
        'us_ssn': {'regex': area ~ '(-' ~ group ~ '-|' ~ group ~ ')' ~ serial},
    }) %}
{% endmacro %}


{# Every second digit from the right is doubled, and its digits added. All zeros would pass, but is no card. #}
{% macro luhn_fails_sql(text) %}
    {% set digits = "lpad(translate(" ~ text ~ ", ' -', ''), 19, '0')" %}
    {% set terms = [] %}
    {% for place in range(1, 20) %}
        {% set digit = 'substring(' ~ digits ~ ', ' ~ place ~ ', 1)' %}
        {% do terms.append('ascii(' ~ (digit if place is odd else 'translate(' ~ digit ~ ", '0123456789', '0246813579')") ~ ')') %}
    {% endfor %}
    {% do return('(mod(' ~ terms | join(' + ') ~ ' - 19 * 48, 10) <> 0 or ' ~ digits ~ " = '" ~ '0' * 19 ~ "')") %}
{% endmacro %}


{# With its first four characters last and A to Z as 10 to 35, an IBAN is 1 modulo 97. No integer holds it, so it goes in parts. #}
{% macro iban_fails_sql(text) %}
    {% set packed = 'replace(' ~ text ~ ", ' ', '')" %}
    {% set number = namespace(sql='substring(' ~ packed ~ ', 5) || substring(' ~ packed ~ ', 1, 4)') %}
    {% for letter in 'ABCDEFGHIJKLMNOPQRSTUVWXYZ' %}
        {% set number.sql = 'replace(' ~ number.sql ~ ", '" ~ letter ~ "', '" ~ (loop.index + 9) ~ "')" %}
    {% endfor %}
    {% set terms, lengths = [], [] %}
    {% for part in range(4) %}
        {% set digits = 'substring(lpad(' ~ number.sql ~ ", 68, '0'), " ~ (17 * part + 1) ~ ', 17)' %}
        {% do terms.append('mod(cast(' ~ digits ~ ' as bigint), 97) * ' ~ 10 ** (17 * (3 - part)) % 97) %}
    {% endfor %}
    {% for length, countries in dq.standard_codes().iban_lengths.items() %}
        {% do lengths.append('when substring(' ~ text ~ ", 1, 2) in ('" ~ countries.split() | join("', '") ~ "') then " ~ length) %}
    {% endfor %}
    {% do return('(mod(' ~ terms | join(' + ') ~ ', 97) <> 1 or length(' ~ packed ~ ') <> case ' ~ lengths | join(' ') ~ ' else 0 end)') %}
{% endmacro %}
