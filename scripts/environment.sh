# Sourced by the launchers. `prepare EXTRAS` makes .venv hold dq with those extras, at the pinned versions.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv="$root/.venv"
test_extras=dev,duckdb,mcp,postgres,spark,trino,stand-ins
export DO_NOT_TRACK=1 DBT_SEND_ANONYMOUS_USAGE_STATS=false

find_python() {
    for name in ${PYTHON:-python3 python3.13 python3.12 python3.11 python}; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    echo "dq needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
    return 2
}

prepare() {
    local stamp wanted python
    stamp="$venv/installed-$1"
    wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    if ! grep -qF "$venv" "$venv/bin/pip" 2>/dev/null; then
        python=$(find_python)
        "$python" -m venv --clear "$venv" >&2
    fi
    echo "Installing dq[$1] into .venv; the first time takes a minute or two." >&2
    (cd "$root" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint constraints.txt --editable ".[$1]" >&2)
    echo "$wanted" >"$stamp"
}
