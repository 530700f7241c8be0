"""A real Kubernetes cluster on one machine, with faults to order. See docs/lab.md."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import binaries, cluster, faults, node, sandbox
from .cluster import Shape
from .namespace import Namespace
from .sandbox import LabError


def main() -> int:
    args = _parser().parse_args()
    try:
        args.action(args)
    except (LabError, OSError, subprocess.CalledProcessError) as error:
        print(f"lab: {error}", file=sys.stderr)
        return 1
    return 0


def _up(args: argparse.Namespace) -> None:
    cluster.up(Shape(args.version, args.nodes, args.controllers, args.node_grace))
    print(f"Kubernetes {args.version} is up with {args.nodes} node(s). "
          "Try: lab run kubectl get nodes")


def _fetch(args: argparse.Namespace) -> None:
    if missing := binaries.lacking(args.version):
        raise LabError(f"this machine lacks {', '.join(missing)}; see docs/lab.md")
    binaries.kubernetes(args.version)
    binaries.etcd()


def _run(args: argparse.Namespace) -> None:
    os.execvpe("nsenter", sandbox.inside(args.argv, args.node),
               {**os.environ, **cluster.environment()})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lab", description=__doc__)
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    def add(name: str, summary: str, action: Callable[[argparse.Namespace], object], /,
            **positionals: list[str] | None) -> argparse.ArgumentParser:
        verb = verbs.add_parser(name, help=summary, description=summary)
        verb.set_defaults(action=action)
        for positional, choices in positionals.items():
            verb.add_argument(positional, choices=choices)
        return verb

    verb = add("up", "start a cluster", _up)
    verb.add_argument("--version", default=Shape.version)
    verb.add_argument("--nodes", type=int, default=Shape.nodes)
    verb.add_argument("--controllers", default=Shape.controllers,
                      help="the controller manager's --controllers")
    verb.add_argument("--node-grace", type=int, default=Shape.node_grace, metavar="SECONDS",
                      help="the silence after which a node is NotReady")
    add("down", "end it and delete its files", lambda _: cluster.down())
    verb = add("fetch", "download Kubernetes and etcd ahead of time", _fetch)
    verb.add_argument("--version", default=Shape.version)
    verb = add("run", "run a command on the lab's network, with kubectl and KUBECONFIG set", _run)
    verb.add_argument("--node", help="run it on this node")
    verb.add_argument("argv", nargs=argparse.REMAINDER)
    add("pods", "print a kubelet's /pods", lambda a: print(node.reported_pods(a.node)), node=None)
    add("load", "import an image archive into a node",
        lambda a: node.load_image(a.node, Path(a.archive).read_bytes()), archive=None, node=None)
    add("signal", "send a signal (STOP, CONT, KILL) to a component",
        lambda a: sandbox.send(a.component, a.signal), signal=None, component=None)
    add("restart", "kill a component and start it again",
        lambda a: sandbox.restart(a.component), component=None)
    add("watch", "disturb apiserver-2's watch of a resource, as etcd names it (minions for nodes)",
        lambda a: faults.set_watch(a.resource, a.mode),
        mode=["freeze", "lose", "mend"], resource=None)
    add("partition", "cut a node off from the API servers, or connect it again",
        lambda a: faults.partition(a.node, a.state == "on"), state=["on", "off"], node=None)
    add("deafen", "refuse a kubelet's next watch of pods, or allow it again",
        lambda a: node.allow_pod_watch(a.node, a.state == "off"), state=["on", "off"], node=None)
    add("fault", "bring about a false status, in a namespace of the same name",
        lambda a: faults.SCENARIOS[a.name].cause(Namespace.create(a.name)),
        name=list(faults.SCENARIOS))
    return parser
