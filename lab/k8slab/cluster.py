"""Starts and ends a whole lab, and runs commands in it."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from . import binaries, control_plane, node, sandbox
from .api import Api
from .sandbox import DIR, LabError


@dataclass(frozen=True, order=True)
class Shape:
    version: str = "1.34.3"
    nodes: int = 2
    controllers: str = "*"
    node_grace: int = 20  # Seconds of silence after which a node is NotReady.
    gates: str = ""  # --feature-gates, of the API servers and the controller manager.
    recount: int = 300  # Seconds between two recounts of every quota.


def up(shape: Shape) -> None:
    _require_none_running()
    if missing := binaries.lacking(shape.version):
        raise LabError(f"this machine lacks {', '.join(missing)}; see docs/lab.md")
    down()
    sandbox.create()
    control_plane.start(shape.version, shape.controllers, shape.node_grace, shape.gates,
                        shape.recount)
    with ThreadPoolExecutor() as pool:
        list(pool.map(_join, range(1, shape.nodes + 1)))
    control_plane.wait_for_controllers()


def down() -> None:
    sandbox.destroy()
    if (DIR / "logs" / "sandbox.log").exists():
        shutil.rmtree(DIR)


@contextlib.contextmanager
def running(shape: Shape) -> Iterator[None]:
    _require_none_running()
    try:
        up(shape)
        yield
    finally:
        sandbox.destroy()
    down()  # A failure leaves the logs, until the next lab starts.


def environment() -> dict[str, str]:
    """The variables that point kubectl, and whatever reads a kubeconfig, at the lab."""
    return {"KUBECONFIG": f"{DIR}/kubeconfig", "KUBECACHEDIR": f"{DIR}/cache",
            "PATH": f"{DIR}/bin:{os.environ['PATH']}", "no_proxy": "*", "NO_PROXY": "*"}


def kubectl(*args: str, stdin: str = "") -> str:
    done = subprocess.run(sandbox.inside(["kubectl", *args]), input=stdin, text=True,
                          capture_output=True, env={**os.environ, **environment()})
    if done.returncode:
        raise LabError(f"kubectl {' '.join(args)}: {done.stderr.strip()}")
    return done.stdout


def _require_none_running() -> None:
    if sandbox.init_pid():
        raise LabError(f"already running in {DIR}; 'lab down' ends it")


def _join(number: int) -> None:
    node.start(number)
    name = f"node-{number}"
    sandbox.wait_for(name, lambda: node.is_ready(name))
    sandbox.wait_for(f"Lease of {name}", lambda: Api().find("Lease", name, "kube-node-lease"))
