{#
    Macros that find a test's asset (its model, seed, snapshot or source), and the key that identifies it in the history.
    Keys are stored, so these must give the same results as py/dq/model/identity.py and py/dq/dbt/artifacts/nodes.py.
#}

{# Return the node of the asset that a test belongs to, or none if there is no single one. #}
{% macro asset_of(test) %}
    {% if test.get('attached_node') in graph.nodes %}
        {% do return(graph.nodes[test.attached_node]) %}
    {% endif %}
    {% set parents = dq.parents_of(test) %}
    {% if parents | length == 1 %}
        {% do return(parents[0]) %}
    {% endif %}
    {% set model_argument = (test.get('test_metadata') or {}).get('kwargs', {}).get('model') | string %}
    {% for node in parents if node.resource_type == 'source' and "source('" ~ node.source_name ~ "', '" ~ node.name ~ "')" in model_argument %}
        {% do return(node) %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}


{# Return an asset's name as dq shows it, such as orders, raw.orders for a source, or orders.v2 for a version. #}
{% macro label_of(asset) %}
    {% set name = asset.source_name ~ '.' ~ asset.name if asset.get('source_name') else asset.name %}
    {% do return(name if asset.get('version') is none else name ~ '.v' ~ asset.version) %}
{% endmacro %}


{# Return the nodes of the assets that a test reads, leaving out dq's own models. #}
{% macro parents_of(test) %}
    {% set parents = [] %}
    {% for node_id in test.depends_on.get('nodes', []) | unique %}
        {% set node = graph.nodes.get(node_id) or graph.sources.get(node_id) %}
        {% if node and node.resource_type in ('model', 'seed', 'snapshot', 'source') and node.package_name != 'dq' %}
            {% do parents.append(node) %}
        {% endif %}
    {% endfor %}
    {% do return(parents) %}
{% endmacro %}


{#
    Return the target's "database.schema" as it can be inferred from the manifest, so that `dq history pull` can match
    runs to the artifacts, which do not name it.

    Models move between schemas, so tests show it best: their schema is the target's with a suffix. If
    generate_schema_name leaves the target's schema out, the models without a custom schema show it instead.
#}
{% macro location_of_project() %}
    {#- Each node votes for a location. These map a location to its list of votes, and the longest list wins. -#}
    {% set by_suffixed_tests, by_models, by_unsuffixed_tests = {}, {}, {} %}
    {% for node in graph.nodes.values() %}
        {% set location = (node.database ~ '.' if node.database else '') ~ node.schema %}
        {% set custom_schema = node.config.get('schema') %}
        {% if node.resource_type == 'test' %}
            {% set custom_schema = custom_schema or 'dbt_test__audit' %}
            {% set test_votes = by_unsuffixed_tests if node.schema == custom_schema else by_suffixed_tests %}
            {% do test_votes.setdefault(location.removesuffix('_' ~ custom_schema), []).append(1) %}
        {% elif node.resource_type == 'model' and node.package_name == project_name and not custom_schema %}
            {% do by_models.setdefault(location, []).append(1) %}
        {% endif %}
    {% endfor %}
    {% set votes = by_suffixed_tests or by_models or by_unsuffixed_tests or {'': []} %}
    {% set most_votes = votes.values() | max %}
    {% do return((votes | dictsort(true) | selectattr(1, 'eq', most_votes) | first)[0]) %}
{% endmacro %}


{#
    Return the name of this run's environment: the project and the target's schema. The views score each environment
    separately. Unlike the artifacts, the hook knows the target's schema.
#}
{% macro environment_name() %}
    {% do return(project_name ~ ' on ' ~ (target.database ~ '.' if target.database else '') ~ target.schema) %}
{% endmacro %}


{#
    Return the key of a check on an asset. A check is identified by its name or, if dbt generated that name, by its
    `test_type` ("package.name") and the arguments that say what it looks at. Thresholds are not among those.
#}
{% macro key_of(asset, name, test_type=none, arguments={}) %}
    {% set package, _, generic_name = (test_type or '').partition('.') %}
    {% set generated_prefixes = (
        generic_name ~ '_', 'source_' ~ generic_name ~ '_',
        package ~ '_' ~ generic_name ~ '_', package ~ '_source_' ~ generic_name ~ '_',
    ) %}
    {% if test_type and asset.name in name and name.startswith(generated_prefixes) %}
        {% set vocabulary = graph.get('dq vocabulary') or dq.load_vocabulary() %}
        {% set ignored_arguments = vocabulary.not_identifying + vocabulary.not_identifying_by_test.get(test_type, []) %}
        {% set identifying_arguments = dict(arguments.items() | rejectattr(0, 'in', ignored_arguments)) %}
        {#- Only arguments with a date or a nested dictionary need the slower as_in_manifest. -#}
        {% set is_plain_json = not modules.re.search('datetime[.]|.[{]', identifying_arguments | string) %}
        {% set name = test_type ~ dq.in_ascii(tojson(identifying_arguments if is_plain_json else dq.as_in_manifest(identifying_arguments), sort_keys=true)) %}
    {% endif %}
    {% do return(local_md5((asset.database ~ '.' if asset.database else '') ~ asset.schema ~ '|' ~ asset.unique_id ~ '|' ~ name)[:16]) %}
{% endmacro %}


{# Return the key of a test that belongs to no single asset, from its name and the schemas that it reads. #}
{% macro key_without_asset(test) %}
    {% set locations = [] %}
    {% for node in dq.parents_of(test) %}
        {% do locations.append((node.database ~ '.' if node.database else '') ~ node.schema) %}
    {% endfor %}
    {% do return(local_md5((locations | unique(case_sensitive=true) | sort(case_sensitive=true) + [test.name]) | join('|'))[:16]) %}
{% endmacro %}


{#
    Return a value from YAML as manifest.json would hold it, with dates and dictionary keys converted to text. The
    keys are sorted at every depth, which `sort_keys` does not do in every dbt.
#}
{% macro as_in_manifest(value) %}
    {% if value is mapping %}
        {% set copy = {} %}
        {% for key, element in value.items() %}
            {% set key = dq.as_in_manifest(key) %}
            {% do copy.update({key if key is string else tojson(key): dq.as_in_manifest(element)}) %}
        {% endfor %}
        {% do return(dict(copy | dictsort(true))) %}
    {% elif value is iterable and value is not string %}
        {% set copy = [] %}
        {% for element in value %}
            {% do copy.append(dq.as_in_manifest(element)) %}
        {% endfor %}
        {% do return(copy) %}
    {% endif %}
    {% do return(value.isoformat() if value.isoformat is defined else value) %}
{% endmacro %}


{# Return JSON with every character beyond ASCII escaped, as Python writes it. Not every dbt's tojson does that. #}
{% macro in_ascii(json) %}
    {% set parts = modules.re.split('([^ -~])', json) %}
    {% set escaped_parts = parts[:1] %}
    {% for character, plain_text in parts[1:] | batch(2) %}
        {#- Jinja cannot ask for a character's code, but urlencode gives its bytes in UTF-8. -#}
        {% set bytes = (character | urlencode).split('%')[1:] | map('int', 0, 16) | list %}
        {% set code = namespace(point=bytes[0] % 2 ** (7 - bytes | length if bytes[1:] else 7)) %}
        {% for byte in bytes[1:] %}
            {% set code.point = code.point * 64 + byte % 64 %}
        {% endfor %}
        {#- A code above 65,535 is written as a pair of surrogates. -#}
        {% set excess = code.point - 65536 %}
        {% for unit in ([code.point] if excess < 0 else [55296 + excess // 1024, 56320 + excess % 1024]) %}
            {% do escaped_parts.append('\\u') %}
            {% for place_value in (4096, 256, 16, 1) %}
                {% do escaped_parts.append('0123456789abcdef'[unit // place_value % 16]) %}
            {% endfor %}
        {% endfor %}
        {% do escaped_parts.append(plain_text) %}
    {% endfor %}
    {% do return(escaped_parts | join) %}
{% endmacro %}
