"""Quotas, CronJobs, volumes, namespaces and idle controllers, on a real control plane."""

import contextlib
import json
import time

import pytest

from k8slab.api import Api, ApiError, path_of
from monitoring import monitor
from rig import BINARY, pod_template, wait_until

STALE = "10.77.0.2:6443"
GRACE = ("--grace", "2s")
UNSCHEDULED = {"schedulerName": "none"}  # Such a pod counts, and costs no kubelet any time.
# The shipped role, from before claims, volumes, CronJobs and APIServices were read.
OLD_ROLE = [{"apiGroups": [group], "resources": names.split(), "verbs": ["get", "list", "watch"]}
            for group, names in {
                "": "nodes pods services endpoints replicationcontrollers resourcequotas events",
                "apps": "replicasets deployments daemonsets statefulsets controllerrevisions",
                "batch": "jobs", "policy": "poddisruptionbudgets",
                "autoscaling": "horizontalpodautoscalers", "discovery.k8s.io": "endpointslices",
                "coordination.k8s.io": "leases"}.items()]


def check(lab, space, *args):
    return lab.truestatus("check", "-n", space.name, "-o", "json", *args)


def said(result):
    """The rule and the verdict of each finding, by Kind/name."""
    return {"{kind}/{name}".format(**finding["object"]): (finding["rule"], finding["verdict"])
            for finding in result.json()["findings"]}


def stale(result):
    return {(cache["server"], cache["resource"]) for cache in result.json()["staleCaches"]}


def wait_until_cached(space, kind, name):
    """Returns once apiserver-2's cache holds the object as it is now."""
    def cached():
        with contextlib.suppress(ApiError):
            path = f"{path_of(kind, name, space.name)}?resourceVersion=0"
            return Api(STALE.split(":")[0]).request("GET", path) == space.get(kind, name)

    wait_until(cached, f"{kind} {name} in the cache")


def add_pod(space, name):
    space.workload("Pod", name, UNSCHEDULED, service=False)


def add_quota(space, pods, used):
    space.apply({"kind": "ResourceQuota", "metadata": {"name": "team"},
                 "spec": {"hard": {"pods": str(pods)}}})
    space.until("ResourceQuota", "team", used={"pods": str(used)})
    wait_until_cached(space, "ResourceQuota", "team")


def add_cron_job(space, schedule):
    template = pod_template("report", {**UNSCHEDULED, "restartPolicy": "Never"})
    space.apply({"kind": "CronJob", "metadata": {"name": "report"}, "spec": {
        "schedule": schedule, "timeZone": "Asia/Kathmandu", "concurrencyPolicy": "Forbid",
        "jobTemplate": {"spec": {"template": template}}}})
    wait_until_cached(space, "CronJob", "report")


def start_run(space):
    """Has a CronJob start a Job at once, by giving it a slot to catch up on."""
    add_cron_job(space, "@yearly")
    space.patch("CronJob", "report", {"status": {"lastScheduleTime": "2020-06-01T00:00:00Z"}},
                "status")
    [job] = wait_until(lambda: space.get("CronJob", "report")["status"].get("active"), "a run")
    space.until("Job", job["name"], active=1)
    wait_until_cached(space, "CronJob", "report")
    return job["name"]


@contextlib.contextmanager
def bound_claim(lab, space):
    shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": space.name}
    lab.api.create({"kind": "PersistentVolume", "metadata": {"name": space.name}, "spec": {
        **shared, "capacity": {"storage": "1Gi"},
        "csi": {"driver": "disk.example.com", "volumeHandle": space.name}}})
    try:
        space.apply({"kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": {
            **shared, "volumeName": space.name, "resources": {"requests": {"storage": "1Gi"}}}})
        space.until("PersistentVolumeClaim", "data", phase="Bound")
        yield
    finally:
        lab.api.delete("PersistentVolume", space.name)


@contextlib.contextmanager
def frozen_full_quota(lab, space):
    """The quota is full, and its only pod goes. The controller's cache still shows it empty."""
    add_quota(space, pods=1, used=0)
    with lab.frozen_watch("resourcequotas"):
        add_pod(space, "brief")
        lab.api.delete("Pod", "brief", space.name)
        yield


