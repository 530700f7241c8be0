"""Ordinary upheaval on a cluster with real kubelets: nothing here leaves a status false."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from k8slab import cluster, faults, sandbox
from k8slab.api import ApiError, Json, path_to
from k8slab.namespace import Namespace, pod_template

from .supervisor import MANAGER, Supervisor, wait_for_leader
from .volumes import DRIVER

T = TypeVar("T")

NODES = ("node-1", "node-2")
COMPONENTS = (MANAGER, "scheduler", "apiserver-1", "apiserver-2", "etcd", "kubelet-1", "kubelet-2",
              "containerd-1", "containerd-2")
ROLLED = (("Deployment", "web"), ("Deployment", "slow"), ("Deployment", "recreated"),
          ("StatefulSet", "db"), ("DaemonSet", "agent"))
SCALED = (*ROLLED[:-1], ("ReplicationController", "legacy"))
TIMED = ("allow", "forbid", "replace")  # CronJobs, named after their concurrencyPolicy.
LIMITS = ("pods", "count/pods", "services", "count/jobs.batch", "count/deployments.apps",
          "persistentvolumeclaims")
CLAIMS = ("data-0", "data-1", "data-2")


class Churn:
    def __init__(self, space: Namespace, random: Random, supervisor: Supervisor) -> None:
        self._space, self._random, self._supervisor = space, random, supervisor
        self._serial = 0
        self._target = ""  # Of the last action, for the log.
        self._weights: dict[Callable[[], None], int] = {
            self.roll: 8, self.scale: 8, self.evict: 4, self.delete_pod: 3, self.fail_probe: 3,
            self.run_job: 3, self.replace_workload: 2, self.drain: 1, self.restart: 2,
            self.fail_create: 2, self.squeeze_quota: 1, self.suspend: 1, self.reschedule: 1,
            self.cycle_claim: 3}

    def populate(self) -> None:
        space = self._space
        space.workload("Deployment", "web", replicas=3)
        space.workload("Deployment", "slow", replicas=2, minReadySeconds=5)
        space.workload("Deployment", "recreated", replicas=1, strategy={"type": "Recreate"})
        space.workload("StatefulSet", "db", replicas=2)
        space.workload("DaemonSet", "agent", minReadySeconds=2)
        space.workload("ReplicationController", "legacy", replicas=1)
        space.workload("Pod", "steady", service=False)
        bounds: Json = {"web": {"maxUnavailable": "50%"}, "db": {"minAvailable": 1}}
        for app, bound in bounds.items():
            space.apply({"kind": "PodDisruptionBudget", "metadata": {"name": app},
                         "spec": {"selector": {"matchLabels": {"app": app}}, **bound}})
        space.apply({"kind": "HorizontalPodAutoscaler", "metadata": {"name": "slow"}, "spec": {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "slow"},
            "minReplicas": 2, "maxReplicas": 3}})
        # A run may outlast its minute, so that the three policies differ.
        script = "trap exit TERM; sleep $((RANDOM % 80)) & wait; exit $((RANDOM % 3 / 2))"
        for name in TIMED:
            template = pod_template(name, {"restartPolicy": "Never"},
                                    {"command": ["sh", "-c", script], "readinessProbe": None})
            space.apply({"kind": "CronJob", "metadata": {"name": name}, "spec": {
                "schedule": "* * * * *", "concurrencyPolicy": name.title(),
                "successfulJobsHistoryLimit": 1,
                "jobTemplate": {"spec": {"template": template, "backoffLimit": 0}}}})
        hard = {**dict.fromkeys(LIMITS, "500"), "requests.storage": "1Ti"}
        space.apply({"kind": "ResourceQuota", "metadata": {"name": "all"}, "spec": {"hard": hard}})
        space.until("Deployment", "web", readyReplicas=3)

    def step(self) -> str:
        """Does one thing, and says which."""
        self._serial, self._target = self._serial + 1, ""
        action = self._random.choices(list(self._weights), list(self._weights.values()))[0]
        try:
            action()
        except ApiError as error:
            # Two API servers charge one quota, and give up after a few conflicts.
            if error.status != 409 or "resourcequotas" not in str(error):
                raise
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

    def fail_create(self) -> None:
        """Admission charges the quota before the name turns out to be taken."""
        kind, name = self._pick((("Deployment", "web"), ("Pod", "steady")))
        with contextlib.suppress(ApiError):
            self._space.workload(kind, name, service=False)

    def squeeze_quota(self) -> None:
        self._space.patch("ResourceQuota", "all", {"spec": {"hard": {"pods": "1"}}})
        self.roll()
        time.sleep(2)
        self._space.patch("ResourceQuota", "all", {"spec": {"hard": {"pods": "500"}}})

    def suspend(self) -> None:
        suspended = self._random.random() < 0.3
        self._space.patch("CronJob", self._pick(TIMED), {"spec": {"suspend": suspended}})

    def reschedule(self) -> None:
        timing = {"schedule": self._random.choice(("* * * * *", "*/2 * * * *", "1-59/5 * * * *")),
                  "startingDeadlineSeconds": self._random.choice((None, None, 15))}
        self._space.patch("CronJob", self._pick(TIMED), {"spec": timing})

    def cycle_claim(self) -> None:
        """Takes a claim and its volume one step on: Pending, Bound, Released, gone."""
        name, api = self._pick(CLAIMS), self._space.api
        claim = self._space.find("PersistentVolumeClaim", name)
        volume = api.find("PersistentVolume", name)
        shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": name}
        if claim and volume:
            api.delete("PersistentVolumeClaim", name, self._space.name)
        elif volume:
            api.delete("PersistentVolume", name)
        elif claim:
            api.create({"kind": "PersistentVolume", "metadata": {"name": name}, "spec": {
                **shared, "capacity": {"storage": "2Gi"},
                "csi": {"driver": DRIVER, "volumeHandle": name}}})
        else:
            self._space.apply({"kind": "PersistentVolumeClaim", "metadata": {"name": name},
                               "spec": {**shared, "resources": {"requests": {"storage": "1Gi"}}}})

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
