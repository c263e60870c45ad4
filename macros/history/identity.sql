{# What a test is about, and the key by which history knows it. py/dq/model/identity.py and py/dq/dbt/artifacts/nodes.py give the same. #}

{# The node of the asset that a test is about, or none. #}
{% macro subject_of(test) %}
    {% if test.get('attached_node') in graph.nodes %}
        {% do return(graph.nodes[test.attached_node]) %}
    {% endif %}
    {% set parents = dq.parents_of(test) %}
    {% if parents | length == 1 %}
        {% do return(parents[0]) %}
    {% endif %}
    {% set tested = (test.get('test_metadata') or {}).get('kwargs', {}).get('model') | string %}
    {% for node in parents if node.resource_type == 'source' and "source('" ~ node.source_name ~ "', '" ~ node.name ~ "')" in tested %}
        {% do return(node) %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}


{% macro label_of(asset) %}
    {% set name = asset.source_name ~ '.' ~ asset.name if asset.get('source_name') else asset.name %}
    {% do return(name if asset.get('version') is none else name ~ '.v' ~ asset.version) %}
{% endmacro %}


{% macro parents_of(test) %}
    {% set parents = [] %}
    {% for id in test.depends_on.get('nodes', []) | unique %}
        {% set node = graph.nodes.get(id) or graph.sources.get(id) %}
        {% if node and node.resource_type in ('model', 'seed', 'snapshot', 'source') and node.package_name != 'dq' %}
            {% do parents.append(node) %}
        {% endif %}
    {% endfor %}
    {% do return(parents) %}
{% endmacro %}


{% macro location_of_project() %}
    {% set tests, plain, bare = {}, {}, {} %}
    {% for node in graph.nodes.values() %}
        {% set place, custom = (node.database ~ '.' if node.database else '') ~ node.schema, node.config.get('schema') %}
        {% if node.resource_type == 'test' %}
            {% set custom = custom or 'dbt_test__audit' %}
            {% do (bare if node.schema == custom else tests).setdefault(place.removesuffix('_' ~ custom), []).append(1) %}
        {% elif node.resource_type == 'model' and node.package_name == project_name and not custom %}
            {% do plain.setdefault(place, []).append(1) %}
        {% endif %}
    {% endfor %}
    {% do return(((tests or plain or bare or {'': []}) | dictsort(true) | max(attribute=1))[0]) %}
{% endmacro %}


{# What the views keep apart. Unlike the artifacts, the hook knows the target's schema. #}
{% macro environment_name() %}
    {% do return(project_name ~ ' on ' ~ (target.database ~ '.' if target.database else '') ~ target.schema) %}
{% endmacro %}


{# `test` is "package.name". #}
{% macro key_of(asset, name, test=none, arguments={}) %}
    {% set package, _, bare = (test or '').partition('.') %}
    {% set generated = (bare ~ '_', 'source_' ~ bare ~ '_', package ~ '_' ~ bare ~ '_', package ~ '_source_' ~ bare ~ '_') %}
    {% if test and asset.name in name and name.startswith(generated) %}
        {% set ignored = (graph.get('dq vocabulary') or dq.load_vocabulary()).not_identifying %}
        {% set asked = dict(arguments.items() | rejectattr(0, 'in', ignored)) %}
        {% set is_plain = not modules.re.search('datetime[.]|.[{]', asked | string) %}
        {% set name = test ~ tojson(asked if is_plain else dq.as_in_manifest(asked), sort_keys=true) %}
    {% endif %}
    {% do return(local_md5((asset.database ~ '.' if asset.database else '') ~ asset.schema ~ '|' ~ asset.unique_id ~ '|' ~ name)[:16]) %}
{% endmacro %}


{% macro key_without_asset(test) %}
    {% set places = [] %}
    {% for node in dq.parents_of(test) %}
        {% do places.append((node.database ~ '.' if node.database else '') ~ node.schema) %}
    {% endfor %}
    {% do return(local_md5((places | unique(true) | sort(case_sensitive=true) + [test.name]) | join('|'))[:16]) %}
{% endmacro %}


{# YAML has dates, and keys that are not text. manifest.json has neither. #}
{% macro as_in_manifest(value) %}
    {% if value is mapping %}
        {% set copy = {} %}
        {% for key, each in value.items() %}
            {% set key = dq.as_in_manifest(key) %}
            {% do copy.update({key if key is string else tojson(key): dq.as_in_manifest(each)}) %}
        {% endfor %}
        {% do return(copy) %}
    {% elif value is iterable and value is not string %}
        {% set copy = [] %}
        {% for each in value %}
            {% do copy.append(dq.as_in_manifest(each)) %}
        {% endfor %}
        {% do return(copy) %}
    {% endif %}
    {% do return(value.isoformat() if value.isoformat is defined else value) %}
{% endmacro %}
