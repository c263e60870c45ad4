{#
    The project's assets and checks by id, as rows of their logs without the catalog's id.
    These are the rules of py/dq/dbt/artifacts/reader.py. What `dq score` would refuse in `meta` is ignored here.
#}
{% macro read_catalog() %}
    {% set vocabulary = dq.load_vocabulary() %}
    {% set own_tests = dq.own_test_dimensions(vocabulary) %}
    {% set subjects, checks, uses = {}, {}, {} %}
    {% for id, node in graph.nodes.items() if node.resource_type == 'test' %}
        {% set attached = graph.nodes.get(node.get('attached_node')) %}
        {% if node.config.enabled is not false and not (attached and (attached.package_name == 'dq' or attached.config.enabled is false)) %}
            {% set asset = attached or dq.subject_of(node) %}
            {% set row = dq.describe_test(node, asset, vocabulary, own_tests) %}
            {% do checks.update({id: row}) %}
            {% do uses.update({row[0]: uses.get(row[0], 0) + 1}) %}
            {% do subjects.update({asset.unique_id: asset} if asset else {}) %}
        {% endif %}
    {% endfor %}
    {% for id, row in checks.items() if uses[row[0]] > 1 %}
        {% do row.insert(0, local_md5(row.pop(0) ~ '|' ~ id)[:16]) %}
    {% endfor %}

    {% for id, node in graph.sources.items() if node.config.enabled is not false and dq.freshness_limits(node) %}
        {% if node.loaded_at_field or node.get('loaded_at_query') or adapter.type() not in ('duckdb', 'postgres', 'spark') %}
            {% set test = 'dbt.source_freshness' %}
            {% set name = 'source_freshness_' ~ node.source_name ~ '_' ~ node.name %}
            {% set version = ([node.loaded_at_field] + dq.freshness_limits(node) | map(attribute='value') | map('float') | list) | join('|') %}
            {% do checks.update({id: [dq.key_of(node, test), local_md5(version)[:16], id, name, test, id, none, 'timeliness'] + dq.importance_of(dq.meta_of(node))}) %}
            {% do subjects.update({id: node}) %}
        {% endif %}
    {% endfor %}

    {% set assets = {} %}
    {% for part in (graph.nodes, graph.sources) %}
        {% for id, node in part.items() if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
            {% if id in subjects or (node.package_name == project_name and node.config.enabled is not false) %}
                {% set given = dq.meta_of(node).get('dq_not_applicable') or [] %}
                {% set exempt = [] %}
                {% for word in modules.re.findall('[a-z]+', given | string | lower) if word in vocabulary.dimensions %}
                    {% do exempt.append(vocabulary.dimensions[word]) %}
                {% endfor %}
                {% do assets.update({id: [id, dq.label_of(node), node.resource_type | string, exempt | join(' ')]}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% do return({'assets': assets, 'checks': checks}) %}
{% endmacro %}


{% macro meta_of(node) %}
    {% set meta = {} %}
    {% for part in (node.get('source_meta'), node.get('meta'), node.config.get('meta')) if part %}
        {% do meta.update(part) %}
    {% endfor %}
    {% do return(meta) %}
{% endmacro %}


{# [severity, is_scored] #}
{% macro importance_of(meta) %}
    {% set severity = meta.get('severity') | string | trim | lower %}
    {% do return([
        severity if severity in ('critical', 'high', 'low') else 'medium',
        meta.get('scored') | string | trim | lower not in ('false', 'no'),
    ]) %}
{% endmacro %}


{# The var dq_settings is a copy of dq.yml, which dbt cannot read. #}
{% macro own_test_dimensions(vocabulary) %}
    {% set bare, given = {}, {} %}
    {% for test, word in (dq.read_settings().get('test_dimensions') or {}).items() %}
        {% set name, dimension = test | string | trim, vocabulary.dimensions.get(word | string | trim | lower) %}
        {% do bare.update({project_name ~ '.' ~ name: dimension, 'dbt.' ~ name: dimension}) %}
        {% do given.update({name: dimension}) %}
    {% endfor %}
    {% do return(dict(bare, **given)) %}
{% endmacro %}


{% macro read_settings() %}
    {% set given = var('dq_settings', none) or {} %}
    {% if given is not mapping %}
        {% do dq.reject({'name': 'history'}, 'the var dq_settings is ' ~ given ~ '. Give it the keys of dq.yml.') %}
    {% endif %}
    {% do return(given) %}
{% endmacro %}


{% macro describe_test(node, asset, vocabulary, own_tests) %}
    {% set generic = node.get('test_metadata') %}
    {% set arguments = generic.kwargs if generic else {} %}
    {% set test = none if not generic else generic.namespace ~ '.' ~ generic.name if generic.namespace else dq.type_by_macro(node) %}
    {% set meta = dq.meta_of(node) if node.meta and node.meta != node.config.meta else node.config.meta or {} %}
    {% if 'dimension' in meta and meta.dimension is not mapping %}
        {% set dimension = vocabulary.dimensions.get(meta.dimension | string | trim | lower) %}
    {% else %}
        {% set dimension = dq.derived_dimension(test or node.name, meta, arguments, vocabulary, own_tests) %}
    {% endif %}
    {% set given = node.get('column_name') or arguments.get('column_name') or [] %}
    {% set columns = [] %}
    {% for name in (given if given is iterable and given is not string and given is not mapping else [given]) | map('string') %}
        {% set quoted = name | length > 2 and name[0] == name[-1] and name[0] in '"`' and name[0] not in name[1:-1] %}
        {% do columns.append(name[1:-1] if quoted else name) %}
    {% endfor %}
    {% set settings = node.config %}
    {% set version = [node.unique_id, settings.where, settings.warn_if, settings.error_if, settings.severity, node.checksum.checksum] | join('|') %}
    {% do return([
        dq.key_of(asset, node.name, test, arguments) if asset else dq.key_without_asset(node), local_md5(version)[:16], node.unique_id, node.name, test,
        asset.unique_id if asset else none, columns | join(', ') or none, dimension,
    ] + (dq.importance_of(meta) if 'severity' in meta or 'scored' in meta else ['medium', true])) %}
{% endmacro %}


{# A test with a bare name may be anyone's. #}
{% macro type_by_macro(node) %}
    {% set name = node.test_metadata.name %}
    {% for macro in node.depends_on.macros if macro and macro.endswith('.test_' ~ name) %}
        {% do return(macro.split('.')[1] ~ '.' ~ name) %}
    {% endfor %}
    {% do return(('dbt' if name in ('not_null', 'unique', 'accepted_values', 'relationships') else node.package_name) ~ '.' ~ name) %}
{% endmacro %}


{# The rules of py/dq/dbt/artifacts/classify.py and py/dq/model/catalogue.py, for a test with no meta.dimension. #}
{% macro derived_dimension(test, meta, arguments, vocabulary, own_tests) %}
    {% for word in (meta.get('quality_dimension'), arguments.get('kpi_category'), meta.get('kpi_category')) if word is not none %}
        {% if word | string | trim | lower in vocabulary.dimensions %}
            {% do return(vocabulary.dimensions[word | string | trim | lower]) %}
        {% endif %}
    {% endfor %}
    {% set monitors = arguments.get('table_anomalies') %}
    {% if test in own_tests %}
        {% do return(own_tests[test]) %}
    {% elif test == 'dq.historical_stability' and arguments.get('metric', 'row_count') | string | trim | lower != 'row_count' %}
        {% do return('consistency') %}
    {% elif test == 'elementary.table_anomalies' and monitors and monitors is iterable and monitors is not string and 'row_count' not in monitors %}
        {% do return('timeliness') %}
    {% endif %}
    {% do return(vocabulary.tests.get(test)) %}
{% endmacro %}
