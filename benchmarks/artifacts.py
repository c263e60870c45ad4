"""Artifacts of a large project, made by copying the nodes that real dbt wrote for the demo."""

import json
import random
import sys
from pathlib import Path

TESTS_A_MODEL = 10


def write_artifacts(demo_target: Path, folder: Path, tests: int) -> None:
    """The demo's mix of tests and results, a quarter of them issues, on a graph of 20 layers."""
    manifest = json.loads((demo_target / "manifest.json").read_text())
    run_results = json.loads((demo_target / "run_results.json").read_text())
    nodes = manifest["nodes"]
    model = nodes["model.shop.order_totals"]
    samples = [(nodes[each["unique_id"]], each) for each in run_results["results"]]
    samples = sorted(
        (each for each in samples if "test_metadata" in each[0]), key=lambda each: each[0]["name"]
    )

    chance = random.Random(0)
    ids = [f"model.shop.model_{index}" for index in range(tests // TESTS_A_MODEL)]
    layer = len(ids) // 20
    manifest |= {"nodes": {}, "sources": {}, "exposures": {}}
    run_results["results"] = []
    for index, key in enumerate(ids):
        parents = (
            chance.sample(ids[max(0, index - 2 * layer) : index - index % layer], 3) if index >= layer else []
        )
        manifest["nodes"][key] = model | {
            "unique_id": key,
            "name": f"model_{index}",
            "depends_on": {"nodes": parents},
        }
        for number in range(TESTS_A_MODEL):
            node, result = chance.choice(samples)
            name = f"{node['name']}_{index}_{number}"
            own = {"unique_id": f"test.shop.{name}.0123456789"}
            depends_on = node["depends_on"] | {"nodes": [key]}
            manifest["nodes"][own["unique_id"]] = (
                node | own | {"name": name, "attached_node": key, "depends_on": depends_on}
            )
            run_results["results"].append(result | own)

    manifest["parent_map"] = {key: node["depends_on"]["nodes"] for key, node in manifest["nodes"].items()}
    manifest["child_map"] = {key: [] for key in manifest["nodes"]}
    for key, parents in manifest["parent_map"].items():
        for parent in parents:
            manifest["child_map"][parent].append(key)
    folder.mkdir()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "run_results.json").write_text(json.dumps(run_results))


if __name__ == "__main__":
    write_artifacts(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
