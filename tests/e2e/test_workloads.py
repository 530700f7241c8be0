"""Workload rules against the real controllers."""

import pytest

from k8slab.namespace import pod_template
from monitoring import monitor
from rig import wait_until


def check(lab, space, *flags):
    return lab.truestatus("check", "-n", space.name, "--grace", "1s", *flags)


def test_a_drain_taint_raises_no_finding(lab, namespace):
    """No NoSchedule taint wakes the controller. Only a drain's is excused."""
    def taint(key):
        taints = [{"key": key, "effect": "NoSchedule"}] if key else None
        lab.api.patch({"kind": "Node", "metadata": {"name": "node-2"}},
                      {"spec": {"taints": taints}})

    namespace.workload("DaemonSet", "logs", service=False)
    namespace.until("DaemonSet", "logs", numberAvailable=2)
    try:
        taint("karpenter.sh/disrupted")
        assert check(lab, namespace, "--strict").returncode == 0
        taint("gpu")
        assert check(lab, namespace, "-o", "json").named() == {f"DaemonSet/{namespace.name}/logs"}

        taint("karpenter.sh/disrupted")
        namespace.kubectl("annotate", "daemonset", "logs", "wake=1")
        namespace.until("DaemonSet", "logs", numberMisscheduled=1)
        assert check(lab, namespace, "--strict").returncode == 0
    finally:
        taint(None)


@pytest.mark.slow
def test_a_namespace_may_limit_a_daemon_sets_nodes(lab, namespace):
    """The lab's controller is not OpenShift's, so it is kept blind while we write its status."""
    def annotate(annotations):
        lab.api.patch({"kind": "Namespace", "metadata": {"name": namespace.name}},
                      {"metadata": {"annotations": annotations}})

    def rollout():
        return lab.truestatus("rollout", "status", "daemonset/logs", "-n", namespace.name,
                              "--timeout", "3s")

    namespace.workload("DaemonSet", "logs", service=False)
    namespace.until("DaemonSet", "logs", numberAvailable=2)
    second, = (pod for pod in namespace.items("Pod") if pod["spec"]["nodeName"] == "node-2")
    counts = ("desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled",
              "numberReady", "numberAvailable")
    with monitor(lab, "-n", namespace.name, "--grace", "1s") as watching, lab.stopped():
        lab.api.delete("Pod", second["metadata"]["name"], namespace.name, gracePeriodSeconds=0)
        namespace.patch("DaemonSet", "logs", {"status": dict.fromkeys(counts, 1)}, "status")
        assert check(lab, namespace, "-o", "json").named() == {f"DaemonSet/{namespace.name}/logs"}
        wait_until(lambda: watching.report()["findings"])

        annotate({"openshift.io/sa.scc.uid-range": "1000/1000"})
        assert "default node selector" in " ".join(check(lab, namespace).stdout.split())
        assert rollout().returncode == 0

        annotate({"openshift.io/node-selector": "kubernetes.io/hostname=node-1"})
        report = check(lab, namespace, "-o", "json").json()
        assert (report["findings"], report["summary"]["unknown"]) == ([], 0)
        assert rollout().returncode == 0
        wait_until(lambda: not watching.report()["findings"])


def test_a_user_who_may_not_read_namespaces_has_no_gap(lab, namespace):
    role = lab.user([
        {"apiGroups": [""], "verbs": ["get", "list", "watch"], "resources": ["pods", "nodes"]},
        {"apiGroups": ["apps", "coordination.k8s.io"], "verbs": ["get", "list", "watch"],
         "resources": ["*"]}])
    namespace.workload("DaemonSet", "logs", service=False)
    namespace.until("DaemonSet", "logs", numberAvailable=2)
    user = ("-n", namespace.name, "--kubeconfig", role)
    assert lab.truestatus("check", "daemonset/logs", "--strict", *user).returncode == 0
    assert lab.truestatus("rollout", "status", "daemonset/logs", *user).returncode == 0
    with monitor(lab, *user) as watching:
        kinds = {gap["kind"] for gap in watching.report()["gaps"]}
        assert "Job" in kinds and "Namespace" not in kinds


