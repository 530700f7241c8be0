"""Faults that begin with a change of spec, which the stopped controllers never follow.

Each is given the objects of one namespace, and returns the one that it has made false, if any.
"""

from __future__ import annotations

from collections.abc import Callable

from k8slab.api import Api, Json

from .falsify import GHOST_IP, condition_of

SpecFault = Callable[[Api, list[Json]], Json | None]


def _ignore_scaling(api: Api, items: list[Json]) -> Json | None:
    # These follow a Deployment's size, and so would be false too.
    if any(item["kind"] in ("PodDisruptionBudget", "HorizontalPodAutoscaler") for item in items):
        return None
    # Scaling these down leaves the rest of their status true.
    deployment = next((item for item in items if item["kind"] == "Deployment"
                       and item["status"].get("updatedReplicas") and item["spec"]["replicas"]
                       and condition_of(item, "Available").get("status") == "True"), None)
    if deployment is None:
        return None
    scaled = api.patch(deployment, {"spec": {"replicas": deployment["spec"]["replicas"] - 1}})
    observed = {"observedGeneration": scaled["metadata"]["generation"]}
    return api.patch(scaled, {"status": observed}, "status")


def _leave_slice_behind(api: Api, items: list[Json]) -> Json | None:
    services = {item["metadata"]["name"]: item for item in items
                if item["kind"] == "Service" and "selector" in item["spec"]}
    for item in items:
        name = item["metadata"].get("labels", {}).get("kubernetes.io/service-name")
        first, *rest = item.get("endpoints") or [{"conditions": {}}]
        if name in services and first["conditions"].get("ready"):
            # The stopped controllers cannot mirror its Endpoints, which would be a second fault.
            api.patch({"kind": "Endpoints", "metadata": services[name]["metadata"]},
                      {"metadata": {"labels": {"endpointslice.kubernetes.io/skip-mirror": "true"}}})
            api.patch(services[name], {"spec": {"selector": None}})
            return api.patch(item, {"endpoints": [{**first, "addresses": [GHOST_IP]}, *rest]})
    return None


SPEC_FAULTS: dict[str, SpecFault] = {
    "Deployment replicas, with scaling ignored": _ignore_scaling,
    "EndpointSlice endpoints, once the selector is gone": _leave_slice_behind,
}
