"""False statuses that stock Kubernetes leaves even after a nudge. The rule pages tell of each.

Each is recognised from the objects themselves, so that a rule cannot excuse its own mistake.
"""

from __future__ import annotations

from k8slab.api import Json

from .checker import Finding
from .dumps import Dump, case_of, key_of

LAST_AFFECTED_MINOR = 31  # Both were seen on 1.29, and neither on 1.32.


def is_stock_fault(finding: Finding, dump: Dump) -> bool:
    nearby = dump.only([finding.namespace]).items
    item = next((i for i in nearby if key_of(i["kind"], i["metadata"]) == finding.key), None)
    if item is None or _minor(nearby) > LAST_AFFECTED_MINOR:
        return False
    if item["kind"] == "StatefulSet":
        return any(_lingers_after_ending(pod, item) for pod in nearby if pod["kind"] == "Pod")
    return finding.rule == "job-finished-but-ready" and _is_finished_but_ready(item)


def _minor(items: list[Json]) -> int:
    node = next(item for item in items if item["kind"] == "Node" and not case_of(item))
    return int(node["status"]["nodeInfo"]["kubeletVersion"].split(".")[1])


def _lingers_after_ending(pod: Json, owner: Json) -> bool:
    """The controller tries to replace such a pod while its name is taken, and miscounts."""
    metadata = pod["metadata"]
    owners = [reference["uid"] for reference in metadata.get("ownerReferences", [])]
    return (owner["metadata"]["uid"] in owners and "deletionTimestamp" in metadata
            and pod["status"]["phase"] in ("Failed", "Succeeded"))


def _is_finished_but_ready(job: Json) -> bool:
    """The controller counts the ready pods before it deletes them, and never looks again."""
    status = job["status"]
    finished = any(condition["type"] in ("Complete", "Failed") and condition["status"] == "True"
                   for condition in status.get("conditions", []))
    return finished and int(status.get("ready", 0)) > int(status.get("active", 0))
