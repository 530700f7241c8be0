"""Nodes with random labels and taints and no kubelet, and the placements that choose among them."""

from __future__ import annotations

import threading
from random import Random

from k8slab.api import Api, Json

from .pods import timestamp

HEALTHY = ("node-a", "node-b", "node-c", "node-d")  # These never evict.
FENCED = "node-fenced"  # It has a NoExecute taint.
LOST = "node-lost"  # It is not Ready.
ALL = (*HEALTHY, FENCED, LOST)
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
    where: tuple[Json, ...] = ({}, {}, {"nodeSelector": {"disk": "ssd"}}, {"affinity": affinity},
                               {"affinity": affinity})
    return {**random.choice(where), "tolerations": random.sample(tolerations, random.randint(0, 2))}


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
            self._api.create({**_node(name), "status": {"nodeInfo": info}})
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
