"""A cluster's objects at one moment, and their file."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from k8slab.api import API_VERSIONS, CLUSTER_WIDE, Api, Json, plural

from .pods import timestamp

# The report counts these by themselves too.
BEYOND_WORKLOADS = ("ResourceQuota", "CronJob", "PersistentVolumeClaim", "PersistentVolume",
                    "VolumeAttachment", "APIService", "Node")
JUDGED = ("Pod", "ReplicaSet", "ReplicationController", "Deployment", "DaemonSet", "StatefulSet",
          "Job", "PodDisruptionBudget", "HorizontalPodAutoscaler", "Endpoints", "EndpointSlice",
          *BEYOND_WORKLOADS)
KINDS = (*JUDGED, "Service", "ControllerRevision", "Lease", "Event")
UNSPACED = [kind for kinds in CLUSTER_WIDE.values() for kind in kinds if kind in KINDS]
CASE_IN_NAME = re.compile(r"\b([a-z]+-\d+)\.")


def namespace_of(item: Json) -> str:
    return str(item["metadata"].get("namespace", ""))


def case_in(name: str) -> str:
    """The case that something with no namespace is named after, if any."""
    return found[1] if (found := CASE_IN_NAME.search(name)) else ""


def case_of(item: Json) -> str:
    """The namespace that it is in or goes with. Empty for what all cases share."""
    if item["kind"] == "VolumeAttachment":
        return case_in(item["spec"]["source"]["persistentVolumeName"])
    if item["kind"] == "Lease":
        return ""
    return namespace_of(item) or case_in(item["metadata"]["name"])


def key_of(kind: str, metadata: Json) -> str:
    return "/".join(filter(None, (kind, metadata.get("namespace"), metadata["name"])))


@dataclass(frozen=True)
class Dump:
    now: str
    items: list[Json]

    @staticmethod
    def take(api: Api) -> Dump:
        def read(kind: str) -> list[Json]:
            return api.items(kind, fields="reason=FailedCreate" * (kind == "Event"))

        with ThreadPoolExecutor(3) as pool:
            items = [item for listed in pool.map(read, KINDS) for item in listed]
        for item in items:
            item["metadata"].pop("managedFields", None)
        return Dump(timestamp(), items)

    @staticmethod
    def load(path: Path) -> Dump:
        saved = json.loads(gzip.decompress(path.read_bytes()))
        return Dump(saved["now"], saved["items"])

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress(json.dumps(vars(self)).encode(), compresslevel=1))

    def as_list(self, indent: int | None = None) -> str:
        """As `kubectl get -o json` prints it."""
        return json.dumps({"apiVersion": "v1", "items": self.items, "kind": "List"}, indent=indent)

    def write_bundle(self, folder: Path) -> None:
        """As a support bundle, whose files vouch that each list is whole, even an empty one."""
        lists: dict[tuple[str, str], list[Json]] = {
            (kind, "" if kind in UNSPACED else namespace): []
            for namespace in self.namespaces() for kind in KINDS if kind != "Lease"}
        for item in self.items:
            lists.setdefault((item["kind"], namespace_of(item)), []).append(item)
        for (kind, namespace), items in lists.items():
            path = (folder / "cluster-resources" / plural(kind) / namespace).with_suffix(".json")
            if kind in UNSPACED and kind != "Node":  # As must-gather files them.
                group = API_VERSIONS[kind].rpartition("/")[0] or "core"
                path = folder / "cluster-scoped-resources" / group / path.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(
                {"kind": f"{kind}List", "apiVersion": API_VERSIONS[kind], "items": items}))

    def judged(self) -> list[Json]:
        """The objects that hold a status which a controller derives."""
        services = {(namespace_of(item), item["metadata"]["name"]): item["spec"]
                    for item in self.items if item["kind"] == "Service"}

        def is_derived(item: Json) -> bool:
            if item["kind"] not in ("Endpoints", "EndpointSlice"):
                return item["kind"] in JUDGED
            metadata = item["metadata"]
            name = metadata.get("labels", {}).get("kubernetes.io/service-name", metadata["name"])
            service = services[namespace_of(item), name]
            by_hand = item["kind"] == "Endpoints" and "selector" not in service
            return service["type"] != "ExternalName" and not by_hand

        return list(filter(is_derived, self.items))

    def namespaces(self) -> set[str]:
        return set(map(case_of, self.items)) - {""}

    def only(self, namespaces: Collection[str]) -> Dump:
        """Those namespaces, with what goes with them and what all share."""
        def trimmed(item: Json) -> Json:
            kept = [entry for entry in _attached(item) if case_in(entry["name"]) in namespaces]
            if len(kept) == len(_attached(item)):
                return item
            return {**item, "status": {**item["status"], "volumesAttached": kept}}

        return replace(self, items=[trimmed(item) for item in self.items
                                    if not (case := case_of(item)) or case in namespaces])

    def cases_by_key(self) -> dict[str, str]:
        return {key_of(item["kind"], item["metadata"]): case_of(item) for item in self.items}

    def changed_since(self, earlier: Dump) -> set[str]:
        """The namespaces in which anything was written in between."""
        def versions(dump: Dump) -> set[tuple[str, str]]:
            return {*((case_of(item), item["metadata"]["resourceVersion"])
                      for item in dump.items if item["kind"] != "Event"),
                    *((case_in(entry["name"]), item["metadata"]["name"] + entry["name"])
                      for item in dump.items for entry in _attached(item))}

        return {namespace for namespace, _ in versions(self) ^ versions(earlier)}


def _attached(item: Json) -> list[Json]:
    return list(item["status"].get("volumesAttached", [])) if item["kind"] == "Node" else []
