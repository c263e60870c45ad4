"""What `dq run` and `dbt test` must agree on."""

import json
import re


def verdicts(results):
    """By test: its status, failures and measurement, and its message unless that is a database's."""
    found = {}
    for name, each in results.items():
        comment = re.search(r"/\* dq:(.*?) \*/", each["compiled_code"] or "")
        measurement = comment and json.loads(comment[1])
        # Time passes between the two runs.
        if measurement and measurement["check"] == "freshness":
            measurement["metric"] = measurement.get("metric") is not None
        message = None if each["status"] == "error" else each["message"]
        found[name] = (each["status"], each["failures"], message, measurement)
    return found
