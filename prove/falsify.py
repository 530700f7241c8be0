"""One way to falsify each field that truestatus claims to check."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from k8slab.api import Json

from . import nodes

Edit = Callable[[Json], object]  # Changes the object in place, or returns something false.

GHOST_UID = "00000000-0000-4000-8000-000000000000"
GHOST_IP = "10.81.0.1"
REPLICA_SET = ("replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas")
COUNTERS = {
    "ReplicaSet": (*REPLICA_SET, "terminatingReplicas"),
    "ReplicationController": REPLICA_SET,
    "Deployment": ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas",
                   "unavailableReplicas", "terminatingReplicas"),
    "DaemonSet": ("desiredNumberScheduled", "currentNumberScheduled", "numberMisscheduled",
                  "numberReady", "numberAvailable", "numberUnavailable", "updatedNumberScheduled"),
    "StatefulSet": ("replicas", "readyReplicas", "availableReplicas", "currentReplicas",
                    "updatedReplicas"),
    "Job": ("active", "ready", "terminating"),
    "PodDisruptionBudget": ("expectedPods", "desiredHealthy", "currentHealthy",
                            "disruptionsAllowed"),
    "HorizontalPodAutoscaler": ("currentReplicas",),
}
ABSENT_IF_UNREPORTED = ("ready", "terminating", "terminatingReplicas")


@dataclass(frozen=True)
class Falsifier:
    kind: str
    field: str
    edits: tuple[Edit, ...]  # Alternatives. The API server may refuse some.
    finished: bool = False  # It is for a status that no controller keeps up any more.

    @property
    def name(self) -> str:
        return f"{self.kind} {self.field}"

    def versions_of(self, item: Json, turn: int) -> Iterator[Json]:
        """False copies of the object. `turn` picks the alternative that comes first."""
        if _is_maintained(item) == self.finished:
            return
        for step in range(len(self.edits)):
            changed = copy.deepcopy(item)
            if self.edits[(turn + step) % len(self.edits)](changed) and changed != item:
                yield changed


def falsifiers() -> list[Falsifier]:
    table: list[tuple[str, str, tuple[Edit, ...]]] = [
        ("Pod", "Ready, left False", (_stuck_not_ready,)),
        ("Pod", "Ready, on a lost node", (_ready_on_lost_node,)),
        ("Pod", "Ready, with a failing probe", (_flip_pod("Ready", "ContainersNotReady"),)),
        ("Pod", "Ready, with a closed gate", (_flip_pod("Ready", "ReadinessGatesNotReady"),)),
        ("Pod", "Ready, once failed", (_flip_pod("Ready", "PodFailed"),)),
        ("Pod", "ContainersReady", (_flip_pod("ContainersReady", None),
                                    _flip_pod("ContainersReady", "ContainersNotReady"))),
        ("Pod", "Initialized", (_flip_pod("Initialized", None),)),
        ("Pod", "phase", (_pending_while_running,)),
        ("Deployment", "Available", (_flip("Available"),)),
        ("Deployment", "Progressing", (_still_progressing,)),
        ("Deployment", "ReplicaFailure", (_invented_failure,)),
        ("StatefulSet", "currentRevision", (_unknown_current_revision,)),
        ("Job", "Suspended", (_flip("Suspended"),)),
        ("StatefulSet", "updateRevision", (_old_update_revision,)),
        ("Job", "succeeded", (_forgotten_success,)),
        ("Job", "uncountedTerminatedPods", (_uncounted_pod,)),
        ("PodDisruptionBudget", "DisruptionAllowed", (_flip("DisruptionAllowed"),)),
        ("Endpoints", "addresses", (_in_subset(_drop_address), _in_subset(_add_address))),
        ("Endpoints", "notReadyAddresses", (_in_subset(_swap_readiness),)),
        ("Endpoints", "ports", (_in_subset(_shift_port),))]
    for mirrored in (False, True):
        label = ", mirrored" * mirrored
        edits: dict[str, tuple[Edit, ...]] = {
            "endpoints": (_drop_endpoint, _move_endpoint), "ports": (_shift_port,),
            **{name: (_flip_endpoint(name),) for name in ("ready", "serving", "terminating")
               if name == "ready" or not mirrored}}
        table += [("EndpointSlice", field + label, tuple(_in_slice(e, mirrored) for e in ways))
                  for field, ways in edits.items()]
    for kind, fields in COUNTERS.items():
        table += [(kind, field, (_add(field, 1), _add(field, -1))) for field in fields]
        if kind not in ("Job", "HorizontalPodAutoscaler"):
            table.append((kind, "observedGeneration", (_add("observedGeneration", -1),)))
    return [*(Falsifier(*row) for row in table),
            Falsifier("Job", "ready, once finished", (_add("ready", 1),), finished=True),
            Falsifier("Job", "Complete", (_never_completed,), finished=True)]


def condition_of(item: Json, name: str) -> Json:
    conditions = item.get("status", {}).get("conditions", [])
    return next((condition for condition in conditions if condition["type"] == name), {})


def _is_maintained(item: Json) -> bool:
    """Whether a controller is still meant to keep this status up."""
    ended = any(condition_of(item, name).get("status") == "True" for name in ("Complete", "Failed"))
    return not ended and condition_of(item, "DisruptionAllowed").get("reason") != "SyncFailed"


def _set(target: Json, **values: object) -> bool:
    target.update(values)
    return True


def _add(field: str, amount: int) -> Edit:
    def edit(item: Json) -> bool:
        status = item["status"]
        value = status.get(field, 0) + amount
        reported = field in status or field not in ABSENT_IF_UNREPORTED
        return reported and value >= 0 and _set(status, **{field: value})

    return edit


def _flip(name: str) -> Edit:
    def edit(item: Json) -> bool:
        condition = condition_of(item, name)
        return bool(condition) and _set(condition, status=str(condition["status"] != "True"))

    return edit


def _is_on_live_node(pod: Json) -> bool:
    deleted = "deletionTimestamp" in pod["metadata"]
    return pod["spec"].get("nodeName") in nodes.HEALTHY and not deleted


def _flip_pod(name: str, reason: str | None) -> Edit:
    def edit(pod: Json) -> object:
        started = pod["status"]["phase"] == ("Failed" if reason == "PodFailed" else "Running")
        return (_is_on_live_node(pod) and started
                and condition_of(pod, name).get("reason") == reason and _flip(name)(pod))

    return edit


def _stuck_not_ready(pod: Json) -> object:
    return condition_of(pod, "Ready").get("status") == "True" and _flip_pod("Ready", None)(pod)


def _ready_on_lost_node(pod: Json) -> object:
    lost = pod["spec"].get("nodeName") == nodes.LOST and "deletionTimestamp" not in pod["metadata"]
    return lost and _flip("Ready")(pod)


def _pending_while_running(pod: Json) -> bool:
    running = _is_on_live_node(pod) and pod["status"]["phase"] == "Running"
    return running and _set(pod["status"], phase="Pending")


def _still_progressing(deployment: Json) -> bool:
    status, wanted = deployment["status"], deployment["spec"]["replicas"]
    complete = all(status.get(field, 0) == wanted
                   for field in ("replicas", "updatedReplicas", "availableReplicas"))
    progressing = condition_of(deployment, "Progressing")
    return (complete and progressing.get("reason") == "NewReplicaSetAvailable"
            and _set(progressing, reason="ReplicaSetUpdated"))


def _invented_failure(deployment: Json) -> bool:
    status = deployment["status"]
    failure = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate"}
    rolling = status.get("updatedReplicas") and not deployment["spec"].get("paused")
    return bool(rolling) and _set(status, conditions=[*status["conditions"], failure])


def _unknown_current_revision(item: Json) -> bool:
    status = item["status"]
    rolled_out = all(status.get(field) == item["spec"]["replicas"]
                     for field in ("replicas", "currentReplicas", "readyReplicas"))
    return (rolled_out and status["currentRevision"] == status["updateRevision"]
            and item["spec"]["updateStrategy"]["type"] == "RollingUpdate"
            and _set(status, currentRevision="gone"))


def _old_update_revision(item: Json) -> bool:
    return _set(item["status"], updateRevision=item["status"]["currentRevision"])


def _forgotten_success(job: Json) -> object:
    tracked = "uncountedTerminatedPods" in job["status"]
    return tracked and job["spec"].get("completionMode") != "Indexed" and _add("succeeded", -1)(job)


def _never_completed(job: Json) -> bool:
    status = job["status"]
    rest = [condition for condition in status["conditions"] if condition["type"] != "Complete"]
    return "completionTime" in status and _set(status, conditions=rest, completionTime=None)


def _uncounted_pod(job: Json) -> bool:
    return "uncountedTerminatedPods" in job["status"] and _set(
        job["status"], uncountedTerminatedPods={"failed": [GHOST_UID]})


def _in_subset(edit: Edit) -> Edit:
    def on_first(item: Json) -> object:
        subset = (item.get("subsets") or [{}])[0]
        return subset.get("addresses") and edit(subset)

    return on_first


def _drop_address(subset: Json) -> bool:
    return len(subset["addresses"]) > 1 and _set(subset, addresses=subset["addresses"][1:])


def _add_address(subset: Json) -> bool:
    pod = {**subset["addresses"][0]["targetRef"], "name": "gone", "uid": GHOST_UID}
    return _set(subset, addresses=[*subset["addresses"], {"ip": GHOST_IP, "targetRef": pod}])


def _swap_readiness(subset: Json) -> bool:
    return _set(subset, addresses=subset.get("notReadyAddresses"),
                notReadyAddresses=subset["addresses"])


def _shift_port(group: Json) -> bool:
    ports = group.get("ports")
    return ports is not None and len(ports) > 0 and _set(ports[0], port=ports[0]["port"] + 1)


def _in_slice(edit: Edit, mirrored: bool) -> Edit:
    def if_filled(item: Json) -> object:
        manager = item["metadata"]["labels"]["endpointslice.kubernetes.io/managed-by"]
        return ("mirroring" in manager) == mirrored and item.get("endpoints") and edit(item)

    return if_filled


def _drop_endpoint(item: Json) -> bool:
    return _set(item, endpoints=item["endpoints"][1:])


def _move_endpoint(item: Json) -> bool:
    return _set(item["endpoints"][0], addresses=[GHOST_IP])


def _flip_endpoint(name: str) -> Edit:
    def edit(item: Json) -> bool:
        conditions = item["endpoints"][0]["conditions"]
        return name in conditions and _set(conditions, **{name: not conditions[name]})

    return edit
