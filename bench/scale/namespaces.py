"""Namespaces, and the quota that each has."""

from __future__ import annotations

from .objects import resource
from .plan import BORN, Object, Workload, new_uid


def namespace(name: str) -> Object:
    body = {"spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}}
    return resource("Namespace", name, "", new_uid(), BORN, body,
                    labels={"kubernetes.io/metadata.name": name})


def quota(name: str, workloads: list[Workload]) -> Object:
    """It is half spent. What the containers ask for is in objects.template."""
    running = [w for w in workloads if w.kind != "CronJob"]
    pods = sum(len(w.pods) for w in running)
    sidecars = sum(len(w.pods) * (w.containers - 1) for w in running)
    claims = sum(len(w.pods) for w in running if w.kind == "StatefulSet")

    def amounts(times: int) -> Object:
        return {
            "persistentvolumeclaims": f"{times * claims}",
            "pods": f"{times * pods}",
            "requests.cpu": f"{times * (250 * pods + 50 * sidecars)}m",
            "requests.memory": f"{times * (512 * pods + 64 * sidecars)}Mi",
            "requests.storage": f"{times * 20 * claims}Gi",
            "services": f"{times * sum(w.served for w in workloads)}",
        }

    body = {"spec": {"hard": amounts(2)}, "status": {"hard": amounts(2), "used": amounts(1)}}
    return resource("ResourceQuota", "compute", name, new_uid(), BORN, body)
