"""Nodes with random labels and taints and no kubelet, and the placements that choose among them."""

from __future__ import annotations

import threading
from random import Random

from k8slab.api import Api, Json

from .pods import timestamp
from .stories import CASE, Step, Story

HEALTHY = ("node-a", "node-b", "node-c", "node-d")  # These never evict.
FENCED = "node-fenced"  # It has a NoExecute taint.
LOST = "node-lost"  # It is not Ready.
ALL = (*HEALTHY, FENCED, LOST)
POOL = {"pool": "shared"}  # These nodes have it, and a spare one does not.
ATTACHED_CENTRALLY = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
TROUBLES = ("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable")
MICROSECONDS = "%Y-%m-%dT%H:%M:%S.%fZ"


def draw_placement(random: Random) -> Json:
    """The fields of a pod template that decide where a DaemonSet runs."""
    requirements: list[Json] = [
        {"key": "disk", "operator": "In", "values": ["ssd"]},
        {"key": "disk", "operator": "NotIn", "values": ["ssd"]},
        {"key": "gpu", "operator": "Exists"}, {"key": "gpu", "operator": "DoesNotExist"},
        {"key": "rack", "operator": "Gt", "values": ["2"]},
        {"key": "rack", "operator": "Lt", "values": ["10"]}]
    by_name = {"key": "metadata.name", "operator": random.choice(("In", "NotIn")),
               "values": [random.choice(ALL)]}
    terms: list[Json] = [{"matchExpressions": random.sample(requirements, random.randint(1, 2))},
                         {"matchExpressions": [random.choice(requirements)]},
                         {"matchFields": [by_name]}, {}]
    required = {"nodeSelectorTerms": random.sample(terms, random.randint(1, 2))}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
    tolerations = [{"operator": "Exists"}, {"key": "team", "operator": "Exists"},
                   {"key": "team", "value": "red"}, {"operator": "Exists", "effect": "NoSchedule"},
                   {"key": "fenced", "operator": "Exists", "effect": "NoExecute"}]
    where: tuple[Json, ...] = ({}, {}, {"nodeSelector": {**POOL, "disk": "ssd"}},
                               {"affinity": affinity}, {"affinity": affinity})
    return {"nodeSelector": POOL, **random.choice(where),
            "tolerations": random.sample(tolerations, random.randint(0, 2))}


def draw_spare_node(random: Random) -> Story:
    """A node that runs nothing, and whose conditions and cordon change."""
    # Within one zone, only a node in ten seconds is given its NoExecute taint.
    labels = {"topology.kubernetes.io/zone": CASE}
    node = {"kind": "Node", "metadata": {"name": f"{CASE}.spare", "labels": labels,
                                         "annotations": ATTACHED_CENTRALLY}}

    def change() -> tuple[Step, ...]:
        states = {name: random.choice(("True", "False", "False", "Unknown")) for name in TROUBLES}
        states["Ready"] = random.choice(("True", "True", "False", "Unknown"))
        conditions = [{"type": name, "status": state, "lastHeartbeatTime": timestamp(),
                       "lastTransitionTime": timestamp(180)} for name, state in states.items()]
        return (Step("report", node, {"status": {"conditions": conditions}}),
                Step("patch", node, {"spec": {"unschedulable": random.random() < 0.3}}))

    return Story((Step("create", node), *change()), change())


class Nodes:
    """Registers the nodes, and renews their Leases until the `with` block ends."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._beating = [*HEALTHY, FENCED]
        self._beat = threading.Lock()
        self._done = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating)

    def __enter__(self) -> Nodes:
        info = {"kubeletVersion": self._api.request("GET", "/version")["gitVersion"]}
        for name in ALL:
            metadata = {"name": name, "labels": POOL, "annotations": ATTACHED_CENTRALLY}
            self._api.create({"kind": "Node", "metadata": metadata, "status": {"nodeInfo": info}})
            self._report(name, "Unknown" if name == LOST else "True", 180 if name == LOST else 0)
        fence = {"key": "fenced", "effect": "NoExecute"}
        self._api.patch(_node(FENCED), {"spec": {"taints": [fence]}})
        self._heart.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._heart.join()

    def shuffle(self, random: Random) -> None:
        """Draws new labels and taints for the healthy nodes."""
        for name in HEALTHY:
            labels = {"disk": random.choice(("ssd", "ssd", "hdd", None)),
                      "gpu": random.choice(("yes", None)),
                      "rack": random.choice(("1", "3", "12", "top"))}
            taint = {"key": "team", "value": random.choice(("red", "blue")),
                     "effect": random.choice(("NoSchedule", "NoSchedule", "PreferNoSchedule"))}
            spec = {"taints": [taint] * (random.random() < 0.4),
                    "unschedulable": random.random() < 0.2}
            self._api.patch(_node(name), {"metadata": {"labels": labels}, "spec": spec})

    def mount_some(self, random: Random) -> None:
        """Reports half of the attached volumes in use. Those stay attached when their pods go."""
        for name in HEALTHY:
            attached = self._api.get("Node", name)["status"].get("volumesAttached", [])
            used = [volume["name"] for volume in attached if random.random() < 0.5]
            self._api.patch(_node(name), {"status": {"volumesInUse": used}}, "status")

    def silence(self, name: str) -> None:
        """Leaves a node Ready, with its last heartbeat an hour ago."""
        with self._beat:
            self._beating.remove(name)
            self._report(name, "True", 60)
            # The API server's stamp would show that it was renewed just now, by a slow clock.
            self._api.patch(_lease(name), {"metadata": {"managedFields": [{}]}})

    def _report(self, name: str, ready: str, minutes_ago: int) -> None:
        condition = {"type": "Ready", "status": ready, "lastTransitionTime": timestamp(180),
                     "lastHeartbeatTime": timestamp(minutes_ago)}
        self._api.patch(_node(name), {"status": {"conditions": [condition]}}, "status")
        self._renew(name, minutes_ago)

    def _renew(self, name: str, minutes_ago: int = 0) -> None:
        self._api.apply({**_lease(name),
                         "spec": {"holderIdentity": name, "leaseDurationSeconds": 40,
                                  "renewTime": timestamp(minutes_ago, MICROSECONDS)}})

    def _keep_beating(self) -> None:
        while not self._done.wait(8):
            with self._beat:
                for name in self._beating:
                    self._renew(name)


def _node(name: str) -> Json:
    return {"kind": "Node", "metadata": {"name": name}}


def _lease(name: str) -> Json:
    return {"kind": "Lease", "metadata": {"name": name, "namespace": "kube-node-lease"}}