def test_a_frozen_cache_of_quotas_is_named(lab, namespace):
    with frozen_full_quota(lab, namespace):
        result = check(lab, namespace, *GRACE)
        probed = lab.truestatus("caches", "-n", namespace.name, "-o", "json", *GRACE)

    assert said(result) == {"ResourceQuota/team": ("resourcequota-status-wrong", "suspect")}, result
    [finding] = result.json()["findings"]
    assert stale(result) == {(STALE, "resourcequotas")}, result
    assert finding["cause"]["instance"] == STALE
    assert {(cache["server"], cache["resource"]) for cache in probed.json()["caches"]
            if cache["state"] == "stale"} == stale(result), probed


def test_a_frozen_cache_of_cron_jobs_is_named(lab, namespace):
    """The controller writes from its old copy, and each write is refused as a conflict."""
    job = start_run(namespace)
    with lab.frozen_watch("cronjobs"):
        namespace.patch("CronJob", "report", {"metadata": {"labels": {"team": "billing"}}})
        lab.api.delete("Job", job, namespace.name, propagationPolicy="Background")
        result = check(lab, namespace, *GRACE)

    assert said(result) == {"CronJob/report": ("cronjob-status-wrong", "wrong")}, result
    assert stale(result) == {(STALE, "cronjobs.batch")}, result
    [incident] = result.json()["incidents"]
    assert incident["blame"] == {"component": "kube-apiserver", "instance": STALE}


@pytest.mark.slow
def test_a_run_that_a_frozen_cache_holds_up_is_suspect(lab, namespace):
    add_cron_job(namespace, "@yearly")
    with lab.frozen_watch("cronjobs"):
        namespace.patch("CronJob", "report", {"spec": {"schedule": "* * * * *"}})
        overdue = {"CronJob/report": ("cronjob-run-overdue", "suspect")}
        wait_until(lambda: said(check(lab, namespace, *GRACE)) == overdue, "a slot", interval=2)
        result = check(lab, namespace, *GRACE)
    assert said(result) == overdue, result
    # A stale cache fails the check by itself.
    assert (result.returncode, stale(result)) == (1, {(STALE, "cronjobs.batch")}), result


def test_failed_creates_leave_a_quota_suspect_and_explain_a_refusal(lab, namespace):
    add_pod(namespace, "taken")
    add_quota(namespace, pods=3, used=1)
    for _ in range(2):
        with pytest.raises(ApiError, match="already exists"):
            add_pod(namespace, "taken")

    # If it waited for a grace this long, the rig would time out.
    result = check(lab, namespace, "--grace", "1h")
    namespace.workload("Deployment", "web", UNSCHEDULED, service=False)
    wait_until(lambda: "ReplicaFailure" in json.dumps(namespace.get("Deployment", "web")["status"]))
    explained = lab.truestatus("explain", "-n", namespace.name, "deploy/web")
    if namespace.get("ResourceQuota", "team")["status"]["used"] != {"pods": "3"}:
        pytest.skip("the recount that comes every five minutes fell within the test")

    assert said(result) == {"ResourceQuota/team": ("resourcequota-status-wrong", "suspect")}, result
    assert (result.returncode, stale(result)) == (0, set()), result
    [field] = result.json()["findings"][0]["fields"]
    assert (str(field["reported"]), str(field["actual"])) == ("3", "1")
    assert ("whose status.used is false: resourcequota/team says that it has used pods=3, but its "
            "pods add up to 1") in " ".join(explained.stdout.split()), explained
    assert "which is not full" in explained.stdout.splitlines()[-2], explained


@pytest.mark.slow
def test_the_monitor_calls_a_frozen_quota_wrong_once_a_recount_has_passed(lab, namespace):
    def verdicts():
        return {finding["verdict"] for finding in watcher.report()["findings"]}

    with monitor(lab, "-n", namespace.name, *GRACE) as watcher, frozen_full_quota(lab, namespace):
        began = time.monotonic()
        wait_until(lambda: verdicts() == {"suspect"}, "a suspicion")
        wait_until(lambda: verdicts() == {"wrong"}, "an alarm", timeout=360, interval=2)
        assert time.monotonic() - began > 295
        [finding] = watcher.report()["findings"]
    assert (finding["rule"], finding["cause"]["instance"]) == ("resourcequota-status-wrong", STALE)


