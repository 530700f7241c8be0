"""Random volumes and claims, and the CSI attacher that the attach-detach controller waits for."""

from __future__ import annotations

from random import Random

from k8slab.api import Json

from .stories import CASE, Step, Story, maybe

DRIVER = "disk.example.com"
UNATTACHED_DRIVER = "share.example.com"
CLASSES = ("gold", "late")
SIZES = ("1Gi", "1.5Gi", "500M", "1e9", "1500m", str(2**53 + 1))
OTHER_UID = "11111111-1111-4111-8111-111111111111"
CLUSTER_OBJECTS: tuple[Json, ...] = (
    {"kind": "StorageClass", "metadata": {"name": "gold"}, "provisioner": DRIVER},
    {"kind": "StorageClass", "metadata": {"name": "late"}, "provisioner": DRIVER,
     "volumeBindingMode": "WaitForFirstConsumer"},
    {"kind": "CSIDriver", "metadata": {"name": UNATTACHED_DRIVER},
     "spec": {"attachRequired": False}})


def draw_claim(random: Random, name: str) -> Json:
    return {"kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": {
        "accessModes": [random.choice(("ReadWriteOnce", "ReadWriteMany", "ReadWriteMany"))],
        "storageClassName": random.choice(("", "gold", "gold", "late")),
        "resources": {"requests": {"storage": random.choice(SIZES)}},
        # Or it would take the volume of another case.
        "selector": {"matchLabels": {"volume": f"{CASE}.{name}"}}}}


def draw_volume(random: Random, name: str, minor: int) -> Story:
    """A claim of that name and its volume, or one of them."""
    claim = draw_claim(random, name)
    volume = _volume_for(random, claim)
    if minor >= 34 and "csi" in volume["spec"] and random.random() < 0.2:
        for item in (claim, volume):
            item["spec"]["volumeAttributesClassName"] = "high"
    pairing = random.random()
    if pairing < 0.3:
        volume["spec"]["claimRef"] = {"namespace": CASE, "name": name}
    if 0.2 < pairing < 0.6:
        claim["spec"]["volumeName"] = volume["metadata"]["name"]
    if random.random() < 0.25:
        return Story((Step("create", random.choice((claim, volume))),))
    unprotect = {"metadata": {"finalizers": None}}
    endings: list[tuple[Step, ...]] = [
        (Step("delete", claim),), (Step("delete", volume),),
        (Step("delete", volume), Step("patch", volume, unprotect)),
        (Step("delete", claim), Step("patch", claim, unprotect), Step("create", claim)),
        (Step("patch", volume, {"spec": {"claimRef": {
            "namespace": CASE, "name": name, "uid": OTHER_UID}}}),)]
    return Story((Step("create", volume), Step("create", claim)),
                 random.choice(endings) if random.random() < 0.45 else ())


def attacher_status(attachment: Json) -> Json:
    """One in ten fails. The name is a hash, so the same ones fail at each try."""
    if int(attachment["metadata"]["name"][-4:], 16) % 10:
        return {"attached": True}
    return {"attached": False, "attachError": {"message": "the disk is busy"}}


def _volume_for(random: Random, claim: Json) -> Json:
    wanted = claim["spec"]
    name = wanted["selector"]["matchLabels"]["volume"]
    driver = random.choice((DRIVER, DRIVER, DRIVER, UNATTACHED_DRIVER))
    # Nothing can delete an NFS volume, so under the policy Delete it ends as Failed.
    source = (maybe(random, 0.2, nfs={"server": "nfs.invalid", "path": "/"})
              or {"csi": {"driver": driver, "volumeHandle": name}})
    return {"kind": "PersistentVolume", "metadata": {"name": name, "labels": {"volume": name}},
            "spec": {"capacity": {"storage": "9Pi"}, "accessModes": wanted["accessModes"],
                     "storageClassName": wanted["storageClassName"], **source,
                     "persistentVolumeReclaimPolicy": random.choice(("Retain", "Delete"))}}
