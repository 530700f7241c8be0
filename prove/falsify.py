"""One way to falsify each field that truestatus claims to check."""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from k8slab.api import Json

from . import nodes
from .volumes import DRIVER

Edit = Callable[[Json], object]  # Changes the object in place, or returns something false.

GHOST_UID = "00000000-0000-4000-8000-000000000000"
GHOST_IP = "10.81.0.1"
WRONG = ("wrong",)
SUSPECT = ("suspect",)  # One check may say no more than this.
EITHER = (*SUSPECT, *WRONG)  # It turns wrong after minutes, which the fault may seem to have had.
TAINT = "node.kubernetes.io/"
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
QUOTA_KEYS = {
    "pods": r"(count/)?pods", "compute": r"(requests\.|limits\.)?(cpu|memory|ephemeral-storage)",
    "devices": r".*(hugepages-2Mi|gpu)", "services": r"(count/)?services.*",
    "storage": r".*(persistentvolumeclaims|requests\.storage)",
    "objects": r"count/.*\..*|(count/)?(replicationcontrollers|resourcequotas)"}
PHASES = {  # For each true phase, the false ones.
    "PersistentVolumeClaim": {"Pending": ("Bound", "Lost"), "Bound": ("Pending", "Lost"),
                              "Lost": ("Bound", "Pending")},
    "PersistentVolume": {"Available": ("Bound", "Released"), "Bound": ("Available", "Released"),
                         "Released": ("Bound", "Available")}}
ABSENT_IF_UNREPORTED = ("ready", "terminating", "terminatingReplicas")


@dataclass(frozen=True)
class Falsifier:
    kind: str
    field: str
    edits: tuple[Edit, ...]  # Alternatives. The API server may refuse some.
    finished: bool = False  # It is for a status that no controller keeps up any more.
    verdicts: tuple[str, ...] = WRONG  # Those that count as finding it.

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
        ("Job", "Suspended", (_flip_suspended,)),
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
            Falsifier("Job", "Complete", (_never_completed,), finished=True),
            *_beyond_workloads()]


def _beyond_workloads() -> Iterator[Falsifier]:
    yield Falsifier("ResourceQuota", "hard", (_raise_limit, _drop_limit))
    for name, pattern in QUOTA_KEYS.items():
        yield Falsifier("ResourceQuota", f"used, {name}", (_overcharge(pattern),), verdicts=SUSPECT)
    yield Falsifier("ResourceQuota", "used, too low", (_undercharge,), verdicts=EITHER)
    yield Falsifier("CronJob", "active", (_list_vanished_job,))
    yield Falsifier("CronJob", "lastSuccessfulTime", (_forget_last_success,))
    yield Falsifier("CronJob", "lastScheduleTime", (_forget_last_run,), verdicts=EITHER)
    for kind, phases in PHASES.items():
        for true, false in phases.items():
            yield Falsifier(kind, f"phase, when {true}", tuple(_rephase(true, f) for f in false))
    yield Falsifier("Node", "taints, one too many", (_add_taint("disk-pressure", "NoSchedule"),
                                                     _add_taint("unschedulable", "NoSchedule")))
    yield Falsifier("Node", "taints, one too few", (_drop_taint("NoSchedule"),))
    yield Falsifier("Node", "taints, evicting when Ready", (_add_taint("unreachable", "NoExecute"),
                                                            _add_taint("not-ready", "NoExecute")))
    yield Falsifier("Node", "taints, not evicting", (_drop_taint("NoExecute"),), verdicts=SUSPECT)
    yield Falsifier("Node", "volumesAttached, one too many", (_list_ghost_volume,),
                    verdicts=EITHER)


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


def _flip_suspended(job: Json) -> object:
    """Once a Job's outcome is known, its controller leaves that condition as it is."""
    decided = any(condition["type"] != "Suspended" and condition["status"] == "True"
                  for condition in job["status"].get("conditions", []))
    enough = job["status"].get("succeeded", 0) >= job["spec"].get("completions", math.inf)
    return not (decided or enough) and _flip("Suspended")(job)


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
    return (bool(rolling) and not condition_of(deployment, "ReplicaFailure")
            and _set(status, conditions=[*status["conditions"], failure]))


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


