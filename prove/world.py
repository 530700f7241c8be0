"""Plays cases on a bare control plane, as its scheduler, kubelets and CSI attacher."""

from __future__ import annotations

import contextlib
import ipaddress
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from k8slab import cluster, sandbox
from k8slab.api import API_VERSIONS, Api, ApiError, Json, path_to
from k8slab.namespace import Namespace

from . import nodes, quotas, volumes
from .cases import Case, Workload
from .dumps import Dump, namespace_of
from .pods import DELETED, Fate, status_for
from .stories import Step

T = TypeVar("T")

NUDGED = ("ReplicaSet", "ReplicationController", "DaemonSet", "StatefulSet", "Job", "CronJob",
          "PodDisruptionBudget", "Service", "PersistentVolumeClaim")
IDLE_WRITES = 12  # In a second: Leases, and the odd retry.
STILL_SECONDS = 3
RECOUNT_SECONDS = 2  # No nudge wakes the quota controller, so it recounts within the stillness.


@dataclass(frozen=True)
class Outcome:
    unnudged: Dump
    settled: Dump  # Both leave out the namespaces that were still changing.
    restless: int


@contextlib.contextmanager
def open_world(version: str, seed: int) -> Iterator[World]:
    # Later releases write status.terminatingReplicas by default.
    has_gate = version.startswith(("1.33.", "1.34."))
    gates = "DeploymentReplicaSetTerminatingReplicas=true" if has_gate else ""
    shape = cluster.Shape(version, nodes=0, node_grace=3600, gates=gates, recount=RECOUNT_SECONDS)
    with cluster.running(shape):
        sandbox.kill("scheduler")
        api = Api()
        for item in (*quotas.CLUSTER_OBJECTS, *volumes.CLUSTER_OBJECTS):
            api.create(item)
        with nodes.Nodes(api) as registered, ThreadPoolExecutor(8) as pool:
            yield World(api, registered, pool, seed)


