"""Faults that begin with a change of spec, or that take more than one object to choose.

Each is given the objects of one namespace, and returns the one that it has made false, if any.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

from k8slab import sandbox
from k8slab.api import NET, Api, ApiError, Json, path_to

from . import nodes
from .falsify import GHOST_IP, SUSPECT, WRONG, condition_of
from .volumes import DRIVER

HELD = {"example.com/status": "held"}
HOLD = {"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "hold"}, "webhooks": [{
    "name": "hold.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
    "clientConfig": {"service": {"namespace": "default", "name": "absent"}},
    "objectSelector": {"matchLabels": HELD},
    "rules": [{"apiGroups": ["apiregistration.k8s.io"], "apiVersions": ["*"],
               "operations": ["UPDATE"], "resources": ["apiservices/status"]}]}]}


@dataclass(frozen=True)
class SpecFault:
    plant: Callable[[Api, list[Json]], Json | None]
    verdicts: tuple[str, ...] = WRONG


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


def _leave_attached(node: str, api: Api, items: list[Json]) -> Json | None:
    for item in items:
        if item["kind"] == "PersistentVolume" and DRIVER in item["spec"].get("csi", {}).values():
            volume = item["metadata"]["name"]
            name = "csi-" + hashlib.sha256(f"{volume}{DRIVER}{node}".encode()).hexdigest()
            if any(other.get("spec", {}).get("nodeName") == node for other in items):
                return None
            attachment = api.create({
                "kind": "VolumeAttachment", "metadata": {"name": name},
                "spec": {"attacher": DRIVER, "nodeName": node,
                         "source": {"persistentVolumeName": volume}}})
            return api.patch(attachment, {"status": {"attached": True}}, "status")
    return None


def _unlist_needed_volume(api: Api, items: list[Json]) -> Json | None:
    bound = [item["spec"]["volumeName"] for item in items if item["kind"] == "PersistentVolumeClaim"
             and item["metadata"]["name"] == "data-0" and item["status"]["phase"] == "Bound"]
    hosts = [item["spec"]["nodeName"] for item in items
             if item["kind"] == "Pod" and item["status"]["phase"] == "Running"
             and "deletionTimestamp" not in item["metadata"]
             and any("persistentVolumeClaim" in volume and volume["name"] == "data"
                     for volume in item["spec"].get("volumes", []))]
    for volume, host in product(bound, sorted(set(hosts) & set(nodes.HEALTHY))):
        node = api.get("Node", host)
        listed = node["status"].get("volumesAttached", [])
        rest = [entry for entry in listed if not entry["name"].endswith(f"^{volume}")]
        if rest != listed:
            return api.patch(node, {"status": {"volumesAttached": rest}}, "status")
    return None


def _stay_available(api: Api, items: list[Json]) -> Json | None:
    """The API servers write this status, and cannot be stopped. A webhook refuses their writes."""
    item = next((item for item in items if item["kind"] == "APIService"), None)
    if item is None:
        return None
    name, service = item["metadata"]["name"], {**item["spec"]["service"], "name": "absent"}
    api.patch(item, {"spec": {"service": None, "insecureSkipTLSVerify": False}})
    sandbox.wait_for(f"local {name}", lambda: condition_of(
        api.get("APIService", name), "Available")["status"] == "True")
    api.apply(HOLD)
    api.patch(item, {"metadata": {"labels": HELD}})
    for server in (api, Api(f"{NET}.2")):
        sandbox.wait_for("webhook", partial(_refuses_status, server, item))
    return api.patch(item, {"spec": {"service": service}})


def _refuses_status(api: Api, item: Json) -> bool:
    try:
        api.request("PATCH", f"{path_to(item)}/status?dryRun=All", {},
                    "application/merge-patch+json")
    except ApiError as error:
        return "hold.example.com" in str(error)
    return False


SPEC_FAULTS = {
    # This takes longest to be called wrong, so it comes first.
    "APIService Available": SpecFault(_stay_available),
    "Deployment replicas, with scaling ignored": SpecFault(_ignore_scaling),
    "EndpointSlice endpoints, once the selector is gone": SpecFault(_leave_slice_behind),
    "Node volumesAttached, one too few": SpecFault(_unlist_needed_volume),
    "VolumeAttachment attached, to a node that is gone":
        SpecFault(partial(_leave_attached, "node-gone"), SUSPECT),
    "VolumeAttachment attached, with no pod":
        SpecFault(partial(_leave_attached, nodes.FENCED), SUSPECT),
}