def test_a_replica_set_whose_controller_does_nothing_is_nudged(lab, namespace):
    """The controller never hears of the scaling, and the status claims that it has."""
    namespace.workload("ReplicaSet", "web", UNSCHEDULED, service=False, replicas=2)
    namespace.until("ReplicaSet", "web", replicas=2, observedGeneration=1)
    wait_until_cached(namespace, "ReplicaSet", "web")
    with lab.lost_watch("replicasets"):
        namespace.patch("ReplicaSet", "web", {"spec": {"replicas": 3}})
        namespace.patch("ReplicaSet", "web", {"status": {"observedGeneration": 2}}, "status")
        # For a grace after it made the second pod, the controller counts as at work.
        wait_until(lambda: said(check(lab, namespace, *GRACE)), "a finding", timeout=30)
        result = check(lab, namespace, *GRACE)
    assert said(result) == {"ReplicaSet/web": ("pods-not-created", "wrong")}, result
    assert (result.returncode, stale(result)) == (1, {(STALE, "replicasets.apps")}), result

    repaired = lab.truestatus("repair", "--apply", "-n", namespace.name, "-o", "json", *GRACE,
                              "--hold", "1s")
    assert [entry["outcome"] for entry in repaired.json()["repairs"]] == ["repaired"], repaired
    assert len(namespace.items("Pod")) == 3


def test_explain_names_the_api_service_that_holds_a_namespace(lab):
    name = "v1.metrics.example.com"
    lab.wait_until_quiet()
    lab.api.create({"kind": "APIService", "metadata": {"name": name}, "spec": {
        "group": "metrics.example.com", "version": "v1", "insecureSkipTLSVerify": True,
        "groupPriorityMinimum": 100, "versionPriority": 1,
        "service": {"namespace": "default", "name": "uninstalled"}}})
    try:
        with lab.namespace() as space:
            pass
        wait_until(lambda: "DiscoveryFailed" in json.dumps(lab.api.get("Namespace", space.name)))
        result = lab.truestatus("explain", f"ns/{space.name}")
        checked = lab.truestatus("check", f"apiservice/{name}", "-o", "json")
    finally:
        lab.api.delete("APIService", name)
    assert result.returncode == 0, result
    assert name in result.stdout and "uninstalled" in result.stdout, result
    assert (said(checked), checked.json()["summary"]["ok"]) == ({}, 1), checked


def test_the_old_role_gets_gaps_only_for_what_it_asks_about(lab, namespace):
    as_user = ("--kubeconfig", lab.user(OLD_ROLE), "-o", "json")
    add_quota(namespace, pods=1, used=0)
    with bound_claim(lab, namespace):
        wait_until(lambda: lab.truestatus("check", "-A", *as_user).returncode == 0, "the role")
        everything = lab.truestatus("check", "-A", *as_user)
        claims = lab.truestatus("check", "pvc", "-n", namespace.name, *as_user)
        both = lab.truestatus("check", "pvc,quota", "-n", namespace.name, *as_user)
    assert everything.json()["gaps"] == [], everything
    assert claims.returncode == 2 and "cannot list persistentvolumeclaims" in claims.stderr, claims
    assert {(gap["kind"], gap["reason"]) for gap in both.json()["gaps"]} == {
        ("PersistentVolumeClaim", "forbidden")}, both


def test_a_capture_gives_the_live_verdicts(lab, namespace, truestatus, tmp_path):
    job = start_run(namespace)
    add_quota(namespace, pods=5, used=1)
    path, flags = tmp_path / "capture.gz", ("-n", namespace.name, *GRACE)
    with bound_claim(lab, namespace), lab.stopped("controller-manager"):
        namespace.patch("PersistentVolumeClaim", "data", {"status": {"phase": "Lost"}}, "status")
        namespace.patch("ResourceQuota", "team", {"status": {"used": {"pods": "4"}}}, "status")
        lab.api.delete("Job", job, namespace.name, propagationPolicy="Background")
        with lab.spawn(BINARY, "check", "-o", "json", *flags) as checking:
            captured = lab.truestatus("capture", path, *flags)
            live = checking.wait()

    assert captured.returncode == 0, captured
    assert said(live) == {"PersistentVolumeClaim/data": ("pvc-status-wrong", "wrong"),
                          "ResourceQuota/team": ("resourcequota-status-wrong", "suspect"),
                          "CronJob/report": ("cronjob-status-wrong", "wrong")}, live
    saved = truestatus("check", "--from", path, "-o", "json")
    assert (said(saved), saved.json()["gaps"]) == (said(live), live.json()["gaps"]), saved
