"""`wait` and `helm --wait` on the same release of 200 objects, at the same time."""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from k8slab import binaries, cluster, sandbox
from k8slab.api import Json
from k8slab.namespace import Namespace, pod_template

from .measuring import BINARY, WORK, Failed, Table
from .relay import Relay

HELM = shutil.which("helm") or binaries.CACHE / "helm" / "bin" / "helm"
APPS = 20
OBJECTS = 200
ROUNDS = 5
GATE = "example.com/open"
HELD_FOR = 3  # Seconds, after all but the last pod are ready.


def objects() -> list[Json]:
    def item(version: str, kind: str, name: str, **rest: object) -> Json:
        return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **rest}

    made = []
    for name in (f"app-{n}" for n in range(APPS)):
        gated = {"readinessGates": [{"conditionType": GATE}]} if name == "app-0" else None
        template = pod_template(name, gated, {"readinessProbe": None})
        made += [item("apps/v1", "Deployment", name,
                      spec={"selector": {"matchLabels": {"app": name}}, "template": template}),
                 item("v1", "Service", name,
                      spec={"selector": {"app": name}, "ports": [{"port": 8080}]})]
    return made + [item("v1", ("ConfigMap", "ServiceAccount")[n % 2], f"extra-{n}")
                   for n in range(OBJECTS - len(made))]


def write_chart() -> Path:
    """Returns its one template, which is a plain manifest too."""
    manifest = WORK / "chart" / "templates" / "all.yaml"
    manifest.parent.mkdir(parents=True, exist_ok=True)
    (WORK / "chart" / "Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    manifest.write_text("".join(f"---\n{json.dumps(one, indent=1)}\n" for one in objects()))
    return manifest


def finish(process: subprocess.Popen[str]) -> tuple[float, str]:
    said = process.communicate()[0]
    if process.returncode:
        raise Failed(f"{process.args!r} exited {process.returncode}:\n{said}")
    return time.monotonic(), said


def race(space: Namespace, manifest: Path) -> tuple[float, float, int, int]:
    """When ours and Helm ended, from the last pod's readiness, and the requests of their waits."""
    with Relay() as to_helm, Relay() as to_us, ThreadPoolExecutor() as pool:
        helm = pool.submit(finish, to_helm.start([
            HELM, "install", "shop", manifest.parents[1], "-n", space.name, "--wait",
            "--timeout=90s"]))

        def writes() -> list[float]:
            return [call.at for call in to_helm.calls
                    if call.method != "GET" and "/secrets" not in call.target]

        sandbox.wait_for("release", lambda: len(writes()) >= OBJECTS or helm.done())
        ours = pool.submit(finish, to_us.start([BINARY, "wait", "-f", manifest, "-n", space.name,
                                                "--timeout=90s"]))
        for number in range(1, APPS):
            space.until("Deployment", f"app-{number}", availableReplicas=1)
        time.sleep(HELD_FOR)
        if ours.done() or helm.done():
            raise Failed(f"one ended before the last pod was ready: "
                         f"{(ours if ours.done() else helm).result()[1]}")
        [pod] = space.items("Pod", "app=app-0")
        space.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", "-p",
                      json.dumps({"status": {"conditions": [{"type": GATE, "status": "True"}]}}))
        ready = await_ready(space, pod["metadata"]["name"])
        (our_end, said), (helm_end, _) = ours.result(), helm.result()
    if f"{OBJECTS} done" not in said:
        raise Failed(f"wait did not call all done:\n{said}")
    waiting = [call for call in to_helm.calls if call.at > writes()[-1] and call.method == "GET"]
    return our_end - ready, helm_end - ready, len(to_us.calls), len(waiting)


def await_ready(space: Namespace, pod: str) -> float:
    deadline = time.monotonic() + 60
    while not any(one["type"] == "Ready" and one["status"] == "True"
                  for one in space.get("Pod", pod)["status"]["conditions"]):
        if time.monotonic() > deadline:
            raise Failed(f"pod/{pod} did not turn ready")
        time.sleep(0.01)
    return time.monotonic()


def release(table: Table) -> None:
    if not Path(HELM).exists():
        raise Failed("this machine lacks helm; conda-forge has it as kubernetes-helm")
    manifest, races = write_chart(), []
    with cluster.running(cluster.Shape()):
        for number in range(ROUNDS):
            space = Namespace.create(f"release-{number}")
            races.append(race(space, manifest))
            space.delete()
    our_end, helm_end, our_requests, helm_requests = (
        float(statistics.median(column)) for column in zip(*races))
    later = statistics.median(ours - helm for ours, helm, _, _ in races)
    print(f"{f'wait, {OBJECTS} objects':<46}"
          f"{f'ends {our_end * 1000:.0f} ms after, in {our_requests:.0f} requests':<42}"
          f"{table.at_most(later * 1000, 0, ' ms later')}; "
          f"{table.at_least(helm_requests - our_requests, 1, ' requests fewer')}")
    print(f"{'  helm install --wait, its wait alone':<46}"
          f"ends {helm_end * 1000:.0f} ms after, in {helm_requests:.0f} requests")
