"""Writes false statuses into a settled cluster whose controller manager is stopped."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random

from k8slab.api import Api, ApiError, Json, path_to

from . import nodes
from .dumps import Dump, case_of, key_of, namespace_of
from .falsify import Falsifier, falsifiers
from .spec_faults import SPEC_FAULTS
from .world import World

NAMESPACES_PER_SPEC_FAULT = 70  # As many as there are for each falsifier, roughly.
PARTS = {"ResourceQuota": "/quotas", "PersistentVolumeClaim": "/volumes",
         "PersistentVolume": "/volumes"}


def plant_faults(world: World, settled: Dump, random: Random) -> dict[str, str]:
    """Falsifies one field of one object at each site. Returns the field by the object."""
    by_kind = defaultdict(list)
    judged = settled.judged()
    for item in random.sample(judged, len(judged)):
        by_kind[item["kind"]].append(item)
    world.nodes.silence(nodes.FENCED)
    planted = {f"Node/{nodes.FENCED}": "Node Ready"}
    taken: set[str] = set()
    for name, namespace, item in _plant_spec_faults(world.api, settled):
        taken.update((_site(item), namespace, *(namespace + part for part in PARTS.values())))
        planted[key_of(item["kind"], item["metadata"])] = name
    ended = {pod["metadata"]["uid"] for pod in by_kind["Pod"]
             if pod["status"]["phase"] in ("Succeeded", "Failed")}

    slices = Counter(map(_service_and_family, by_kind["EndpointSlice"]))

    def shows_on_it(item: Json, false: Json) -> bool:
        """Old releases list ended pods as endpoints, so to drop one is no fault. And of a Service's
        several slices, nothing tells which should have held a pod that all of them lack."""
        dropped = _pods_listed(item) - _pods_listed(false)
        return not dropped or not (dropped & ended or slices[_service_and_family(item)] > 1)

    def plant_one(falsifier: Falsifier, turn: int) -> bool:
        for item in by_kind[falsifier.kind]:
            if _site(item) not in taken and any(
                    _write(world.api, item, false) for false in falsifier.versions_of(item, turn)
                    if shows_on_it(item, false)):
                taken.add(_site(item))
                planted[key_of(item["kind"], item["metadata"])] = falsifier.name
                return True
        return False

    def chances(falsifier: Falsifier) -> int:
        return sum(any(falsifier.versions_of(item, 0)) for item in by_kind[falsifier.kind][:200])

    waiting, turn = sorted(falsifiers(), key=chances), 0  # The choosiest go first.
    while waiting:
        waiting = [falsifier for falsifier in waiting if plant_one(falsifier, turn)]
        turn += 1
    return planted


def _plant_spec_faults(api: Api, settled: Dump) -> Iterator[tuple[str, str, Json]]:
    namespaces = sorted(settled.namespaces())
    share = len(namespaces) // NAMESPACES_PER_SPEC_FAULT + 1
    untouched: dict[str, list[Json]] = {namespace: [] for namespace in namespaces}
    for item in settled.items:
        untouched.get(case_of(item), []).append(item)
    for name, fault in SPEC_FAULTS.items():
        falsified = ((namespace, false) for namespace, items in list(untouched.items())
                     if (false := fault.plant(api, items)))
        for namespace, item in islice(falsified, share):
            del untouched[namespace]
            yield name, namespace, item


def _site(item: Json) -> str:
    """Each takes one fault: a node, or a part of a case that no other part's faults can touch."""
    if item["kind"] == "Node":
        return key_of("Node", item["metadata"])
    return case_of(item) + PARTS.get(item["kind"], "")


def _pods_listed(item: Json) -> set[str]:
    entries = [*(item.get("endpoints") or []),
               *(entry for subset in item.get("subsets", [])
                 for part in ("addresses", "notReadyAddresses")
                 for entry in subset.get(part) or [])]
    return {entry["targetRef"]["uid"] for entry in entries if "targetRef" in entry}


def _write(api: Api, true: Json, false: Json) -> bool:
    """Whether it was stored. Validation refuses some counts, and a later write outdates others."""
    subresource = "/status" * (false.get("status") != true.get("status"))
    try:
        stored = api.request("PUT", path_to(false) + subresource, false)
    except ApiError as error:
        if error.status in (404, 409, 422):
            return False
        raise
    return any(stored.get(part) != true.get(part)
               for part in ("spec", "status", "subsets", "endpoints", "ports"))


def _service_and_family(item: Json) -> tuple[str, str, str]:
    service = item["metadata"].get("labels", {}).get("kubernetes.io/service-name", "")
    return namespace_of(item), service, item.get("addressType", "")
