"""False statuses that stock Kubernetes leaves even after a nudge. Each has a rule page.

Each is confirmed here from the objects themselves, so a rule cannot excuse its own mistake.
"""

from __future__ import annotations

from k8slab.api import Json

from .checker import Finding
from .dumps import Dump, key_of


def is_stock_fault(finding: Finding, dump: Dump) -> bool:
    nearby = dump.only([finding.namespace]).items
    item = next((i for i in nearby if key_of(i["kind"], i["metadata"]) == finding.key), None)
    confirm = CONFIRMATIONS.get(finding.rule)
    return item is not None and confirm is not None and confirm(item)


def _finished_but_ready(job: Json) -> bool:
    status = job["status"]
    finished = any(condition["type"] in ("Complete", "Failed") and condition["status"] == "True"
                   for condition in status.get("conditions", []))
    return finished and status.get("ready", 0) > status.get("active", 0)


CONFIRMATIONS = {"job-finished-but-ready": _finished_but_ready}