def test_a_job_is_frozen_while_it_backs_off(lab, namespace):
    """kubernetes#139428, which the lab's release has."""
    script = "trap exit TERM; until [ -e /tmp/fail ]; do sleep 0.2; done; exit 1"
    namespace.workload("Job", "crunch", service=False, parallelism=2, completions=2,
                       container={"command": ["sh", "-c", script], "readinessProbe": None})
    namespace.until("Job", "crunch", ready=2)
    name = namespace.items("Pod")[0]["metadata"]["name"]
    namespace.kubectl("exec", name, "--", "touch", "/tmp/fail")
    namespace.until("Pod", name, phase="Failed")

    findings = check(lab, namespace, "-o", "json").json()["findings"]
    assert {finding["rule"] for finding in findings} == {"job-status-wrong", "job-pods-uncounted"}
    assert all("139428" in finding["cause"]["summary"] for finding in findings)

    namespace.until("Job", "crunch", failed=1, ready=2)
    assert check(lab, namespace).returncode == 0


def test_a_missing_mirror_is_found(lab, namespace):
    def slices():
        return namespace.items("EndpointSlice", "kubernetes.io/service-name=db")

    ports = [{"port": 5432}]
    namespace.apply({"kind": "Service", "metadata": {"name": "db"}, "spec": {"ports": ports}})
    namespace.apply({"kind": "Endpoints", "metadata": {"name": "db"},
                     "subsets": [{"addresses": [{"ip": "192.0.2.40"}], "ports": ports}]})
    mirror = wait_until(slices)[0]
    assert check(lab, namespace, "--strict").returncode == 0

    with lab.frozen_watch("endpointslices"):
        lab.api.delete("EndpointSlice", mirror["metadata"]["name"], namespace.name)
        checked = check(lab, namespace, "-o", "json")
        assert checked.named() == {f"Service/{namespace.name}/db"}, checked
    wait_until(slices)
    assert check(lab, namespace).returncode == 0


def test_a_cron_job_is_judged_explained_captured_and_monitored(lab, namespace, tmp_path):
    """Its controller keeps an entry with a foreign UID for as long as a Job has that name."""
    template = pod_template("poll", {"restartPolicy": "Never"},
                            {"command": ["true"], "readinessProbe": None})
    namespace.apply({"kind": "CronJob", "metadata": {"name": "poll"},
                     "spec": {"schedule": "0 0 1 1 *", "concurrencyPolicy": "Forbid",
                              "jobTemplate": {"spec": {"template": template}}}})
    namespace.kubectl("create", "job", "by-hand", "--from=cronjob/poll")
    wait_until(lambda: namespace.get("CronJob", "poll")["status"].get("lastSuccessfulTime"),
               "the Job to succeed")
    assert check(lab, namespace, "--strict").returncode == 0

    with monitor(lab, "-n", namespace.name, "--grace", "1s") as watch:
        entry = {"kind": "Job", "namespace": namespace.name, "name": "by-hand", "uid": "other"}
        namespace.patch("CronJob", "poll", {"status": {"active": [entry]}}, "status")
        watch.until("findings", kind="CronJob", verdict="wrong")
    wrong = {f"CronJob/{namespace.name}/poll"}
    assert check(lab, namespace, "-o", "json").named() == wrong
    tree = lab.truestatus("explain", "cj/poll", "-n", namespace.name, "--grace", "1s")
    assert tree.returncode == 1 and "job/by-hand" in tree.stdout, tree
    lab.truestatus("capture", tmp_path / "cron.gz", "-n", namespace.name, "--grace", "1s")
    assert lab.truestatus("check", "--from", tmp_path / "cron.gz", "-o", "json").named() == wrong
    repair = lab.truestatus("repair", "--apply", "-n", namespace.name, "--grace", "1s", "-ojson")
    assert [entry["outcome"] for entry in repair.json()["repairs"]] == ["advice-only"], repair

    earlier_role = lab.user([
        {"apiGroups": ["", "apps", "policy", "autoscaling", "discovery.k8s.io",
                       "coordination.k8s.io"], "resources": ["*"], "verbs": ["get", "list"]},
        {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["get", "list"]}])
    unasked = check(lab, namespace, "--strict", "--kubeconfig", earlier_role)
    assert unasked.returncode == 0 and "cronjobs, which could not be" in unasked.stdout, unasked
    assert check(lab, namespace, "cj,job", "--strict", "--kubeconfig", earlier_role).returncode == 3
