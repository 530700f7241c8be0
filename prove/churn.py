"""Ordinary upheaval on a cluster with real kubelets: nothing here leaves a status false."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from k8slab import cluster, faults, sandbox
from k8slab.api import ApiError, Json, path_to
from k8slab.namespace import Namespace

from .supervisor import MANAGER, Supervisor, wait_for_leader

T = TypeVar("T")

NODES = ("node-1", "node-2")
COMPONENTS = (MANAGER, "scheduler", "apiserver-1", "apiserver-2", "etcd", "kubelet-1", "kubelet-2",
              "containerd-1", "containerd-2")
ROLLED = (("Deployment", "web"), ("Deployment", "slow"), ("Deployment", "recreated"),
          ("StatefulSet", "db"), ("DaemonSet", "agent"))
SCALED = (*ROLLED[:-1], ("ReplicationController", "legacy"))


class Churn:
    def __init__(self, space: Namespace, random: Random, supervisor: Supervisor) -> None:
        self._space, self._random, self._supervisor = space, random, supervisor
        self._serial = 0
        self._target = ""  # Of the last action, for the log.
        self._weights: dict[Callable[[], None], int] = {
            self.roll: 8, self.scale: 8, self.evict: 4, self.delete_pod: 3, self.fail_probe: 3,
            self.run_job: 3, self.replace_workload: 2, self.drain: 1, self.restart: 2}

    def populate(self) -> None:
        space = self._space
        space.workload("Deployment", "web", replicas=3)
        space.workload("Deployment", "slow", replicas=2, minReadySeconds=5)
        space.workload("Deployment", "recreated", replicas=1, strategy={"type": "Recreate"})
        space.workload("StatefulSet", "db", replicas=2)
        space.workload("DaemonSet", "agent", minReadySeconds=2)
        space.workload("ReplicationController", "legacy", replicas=1)
        bounds: Json = {"web": {"maxUnavailable": "50%"}, "db": {"minAvailable": 1}}
        for app, bound in bounds.items():
            space.apply({"kind": "PodDisruptionBudget", "metadata": {"name": app},
                         "spec": {"selector": {"matchLabels": {"app": app}}, **bound}})
        space.apply({"kind": "HorizontalPodAutoscaler", "metadata": {"name": "slow"}, "spec": {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "slow"},
            "minReplicas": 2, "maxReplicas": 3}})
        space.until("Deployment", "web", readyReplicas=3)

    def step(self) -> str:
        """Does one thing, and says which."""
        self._serial, self._target = self._serial + 1, ""
        action = self._random.choices(list(self._weights), list(self._weights.values()))[0]
        action()
        return f"{action.__name__} {self._target}".strip()

    def roll(self) -> None:
        release = {"metadata": {"annotations": {"release": str(self._serial)}}}
        self._space.patch(*self._pick(ROLLED), {"spec": {"template": release}})

    def scale(self) -> None:
        size = self._random.randint(0, 4)
        self._space.patch(*self._pick(SCALED), {"spec": {"replicas": size}})

    def evict(self) -> None:
        for pod in self._some_pod():
            self._evict(pod)

    def delete_pod(self) -> None:
        for pod in self._some_pod():
            self._space.api.delete("Pod", pod["metadata"]["name"], self._space.name)

    def fail_probe(self) -> None:
        script = "(rm /tmp/index.html; sleep 12; echo ok >/tmp/index.html) >/dev/null 2>&1 &"
        for pod in self._some_pod():
            try:
                self._space.kubectl("exec", pod["metadata"]["name"], "--", "sh", "-c", script)
            except sandbox.LabError:
                continue  # It is not running.

    def run_job(self) -> None:
        command = ["sh", "-c", f"sleep 3; exit {self._random.choice((0, 0, 1))}"]
        self._space.workload("Job", f"task-{self._serial}", service=False, completions=2,
                             parallelism=2, backoffLimit=1, ttlSecondsAfterFinished=45,
                             container={"command": command, "readinessProbe": None})

    def replace_workload(self) -> None:
        space = self._space
        space.api.delete("Service", "passing", space.name)
        space.api.delete("Deployment", "passing", space.name, propagationPolicy="Background")
        space.workload("Deployment", "passing", replicas=self._random.randint(1, 2))

    def drain(self) -> None:
        node = self._pick(NODES)
        cluster.kubectl("cordon", node)
        try:
            for pod in self._space.items("Pod"):
                stays = pod["metadata"]["labels"]["app"] == "agent"  # As kubectl drain leaves it.
                if pod["spec"].get("nodeName") == node and not stays:
                    self._evict(pod)
            time.sleep(3)  # For the replacements to land on the other node.
        finally:
            cluster.kubectl("uncordon", node)

    def restart(self) -> None:
        component = self._pick(COMPONENTS)
        # Outages end to end would keep statuses false past any grace, and `wrong` would be right.
        wait_for_leader()
        if component == MANAGER:
            self._supervisor.crash_manager()
        else:
            faults.revive(component)

    def _pick(self, choices: Sequence[T]) -> T:
        choice = self._random.choice(choices)
        self._target = str(choice)
        return choice

    def _some_pod(self) -> list[Json]:
        pods = self._space.items("Pod")
        return self._random.sample(pods, min(1, len(pods)))

    def _evict(self, pod: Json) -> None:
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction",
                    "metadata": {"name": pod["metadata"]["name"]}}
        try:
            self._space.api.request("POST", f"{path_to(pod)}/eviction", eviction)
        except ApiError as error:
            if error.status not in (404, 409, 429):  # It has gone, or its budget refuses.
                raise
