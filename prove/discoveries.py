"""False statuses that stock Kubernetes leaves even after a nudge. The rule pages tell of each.

Each is recognised from the objects themselves, so that a rule cannot excuse its own mistake.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from k8slab.api import Json

from .checker import Finding
from .dumps import Dump, case_of, key_of


@dataclass(frozen=True)
class StockFault:
    last_minor: float  # The last that may have it.
    rules: tuple[str, ...]
    shows_in: Callable[[Json, list[Json]], bool]  # The object, and those of its case.


def is_stock_fault(finding: Finding, dump: Dump) -> bool:
    nearby = dump.only([dump.cases_by_key().get(finding.key, "")]).items
    item = next((i for i in nearby if key_of(i["kind"], i["metadata"]) == finding.key), None)
    return item is not None and any(
        finding.rule in fault.rules and _minor(nearby) <= fault.last_minor
        and fault.shows_in(item, nearby) for fault in FAULTS)


def _minor(items: list[Json]) -> int:
    node = next(item for item in items if item["kind"] == "Node" and not case_of(item))
    return int(node["status"]["nodeInfo"]["kubeletVersion"].split(".")[1])


def _pods_of(owner: Json, nearby: list[Json]) -> list[Json]:
    return [item for item in nearby if item["kind"] == "Pod" and any(
        reference["uid"] == owner["metadata"]["uid"]
        for reference in item["metadata"].get("ownerReferences", []))]


def _has_lingering_member(owner: Json, nearby: list[Json]) -> bool:
    """The controller tries to replace such a pod while its name is taken, and miscounts."""
    return owner["kind"] == "StatefulSet" and any(
        "deletionTimestamp" in pod["metadata"] and pod["status"]["phase"] in ("Failed", "Succeeded")
        for pod in _pods_of(owner, nearby))


def _is_finished_but_ready(job: Json, _: list[Json]) -> bool:
    """The controller counts the ready pods before it deletes them, and never looks again."""
    status = job["status"]
    finished = any(condition["type"] in ("Complete", "Failed") and condition["status"] == "True"
                   for condition in status.get("conditions", []))
    return finished and int(status.get("ready", 0)) > int(status.get("active", 0))


def _has_succeeded_pod(owner: Json, nearby: list[Json]) -> bool:
    """The controller replaces only a pod that has failed."""
    return any(pod["status"]["phase"] == "Succeeded" and "deletionTimestamp" not in pod["metadata"]
               for pod in _pods_of(owner, nearby))


def _is_refused_by_quota(owner: Json, nearby: list[Json]) -> bool:
    """The controller gives up before it writes the status."""
    return owner["kind"] in ("DaemonSet", "StatefulSet") and any(
        item["involvedObject"].get("uid") == owner["metadata"]["uid"]
        for item in nearby if item["kind"] == "Event" and " quota: " in item["message"])


def _has_priority_class_scope(quota: Json, _: list[Json]) -> bool:
    """The controller's recount drops an error about that scope, and gives zero."""
    return "PriorityClass" in quota["spec"].get("scopes", [])


def _awaits_sweep(attachment: Json, nearby: list[Json]) -> bool:
    """Only a bound claim leads from a deleted pod to its volume. A sweep each minute mends it."""
    spec = attachment["spec"]
    volume = next((item for item in nearby if item["kind"] == "PersistentVolume"
                   and item["metadata"]["name"] == spec["source"]["persistentVolumeName"]), None)
    if volume is None or volume["status"]["phase"] == "Bound":
        return False
    claims = [source.get("persistentVolumeClaim", {}).get("claimName") for pod in nearby
              if pod["kind"] == "Pod" and pod["spec"].get("nodeName") == spec["nodeName"]
              for source in pod["spec"].get("volumes", [])]
    return volume["spec"]["claimRef"]["name"] not in claims


FAULTS = (
    StockFault(math.inf, ("volumeattachment-stale",), _awaits_sweep),
    StockFault(31, ("statefulset-status-wrong", "spec-not-observed"), _has_lingering_member),
    StockFault(31, ("job-finished-but-ready",), _is_finished_but_ready),
    StockFault(28, ("ended-pod-not-replaced",), _has_succeeded_pod),
    StockFault(27, ("resourcequota-status-wrong",), _has_priority_class_scope),
    StockFault(26, ("daemonset-status-wrong", "statefulset-status-wrong", "spec-not-observed"),
               _is_refused_by_quota),
)
