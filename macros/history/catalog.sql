{#
    Macros that list the catalog for the history: the project's assets (models, seeds, snapshots and sources) and its
    checks (data tests and source freshness). They follow the same rules as reader.py and checks.py in
    py/dq/dbt/artifacts. A value in `meta` that `dq score` would refuse is ignored here.

    A dimension is the aspect of quality that a check tests, such as completeness. vocabulary.sql has their names.
#}

{#
    Return {assets, checks}. Each maps a node's unique_id to its row for dq_asset_log or dq_check_log, without the
    catalog_id. A check's row starts with its key (see identity.sql).
#}
{% macro read_catalog() %}
    {% set vocabulary = dq.load_vocabulary() %}
    {% set configured_dimensions = dq.configured_test_dimensions(vocabulary) %}
    {% set tested_assets, checks, key_counts = {}, {}, {} %}
    {% for node_id, node in graph.nodes.items() if node.resource_type == 'test' %}
        {% set attached_node = graph.nodes.get(node.get('attached_node')) %}
        {% set is_on_ignored_node = attached_node and (attached_node.package_name == 'dq' or attached_node.config.enabled is false) %}
        {% if node.config.enabled is not false and not is_on_ignored_node %}
            {% set asset = attached_node or dq.asset_of(node) %}
            {% set row = dq.describe_test(node, asset, vocabulary, configured_dimensions) %}
            {% do checks.update({node_id: row}) %}
            {% do key_counts.update({row[0]: key_counts.get(row[0], 0) + 1}) %}
            {% if asset %}
                {% do tested_assets.update({asset.unique_id: asset}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {#- Checks that differ only in their thresholds have the same key, so their unique_ids must tell them apart. -#}
    {% for node_id, row in checks.items() if key_counts[row[0]] > 1 %}
        {% do row.insert(0, local_md5(row.pop(0) ~ '|' ~ node_id)[:16]) %}
    {% endfor %}

    {% for node_id, node in graph.sources.items() if node.config.enabled is not false and dq.freshness_limits(node) %}
        {#- Without a field or a query, freshness needs a warehouse that records when a table changed. -#}
        {% if node.loaded_at_field or node.get('loaded_at_query') or dq.load_dialect().has_freshness_metadata %}
            {% set test_type = 'dbt.source_freshness' %}
            {% set name = 'source_freshness_' ~ node.source_name ~ '_' ~ node.name %}
            {% set version = ([node.loaded_at_field] + dq.freshness_limits(node) | map(attribute='value') | map('float') | list) | join('|') %}
            {% set row = [dq.key_of(node, test_type), local_md5(version)[:16], node_id, name, test_type, node_id, none, 'timeliness'] %}
            {% do checks.update({node_id: row + dq.read_severity_and_scored(dq.meta_of(node))}) %}
            {% do tested_assets.update({node_id: node}) %}
        {% endif %}
    {% endfor %}

    {% set asset_nodes, assets = {}, {} %}
    {% for nodes in (graph.nodes, graph.sources) %}
        {% for node_id, node in nodes.items() if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
            {% if node_id in tested_assets or (node.package_name == project_name and node.config.enabled is not false) %}
                {% do assets.update({node_id: [node_id, dq.label_of(node), node.resource_type | string]}) %}
            {% endif %}
            {% if node_id in assets or (node.package_name != 'dq' and node.config.enabled is not false) %}
                {% do asset_nodes.update({node_id: node}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% for node_id, not_applicable in dq.describe_coverage(asset_nodes, assets, checks, vocabulary).items() %}
        {% do assets.update({node_id: assets[node_id] + [not_applicable]}) %}
    {% endfor %}
    {% do return({'assets': assets, 'checks': checks}) %}
{% endmacro %}


{# Return a node's meta, merged from its source's meta, its own and its config's. The later ones take precedence. #}
{% macro meta_of(node) %}
    {% set meta = {} %}
    {% for layer in (node.get('source_meta'), node.get('meta'), node.config.get('meta')) if layer %}
        {% do meta.update(layer) %}
    {% endfor %}
    {% do return(meta) %}
{% endmacro %}


{# Return [severity, is_scored] from a check's meta. These are the last two columns of dq_check_log. #}
{% macro read_severity_and_scored(meta) %}
    {% set severity = meta.get('severity') | string | trim | lower %}
    {% do return([
        severity if severity in ('critical', 'high', 'low') else 'medium',
        meta.get('scored') | string | trim | lower not in ('false', 'no'),
    ]) %}
{% endmacro %}


{#
    Return {test's name: dimension} from `test_dimensions` in the var dq_settings. A name without a package also
    stands for the project's test and dbt's test of that name.
#}
{% macro configured_test_dimensions(vocabulary) %}
    {% set by_qualified_name, by_written_name = {}, {} %}
    {% for test, word in (dq.read_settings().get('test_dimensions') or {}).items() %}
        {% set name = test | string | trim %}
        {% set dimension = vocabulary.dimensions.get(word | string | trim | lower) %}
        {% do by_qualified_name.update({project_name ~ '.' ~ name: dimension, 'dbt.' ~ name: dimension}) %}
        {% do by_written_name.update({name: dimension}) %}
    {% endfor %}
    {% do return(dict(by_qualified_name, **by_written_name)) %}
{% endmacro %}


{# Return the var dq_settings, which holds the scoring settings that the warehouse's views and dq's commands share. #}
{% macro read_settings() %}
    {% set settings = var('dq_settings', none) or {} %}
    {% if settings is not mapping %}
        {% do dq.reject({'name': 'history'}, 'the var dq_settings is ' ~ settings ~ '. Give a mapping with any of the keys weights, test_dimensions and max_age_days.') %}
    {% endif %}
    {% do return(settings) %}
{% endmacro %}


{#
    Return a test's row for dq_check_log, without the catalog_id. `asset` is none if the test belongs to no single
    asset.
#}
{% macro describe_test(node, asset, vocabulary, configured_dimensions) %}
    {% set metadata = node.get('test_metadata') %}
    {% set arguments = metadata.kwargs if metadata else {} %}
    {% if not metadata %}
        {% set test_type = none %}
    {% elif metadata.namespace %}
        {% set test_type = metadata.namespace ~ '.' ~ metadata.name %}
    {% else %}
        {% set test_type = dq.qualified_test_name(node) %}
    {% endif %}
    {% set meta = dq.meta_of(node) if node.meta and node.meta != node.config.meta else (node.config.meta or {}) %}
    {% if 'dimension' in meta and meta.dimension is not mapping %}
        {% set dimension = vocabulary.dimensions.get(meta.dimension | string | trim | lower) %}
    {% else %}
        {% set dimension = dq.derived_dimension(test_type or node.name, meta, arguments, vocabulary, configured_dimensions) %}
    {% endif %}
    {% set written_columns = node.get('column_name') or arguments.get('column_name') or [] %}
    {% set column_names = [] %}
    {% set is_list = written_columns is iterable and written_columns is not string and written_columns is not mapping %}
    {% for name in (written_columns if is_list else [written_columns]) | map('string') %}
        {% set is_quoted = name | length > 2 and name[0] == name[-1] and name[0] in '"`' and name[0] not in name[1:-1] %}
        {% do column_names.append(name[1:-1] if is_quoted else name) %}
    {% endfor %}
    {% set test_config = node.config %}
    {% set version = [node.unique_id, test_config.where, test_config.warn_if, test_config.error_if, test_config.severity, node.checksum.checksum] | join('|') %}
    {% set check_key = dq.key_of(asset, node.name, test_type, arguments) if asset else dq.key_without_asset(node) %}
    {% set severity_and_scored = dq.read_severity_and_scored(meta) if 'severity' in meta or 'scored' in meta else ['medium', true] %}
    {% do return([
        check_key, local_md5(version)[:16], node.unique_id, node.name, test_type,
        asset.unique_id if asset else none, column_names | join(', ') or none, dimension,
    ] + severity_and_scored) %}
{% endmacro %}


{#
    Return "package.name" for a generic test that was written without a package. Any package may define it, so this
    looks at the macro that dbt resolved.
#}
{% macro qualified_test_name(node) %}
    {% set name = node.test_metadata.name %}
    {% for macro_id in node.depends_on.macros if macro_id and macro_id.endswith('.test_' ~ name) %}
        {% do return(macro_id.split('.')[1] ~ '.' ~ name) %}
    {% endfor %}
    {% do return(('dbt' if name in ('not_null', 'unique', 'accepted_values', 'relationships') else node.package_name) ~ '.' ~ name) %}
{% endmacro %}


{#
    Return the dimension of a test that has no meta.dimension, or none. The rules are those of
    py/dq/dbt/artifacts/classify.py and py/dq/model/catalogue.py.
#}
{% macro derived_dimension(test_name, meta, arguments, vocabulary, configured_dimensions) %}
    {% for word in (meta.get('quality_dimension'), arguments.get('kpi_category'), meta.get('kpi_category')) if word is not none %}
        {% if word | string | trim | lower in vocabulary.dimensions %}
            {% do return(vocabulary.dimensions[word | string | trim | lower]) %}
        {% endif %}
    {% endfor %}
    {% set anomaly_monitors = arguments.get('table_anomalies') %}
    {% if test_name in configured_dimensions %}
        {% do return(configured_dimensions[test_name]) %}
    {% elif test_name == 'dq.historical_stability' and arguments.get('metric', 'row_count') | string | trim | lower != 'row_count' %}
        {% do return('consistency') %}
    {% elif test_name == 'elementary.table_anomalies' and anomaly_monitors and anomaly_monitors is iterable and anomaly_monitors is not string and 'row_count' not in anomaly_monitors %}
        {% do return('timeliness') %}
    {% endif %}
    {% do return(vocabulary.tests.get(test_name)) %}
{% endmacro %}
