"""Makes the artifacts of a large project by copying the nodes that real dbt wrote for the demo."""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.timing import BIN_FOLDER, Command

TESTS_PER_MODEL = 10
LAYER_COUNT = 20
_JSON_LOAD = "import json, sys; loaded = [json.load(open(path, encoding='utf-8')) for path in sys.argv[1:]]"


def build_demo_target(folder: Path) -> Path:
    """Build the demo project inside the folder, and return the demo's target folder."""
    subprocess.run([BIN_FOLDER / "dq", "demo", "--dir", folder / "demo"], check=True, capture_output=True)
    return folder / "demo/target"


def artifact_paths(target: Path) -> list[Path]:
    return [target / "manifest.json", target / "run_results.json"]


def json_load_command(target: Path) -> Command:
    """Return the baseline for commands that read artifacts: a process that only loads the two files."""
    return [sys.executable, "-c", _JSON_LOAD, *artifact_paths(target)]


def link_nodes(manifest: dict[str, Any]) -> None:
    """Fill the manifest's maps of parents and children from what its nodes depend on."""
    manifest["parent_map"] = {source_id: [] for source_id in manifest["sources"]} | {
        node_id: node["depends_on"]["nodes"] for node_id, node in manifest["nodes"].items()
    }
    manifest["child_map"] = {node_id: [] for node_id in manifest["parent_map"]}
    for node_id, parent_ids in manifest["parent_map"].items():
        for parent_id in parent_ids:
            manifest["child_map"][parent_id].append(node_id)


def write_artifacts(demo_target: Path, target: Path, test_count: int) -> None:
    """Write artifacts with the demo's mix of tests and results, of which a quarter are issues."""
    # A child's peak memory starts from its parent's, so the work is done in a process of its own.
    subprocess.run([sys.executable, "-m", __name__, demo_target, target, str(test_count)], check=True)


def _write_artifacts(demo_target: Path, target: Path, test_count: int) -> None:
    manifest, run_results = (json.loads(path.read_text()) for path in artifact_paths(demo_target))
    demo_nodes = manifest["nodes"]
    demo_model = demo_nodes["model.shop.order_totals"]
    demo_tests = [
        (demo_nodes[result["unique_id"]], result)
        for result in run_results["results"]
        if "test_metadata" in demo_nodes[result["unique_id"]]
    ]
    demo_tests.sort(key=lambda node_and_result: node_and_result[0]["name"])

    rng = random.Random(0)
    model_ids = [f"model.shop.model_{index}" for index in range(test_count // TESTS_PER_MODEL)]
    layer_size = len(model_ids) // LAYER_COUNT
    manifest |= {"nodes": {}, "sources": {}, "exposures": {}}
    run_results["results"] = []
    for index, model_id in enumerate(model_ids):
        earlier_layers = model_ids[max(0, index - 2 * layer_size) : index - index % layer_size]
        manifest["nodes"][model_id] = demo_model | {
            "unique_id": model_id,
            "name": f"model_{index}",
            "depends_on": {"nodes": rng.sample(earlier_layers, 3) if earlier_layers else []},
        }
        for test_number in range(TESTS_PER_MODEL):
            node, result = rng.choice(demo_tests)
            name = f"{node['name']}_{index}_{test_number}"
            test_id = f"test.shop.{name}.0123456789"
            manifest["nodes"][test_id] = node | {
                "unique_id": test_id,
                "name": name,
                "attached_node": model_id,
                "depends_on": node["depends_on"] | {"nodes": [model_id]},
            }
            run_results["results"].append(result | {"unique_id": test_id})

    link_nodes(manifest)
    target.mkdir()
    (target / "manifest.json").write_text(json.dumps(manifest))
    (target / "run_results.json").write_text(json.dumps(run_results))


if __name__ == "__main__":
    _write_artifacts(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
