"""The status that a kubelet would write for a pod in each of the states that a case may ask for."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from enum import Enum

from k8slab.api import Json


class Fate(Enum):
    READY = "ready for two hours"
    NEWLY_READY = "ready for ten minutes, which is less than the longest minReadySeconds"
    UNREADY = "fails its probe"
    GATED = "has not passed its readiness gates"
    RELABELLED = "ready, and has lost a label of its template"
    UNSCHEDULED = "has no node"
    CREATING = "has a node, and no address yet"
    CRASH_LOOP = "restarts again and again"
    SUCCEEDED = "has exited 0"
    FAILED = "has exited 1"
    TERMINATING = "deleted, and still ready"
    TERMINATING_UNREADY = "deleted, and fails its probe"
    FAILED_AND_DELETED = "has exited 1, and is deleted"
    LOST = "was ready when its node went silent"


DELETED = (Fate.TERMINATING, Fate.TERMINATING_UNREADY, Fate.FAILED_AND_DELETED)
EXIT_CODES = {Fate.SUCCEEDED: 0, Fate.FAILED: 1, Fate.FAILED_AND_DELETED: 1}
FAILS_PROBE = (Fate.UNREADY, Fate.TERMINATING_UNREADY)


def timestamp(minutes_ago: float = 0, layout: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    return (datetime.now(timezone.utc) - timedelta(minutes=minutes_ago)).strftime(layout)


def status_for(spec: Json, fate: Fate, address: str) -> Json:
    since = timestamp(10 if fate is Fate.NEWLY_READY else 120)
    main = [_container(container, fate, since) for container in spec["containers"]]
    init = [_init_container(container, fate, since) for container in spec.get("initContainers", [])]
    status = {"phase": "Pending", "startTime": since, "containerStatuses": main,
              "initContainerStatuses": init,
              "conditions": _conditions(spec, fate, main[0]["ready"], since)}
    if fate is not Fate.CREATING:
        status.update(phase="Running", podIP=address, podIPs=[{"ip": address}])
    if fate in EXIT_CODES:
        status["phase"] = "Failed" if EXIT_CODES[fate] else "Succeeded"
    if fate in EXIT_CODES and spec["restartPolicy"] != "Never":
        status["reason"] = "Evicted"  # Nothing else ends a pod that would be restarted.
    return status


def _conditions(spec: Json, fate: Fate, containers_ready: bool, since: str) -> list[Json]:
    def condition(name: str, holds: bool, reason: str = "") -> Json:
        return {"type": name, "status": str(holds), "lastTransitionTime": since,
                "reason": None if holds else reason}

    reason = {0: "PodCompleted", 1: "PodFailed"}.get(EXIT_CODES.get(fate, -1), "ContainersNotReady")
    gates = [condition(gate["conditionType"], fate is not Fate.GATED)
             for gate in spec.get("readinessGates", [])]
    ready = condition("Ready", containers_ready, reason)
    if gates and fate is Fate.GATED:
        ready = condition("Ready", False, "ReadinessGatesNotReady")
    elif fate is Fate.LOST:
        ready = condition("Ready", False)
    initialized = fate is not Fate.CREATING or not spec.get("initContainers")
    return [*gates, condition("Initialized", initialized, "ContainersNotInitialized"), ready,
            condition("ContainersReady", containers_ready, reason), condition("PodScheduled", True)]


def _container(container: Json, fate: Fate, since: str) -> Json:
    status = {"name": container["name"], "image": container["image"], "imageID": "",
              "restartCount": 0, "ready": False, "started": False}
    if fate is Fate.CREATING:
        return {**status, "state": {"waiting": {"reason": "ContainerCreating"}}}
    if fate is Fate.CRASH_LOOP:
        return {**status, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
                "lastState": _exited(1, since), "restartCount": 1}
    if fate in EXIT_CODES:
        return {**status, "state": _exited(EXIT_CODES[fate], since)}
    return {**status, "state": {"running": {"startedAt": since}}, "started": True,
            "ready": fate not in FAILS_PROBE}


def _init_container(container: Json, fate: Fate, since: str) -> Json:
    if fate is Fate.CREATING:
        return _container(container, fate, since)
    if "restartPolicy" in container:
        return _container(container, Fate.SUCCEEDED if fate in EXIT_CODES else Fate.READY, since)
    return {**_container(container, Fate.SUCCEEDED, since), "ready": True}


def _exited(code: int, since: str) -> Json:
    return {"terminated": {"exitCode": code, "reason": "Error" if code else "Completed",
                           "startedAt": since, "finishedAt": since}}