class World:
    def __init__(self, api: Api, registered: nodes.Nodes, pool: ThreadPoolExecutor,
                 seed: int) -> None:
        self.api, self.nodes, self._pool, self._seed = api, registered, pool, seed
        self._fates: dict[tuple[str, str], Iterator[Fate]] = {}
        self._met: set[str] = set()
        self._serial = itertools.count()

    def play(self, cases: dict[str, Case], then_stop: bool = False) -> Outcome:
        """Each case gets the namespace that it is named by. `then_stop` stops the controllers."""
        random = Random(self._seed)
        self.nodes.shuffle(random)
        self.each(lambda name: self._create(name, cases[name]), cases)
        self._settle()
        self.nodes.mount_some(random)
        self.nodes.shuffle(random)
        self.each(lambda name: self._change(name, cases[name]), cases)
        self._settle()
        sandbox.wait_for("pass of the autoscaler", lambda: all(
            item["status"].get("conditions") for item in self.api.items("HorizontalPodAutoscaler")))
        unnudged = Dump.take(self.api).only(cases)
        self.each(lambda item: nudge(self.api, item),
                  [item for item in unnudged.items if item["kind"] in NUDGED])
        self._settle()
        settled = Dump.take(self.api)
        time.sleep(STILL_SECONDS)
        if then_stop:
            sandbox.send("controller-manager", "STOP")
        still = cases.keys() - Dump.take(self.api).changed_since(settled)
        return Outcome(unnudged.only(still), settled.only(still), len(cases) - len(still))

    def each(self, action: Callable[[T], object], items: Iterable[T]) -> None:
        list(self._pool.map(action, items))

    def _create(self, name: str, case: Case) -> None:
        Namespace.create(name, self.api)
        self._play(name, [step for story in case.stories for step in story.first])
        for workload in case.workloads:
            self._fates[name, workload.manifest["metadata"]["name"]] = iter(workload.fates)
            created = self.api.create(_placed(workload.manifest, name))
            if workload.status:
                self.api.patch(created, {"status": workload.status}, "status")
        for item in case.others:
            self.api.create(_placed(item, name))

    def _change(self, name: str, case: Case) -> None:
        for workload in case.workloads:
            if workload.change:
                self.api.patch(_placed(workload.manifest, name), {"spec": workload.change})
            if workload.autoscaled:
                self.api.create(_placed(_autoscaler(workload), name))
        self._play(name, [step for story in case.stories for step in story.later])

    def _play(self, name: str, steps: list[Step]) -> None:
        for step in steps:
            with _unless_gone():
                step.play(self.api, name)

    def _settle(self) -> None:
        """Gives each new pod its fate, until the controllers have all but stopped writing."""
        def is_quiet() -> bool:
            before = self._revision()
            pending = self.api.request("GET", "/api/v1/pods?fieldSelector=status.phase=Pending")
            new: list[Json] = [
                {"kind": "Pod", **pod} for pod in pending["items"]
                if pod["metadata"]["uid"] not in self._met]
            self._met.update(pod["metadata"]["uid"] for pod in new)
            self.each(lambda pair: self._run_pod(*pair), [(pod, self._fate(pod)) for pod in new])
            busy = self._attach() or new
            time.sleep(0.3 if busy else 1.2)  # Longer than the Job controller batches its writes.
            return not busy and self._revision() - before <= IDLE_WRITES

        sandbox.wait_for("quiet", is_quiet, 600)
        if not sandbox.is_alive("controller-manager"):
            raise sandbox.LabError(f"the controller manager exited; see {sandbox.DIR}/logs")

    def _attach(self) -> bool:
        """Answers each new attachment. Returns whether there was any."""
        def answer(attachment: Json) -> None:
            with _unless_gone():
                status = volumes.attacher_status(attachment)
                self.api.patch(attachment, {"status": status}, "status")

        new = [item for item in self.api.items("VolumeAttachment")
               if item["status"] == {"attached": False}]
        self.each(answer, new)
        return bool(new)

    def _revision(self) -> int:
        """Events have no watch cache, so their list bears the latest revision of etcd."""
        listed = self.api.request("GET", "/api/v1/namespaces/kube-public/events?limit=1")
        return int(listed["metadata"]["resourceVersion"])

    def _fate(self, pod: Json) -> Fate:
        app = pod["metadata"]["labels"]["app"]
        fate = next(self._fates[namespace_of(pod), app], Fate.READY)
        if fate is Fate.CRASH_LOOP and pod["spec"]["restartPolicy"] == "Never":
            return Fate.FAILED
        if (pinned := _pinned_node(pod)) and (pinned == nodes.LOST) != (fate is Fate.LOST):
            return Fate.LOST if pinned == nodes.LOST else Fate.UNREADY
        return fate

    def _run_pod(self, pod: Json, fate: Fate) -> None:
        if fate is Fate.UNSCHEDULED:
            return
        serial, name = next(self._serial), pod["metadata"]["name"]
        node = nodes.LOST if fate is Fate.LOST else nodes.HEALTHY[serial % len(nodes.HEALTHY)]
        address = str(ipaddress.ip_address("10.80.0.1") + serial)
        same_pod = {"uid": pod["metadata"]["uid"]}  # A StatefulSet reuses names.
        with _unless_gone():
            self.api.request("POST", f"{path_to(pod)}/binding", {
                "metadata": {"name": name, **same_pod},
                "target": {"kind": "Node", "name": _pinned_node(pod) or node}})
            if fate is Fate.FAILED_AND_DELETED:
                held = [*pod["metadata"].get("finalizers", []), "example.com/hold"]
                self.api.patch(pod, {"metadata": {**same_pod, "finalizers": held}})
            status = status_for(pod["spec"], fate, address)
            self.api.patch(pod, {"metadata": same_pod, "status": status}, "status")
            if fate is Fate.RELABELLED:
                self.api.patch(pod, {"metadata": {"labels": {"tier": None}}})
            if fate in DELETED:
                self.api.delete("Pod", name, namespace_of(pod), gracePeriodSeconds=3600,
                                preconditions=same_pod)


def nudge(api: Api, item: Json) -> None:
    with _unless_gone():
        api.patch(item, {"metadata": {"annotations": {"example.com/nudge": str(time.time())}}})


@contextlib.contextmanager
def _unless_gone() -> Iterator[None]:
    """A controller may delete or replace an object at any moment."""
    try:
        yield
    except ApiError as error:
        if error.status not in (404, 409) and "metadata.uid" not in str(error):
            raise


def _placed(item: Json, namespace: str) -> Json:
    return {**item, "metadata": {**item["metadata"], "namespace": namespace}}


def _pinned_node(pod: Json) -> str:
    """The node that a DaemonSet made the pod for."""
    if "nodeAffinity" not in pod["spec"].get("affinity", {}):
        return ""
    required = pod["spec"]["affinity"]["nodeAffinity"]
    terms = required["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    return str(terms[0]["matchFields"][0]["values"][0])


def _autoscaler(workload: Workload) -> Json:
    kind, name = workload.manifest["kind"], workload.manifest["metadata"]["name"]
    target = {"apiVersion": API_VERSIONS[kind], "kind": kind, "name": name}
    return {"kind": "HorizontalPodAutoscaler", "metadata": {"name": name},
            "spec": {"scaleTargetRef": target, "maxReplicas": 200}}