def _raise_limit(quota: Json) -> bool:
    hard = quota["status"]["hard"]
    return any(_set(hard, **{key: "3Ei"}) for key in hard if not hard[key].isdigit())


def _drop_limit(quota: Json) -> object:
    """Only an ample one, which no workload is waiting on."""
    hard = quota["status"]["hard"]
    return any(hard.pop(key) for key in list(hard) if "count/" in key)


def _checked_keys(quota: Json) -> list[str]:
    """A report names the rest as not checked: Secrets, ConfigMaps, and all but pods in a scope."""
    scoped = quota["spec"].keys() & {"scopes", "scopeSelector"}
    groups = ("pods", "compute", "devices") if scoped else QUOTA_KEYS
    return [key for key in quota["status"]["used"]
            if any(re.fullmatch(QUOTA_KEYS[group], key) for group in groups)]


def _overcharge(pattern: str) -> Edit:
    def edit(quota: Json) -> bool:
        used = quota["status"]["used"]
        return any(_set(used, **{key: _one_more(used[key])})
                   for key in _checked_keys(quota) if re.fullmatch(pattern, key))

    return edit


def _one_more(quantity: str) -> str:
    """Adds one to the digits of a canonical quantity, whatever its unit."""
    return re.sub(r"^\d+", lambda digits: str(int(digits[0]) + 1), quantity)


def _undercharge(quota: Json) -> bool:
    used, hard = quota["status"]["used"], quota["status"]["hard"]
    return any(_set(used, **{key: "0"}) for key in _checked_keys(quota)
               if used[key] != "0" and not hard[key].isdigit())


def _list_vanished_job(cron: Json) -> bool:
    job = {"apiVersion": "batch/v1", "kind": "Job", "namespace": cron["metadata"]["namespace"],
           "name": "gone", "uid": GHOST_UID}
    return _set(cron["status"], active=[*cron["status"].get("active", []), job])


def _forget_last_success(cron: Json) -> object:
    kept = cron["spec"]["successfulJobsHistoryLimit"]
    return kept and cron["status"].pop("lastSuccessfulTime", None)


def _forget_last_run(cron: Json) -> bool:
    """Goes back a second from the slot that the controller chose, so only that slot is overdue."""
    spec, status = cron["spec"], cron["status"]
    zoned = "timeZone" in spec or "TZ=" in spec["schedule"]
    due = not (spec["suspend"] or "startingDeadlineSeconds" in spec or "@every" in spec["schedule"])
    cleared = not (spec["successfulJobsHistoryLimit"] or status.get("active"))
    # The controller does not look back when the schedule is edited, so that leaves nothing overdue.
    unedited = cron["metadata"]["generation"] == 1
    if not (zoned and due and cleared and unedited and "lastSuccessfulTime" in status):
        return False
    before = datetime.fromisoformat(status["lastScheduleTime"]) - timedelta(seconds=1)
    return _set(status, lastScheduleTime=before.isoformat())


def _rephase(true: str, false: str) -> Edit:
    def edit(item: Json) -> bool:
        return item["status"]["phase"] == true and _set(item["status"], phase=false)

    return edit


def _is_spare(node: Json) -> bool:
    """A taint on any other node would change what the DaemonSets should say."""
    return node["metadata"]["name"] not in nodes.ALL


def _add_taint(name: str, effect: str) -> Edit:
    def edit(node: Json) -> bool:
        taints = node["spec"].get("taints", [])
        absent = all(taint["key"] != TAINT + name for taint in taints)
        return (_is_spare(node) and absent and condition_of(node, "Ready")["status"] == "True"
                and _set(node["spec"], taints=[*taints, {"key": TAINT + name, "effect": effect}]))

    return edit


def _drop_taint(effect: str) -> Edit:
    def edit(node: Json) -> bool:
        taints = node["spec"].get("taints", [])
        return _is_spare(node) and any(
            _set(node["spec"], taints=[other for other in taints if other != taint])
            for taint in taints if taint["effect"] == effect)

    return edit


def _list_ghost_volume(node: Json) -> bool:
    ghost = {"name": f"kubernetes.io/csi/{DRIVER}^{node['metadata']['name']}", "devicePath": ""}
    return _is_spare(node) and _set(node["status"], volumesAttached=[ghost])
