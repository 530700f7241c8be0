"""Writes a planned cluster out."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TextIO

from .batch import cron_job, job
from .namespaces import namespace, quota
from .objects import budget, controller_revision, node_object, replica_sets, workload_object
from .plan import Plan
from .pods import rendered_pods
from .render import Format, Render, to_compact_json, to_yaml
from .services import endpoint_slices, endpoints, service
from .storage import attachment, claim, volume


def items(plan: Plan, render: Render) -> Iterator[str]:
    """Kind after kind, as kubectl lists them."""
    workloads = plan.workloads
    served = [w for w in workloads if w.served]
    scheduled = [w for w in workloads if w.kind == "CronJob"]
    claimants = [(w, pod) for w in workloads if w.kind == "StatefulSet" for pod in w.pods]
    namespaces = {name: list(its) for name, its in groupby(workloads, lambda w: w.namespace)}
    yield from (render(namespace(name)) for name in namespaces)
    yield from (render(node_object(node)) for node in plan.nodes)
    yield from (render(cron_job(w) if w.kind == "CronJob" else workload_object(w))
                for w in sorted(workloads, key=lambda w: w.kind))
    yield from (
        render(each) for w in workloads if w.kind == "Deployment" for each in replica_sets(w)
    )
    yield from (render(job(w)) for w in scheduled)
    yield from (render(controller_revision(w)) for w in workloads
                if w.kind not in ("Deployment", "CronJob"))
    yield from (render(make(*one)) for make in (claim, volume, attachment) for one in claimants)
    yield from (text for w in workloads for text in rendered_pods(w, render))
    yield from (render(service(w, number)) for number, w in enumerate(served))
    yield from (render(endpoints(w)) for w in served)
    yield from (render(each) for w in served for each in endpoint_slices(w))
    yield from (render(budget(w)) for w in workloads if w.budgeted)
    yield from (render(quota(name, its)) for name, its in namespaces.items())


def write_list(plan: Plan, form: Format, out: TextIO) -> None:
    for number, text in enumerate(items(plan, form.render)):
        out.write((form.between if number else form.before) + text)
    out.write(form.after)


def write_must_gather(plan: Plan, root: Path) -> None:
    """Each object in a small file of its own, as must-gather keeps pods and nodes."""
    for item in map(json.loads, items(plan, to_compact_json)):
        name, plural = item["metadata"]["name"], item["kind"].lower().removesuffix("s") + "s"
        if namespace := item["metadata"].get("namespace"):
            folder = root / "namespaces" / namespace / plural / name
        else:
            folder = root / "cluster-scoped-resources" / "core" / plural
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.yaml").write_text(f"---\n{to_yaml(item, '')}\n")
