"""Faults to order, and scenarios that leave a false status behind."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import cluster, control_plane, node, sandbox
from .api import Api
from .namespace import Namespace, on_node
from .sandbox import DIR, wait_for

CUT_OFF = """
    nft add table ip cut
    nft 'add chain ip cut out { type filter hook output priority 0; }'
    nft add rule ip cut out tcp dport 6443 reject with tcp reset"""
RECONNECT = "nft add table ip cut; nft delete table ip cut"
WRITES_LOST = 1000  # By a restore. A quiet lab takes many minutes to write as much again.


def set_watch(resource: str, mode: str) -> None:
    order = DIR / "watches" / resource
    if mode == "mend":
        order.unlink(missing_ok=True)
    else:
        order.write_text(mode)


def partition(name: str, on: bool) -> None:
    sandbox.shell(CUT_OFF if on else RECONNECT, name)


def revive(component: str) -> None:
    """Restarts a component, and returns once it works again."""
    role, _, number = component.rpartition("-")
    if component == "controller-manager":
        control_plane.restart_controller_manager()
        return
    sandbox.restart(component)
    if role == "apiserver":
        control_plane.wait_for_apiserver(int(number))
    elif component == "etcd":
        control_plane.wait_for_apiserver(1)
        control_plane.wait_for_apiserver(2)
    elif role == "containerd":
        revive(f"kubelet-{number}")  # Its own retries back off for long.
    elif role == "kubelet":
        wait_for_node(f"node-{number}")


def wait_for_node(name: str) -> None:
    """Returns once the node has renewed its Lease, is Ready, and takes pods."""
    api = Api()
    kubelet = name.replace("node", "kubelet")
    lease = ("Lease", name, "kube-node-lease")
    before = api.find(*lease)

    def renewed() -> bool:
        # A kubelet exits if its runtime is not up yet. On a real node, systemd starts it again.
        if not sandbox.is_alive(kubelet):
            sandbox.restart(kubelet)
        return api.find(*lease) != before

    wait_for(f"Lease of {name}", renewed)
    wait_for(name, lambda: node.is_ready(name) and not any(
        taint["key"] in ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
        for taint in api.get("Node", name)["spec"].get("taints", [])))


def reconnect(name: str) -> None:
    partition(name, False)
    wait_for_node(name)


def hear_again(name: str) -> None:
    """Undoes deafening. A restart spares up to a minute of the kubelet's back-off."""
    node.allow_pod_watch(name, True)
    revive(name.replace("node", "kubelet"))


def stuck_not_ready(space: Namespace) -> None:
    """A node drops out and returns. Its kubelet misses the node controller's Ready=False."""
    spread = {"labelSelector": {"matchLabels": {"app": "server"}},
              "topologyKey": "kubernetes.io/hostname"}
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [spread]}}
    space.workload("Deployment", "server", {"affinity": affinity}, replicas=2)
    space.until("Deployment", "server", readyReplicas=2)
    node.allow_pod_watch("node-1", False)
    partition("node-1", True)
    space.until("Deployment", "server", readyReplicas=1)
    partition("node-1", False)
    wait_for("node-1", lambda: node.is_ready("node-1"))


def lost_availability(space: Namespace) -> None:
    """A DaemonSet's numberAvailable is low, and its controller has no reason to look again.

    The scenario writes the count itself, while the event that would wake the controller is lost.
    """
    space.workload("DaemonSet", "agent", minReadySeconds=3)
    space.until("DaemonSet", "agent", numberAvailable=2)
    time.sleep(6)  # The controller's last timed re-check.
    set_watch("daemonsets", "lose")
    space.patch("DaemonSet", "agent", {"status": {"numberAvailable": 1, "numberUnavailable": 1}},
                "status")
    time.sleep(2)  # For the event to reach the proxy.
    set_watch("daemonsets", "mend")


def stale_watch(space: Namespace) -> None:
    """The controllers' API server stops hearing about Deployments. One is then scaled to 3."""
    space.workload("Deployment", "worker", replicas=1)
    space.until("Deployment", "worker", availableReplicas=1)
    set_watch("deployments", "freeze")
    space.kubectl("scale", "deployment/worker", "--replicas=3")


def ready_on_dead_node(space: Namespace) -> None:
    """A node's runtime dies. The node turns NotReady, yet its pods stay Ready and keep traffic."""
    space.workload("Deployment", "web", on_node("node-2"), replicas=1)
    space.until("Deployment", "web", readyReplicas=1)
    sandbox.kill("containerd-2")
    wait_for("NotReady on node-2", lambda: not node.is_ready("node-2"))


def stale_node_view(space: Namespace) -> None:
    """A container fails its probe on a node that is cut off. /pods goes on calling it ready."""
    space.workload("Deployment", "cache", on_node("node-1"), replicas=1)
    space.until("Deployment", "cache", readyReplicas=1)
    node.reported_pods("node-1")  # The kubelet remembers who may ask; cut off, it could not check.
    space.kubectl("exec", "deployment/cache", "--",
                  "sh", "-c", "(sleep 2; rm /tmp/index.html) >/dev/null 2>&1 &")
    partition("node-1", True)
    time.sleep(12)  # Three failed readiness probes.


def restored_etcd(space: Namespace) -> None:
    """etcd goes back to a backup, and nothing else restarts. By etcd, a rollout has not begun."""
    space.workload("Deployment", "shop", replicas=1)
    space.until("Deployment", "shop", availableReplicas=1)
    sandbox.send("controller-manager", "STOP")
    space.patch("Deployment", "shop", {"spec": {"template": {"metadata": {"labels": {"v": "2"}}}}})
    sandbox.send("etcd", "STOP")
    shutil.copytree(DIR / "etcd", DIR / "etcd-backup")
    sandbox.send("etcd", "CONT")
    sandbox.send("controller-manager", "CONT")
    space.until("Deployment", "shop", observedGeneration=2, replicas=1, updatedReplicas=1,
                availableReplicas=1)
    for number in range(WRITES_LOST):
        space.apply({"kind": "ConfigMap", "metadata": {"name": f"lost-{number}"}})
    sandbox.kill("etcd")
    shutil.rmtree(DIR / "etcd")
    (DIR / "etcd-backup").rename(DIR / "etcd")
    revive("etcd")


def look_alikes(_: Namespace) -> None:
    """Odd but true states, one kind to a namespace. Needs three nodes and five minutes."""
    lab = Path(__file__).parents[1]
    subprocess.run([lab / "look-alikes" / "raise.sh"], check=True,
                   env={**os.environ, "LAB": str(lab / "lab"), "LAB_DIR": str(DIR)})


def _mend_stuck_not_ready() -> None:
    partition("node-1", False)
    hear_again("node-1")


@dataclass(frozen=True)
class Scenario:
    cause: Callable[[Namespace], None]  # Returns once the status is false.
    mend: Callable[[], None]  # Leaves the cluster sound once the scenario's namespace is deleted.


SCENARIOS = {
    "stuck-not-ready": Scenario(stuck_not_ready, _mend_stuck_not_ready),
    "lost-availability": Scenario(lost_availability, lambda: set_watch("daemonsets", "mend")),
    "stale-watch": Scenario(stale_watch, lambda: set_watch("deployments", "mend")),
    "ready-on-dead-node": Scenario(ready_on_dead_node, lambda: revive("containerd-2")),
    "stale-node-view": Scenario(stale_node_view, lambda: reconnect("node-1")),
    "restored-etcd": Scenario(restored_etcd, cluster.down),
    "look-alikes": Scenario(look_alikes, cluster.down),
}
