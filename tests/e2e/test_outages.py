"""What fails a whole cluster, and the clocks that only look as if it had failed."""

import contextlib
import threading
import time
from datetime import datetime, timedelta, timezone
from xml.etree import ElementTree

import pytest

from monitoring import monitor, prometheus
from rig import wait_until
from stand_ins import Handler, relay


def firing(query, alert):
    return query(f'ALERTS{{alertname="{alert}",alertstate="firing"}}')


def causes(result):
    return [incident["cause"] for incident in result.json()["incidents"]]


def minutes_ago(minutes, form="%Y-%m-%dT%H:%M:%SZ"):
    return (datetime.now(timezone.utc) - timedelta(minutes=minutes)).strftime(form)


@pytest.fixture
def shop(namespace):
    namespace.workload("Deployment", "web", replicas=1)
    namespace.until("Deployment", "web", availableReplicas=1)
    return namespace


@contextlib.contextmanager
def node_with_slow_clock(lab):
    """Its Lease advances, five minutes behind, and bears no stamp of the API server's."""
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": minutes_ago(6),
             "lastTransitionTime": minutes_ago(60)}
    lease = {"kind": "Lease", "metadata": {"name": "slow", "namespace": "kube-node-lease"},
             "spec": {"holderIdentity": "slow", "leaseDurationSeconds": 8}}
    stop = threading.Event()

    def renew():
        lab.api.patch(lease, {"metadata": {"managedFields": [{}]},
                              "spec": {"renewTime": minutes_ago(5, "%Y-%m-%dT%H:%M:%S.%fZ")}})

    def keep_renewing():
        while not stop.wait(2):
            renew()

    lab.api.create(lease)
    renew()
    lab.api.create({"kind": "Node", "metadata": {"name": "slow"}, "spec": {"unschedulable": True},
                    "status": {"conditions": [ready]}})
    kubelet = threading.Thread(target=keep_renewing)
    kubelet.start()
    try:
        yield
    finally:
        stop.set()
        kubelet.join()
        lab.api.delete("Node", "slow")
        lab.api.delete("Lease", "slow", "kube-node-lease")


def test_a_kubelet_with_a_slow_clock_is_not_silent(lab, tmp_path):
    with node_with_slow_clock(lab):
        assert "managedFields" not in lab.api.get("Lease", "slow", "kube-node-lease")["metadata"]
        live = lab.truestatus("check", "node/slow", "--strict", "-o", "json")
        lab.truestatus("capture", tmp_path / "slow.gz", "node/slow")
    replayed = lab.truestatus("check", "--strict", "--from", tmp_path / "slow.gz", "-o", "json")
    for result in (live, replayed):
        assert (result.returncode, result.json()["summary"]["ok"]) == (0, 1), result


def test_a_date_header_that_is_ahead_stops_no_controller_manager(lab, shop):
    class Ahead(Handler):
        def date_time_string(self, timestamp=None):
            return super().date_time_string(time.time() + 90)

    with relay() as proxy:
        proxy.RequestHandlerClass = Ahead
        result = lab.truestatus("check", "-n", shop.name, "--server", proxy.url, "-o", "json")
        repair = lab.truestatus("repair", "-n", shop.name, "--server", proxy.url)
    assert (result.returncode, causes(result), repair.returncode) == (0, [], 0), result
    judged_at = datetime.fromisoformat(result.json()["now"])
    assert abs(datetime.now(timezone.utc) - judged_at) < timedelta(seconds=45)


def test_a_stopped_controller_manager_is_a_failure_by_itself(lab, shop, tmp_path):
    with monitor(lab, "-n", shop.name) as watch, prometheus(lab, tmp_path, watch) as query:
        assert "\ntruestatus_controller_manager_stopped 0" in watch.get("/metrics")[1]
        with lab.stopped("controller-manager"):
            wait_until(lambda: firing(query, "KubernetesControllerManagerStopped"), "the alert")
            result = lab.truestatus("check", "-n", shop.name, "-o", "json")
            junit = lab.truestatus("check", "-n", shop.name, "-o", "junit")
        wait_until(lambda: not watch.metric("controller_manager_stopped"), "the series to clear")
    assert (result.returncode, result.json()["findings"]) == (1, []), result
    assert causes(result) == ["controller-manager-stopped"]
    assert ElementTree.fromstring(junit.stdout).get("failures") == "1"


@pytest.mark.fault("restored-etcd", ends=True)
def test_a_restore_of_etcd_is_one_incident_for_every_verb(lab, fault, tmp_path):
    caches = lab.truestatus("caches", "--strict")
    assert caches.returncode == 1 and caches.stdout.count("Restart all API servers") == 1, caches

    check = lab.truestatus("check", "-n", fault.name, "-o", "json")
    assert (check.returncode, causes(check)) == (1, ["etcd-restored"]), check
    assert check.json()["staleCaches"][0]["staleness"] == "ahead"

    rollout = lab.truestatus("rollout", "status", "-n", fault.name, "deploy/shop", "--timeout=20s")
    assert rollout.returncode == 1 and "restored from a backup" in rollout.stderr, rollout
    assert "successfully" not in rollout.stdout

    explain = lab.truestatus("explain", "node/node-1")
    assert "restored from a backup" in " ".join(explain.stdout.split()), explain
    assert "no heartbeat" not in explain.stdout

    repair = lab.truestatus("repair", "-n", fault.name, "--apply", "-o", "json")
    assert (repair.returncode, repair.json()["summary"]["writes"]) == (1, 0), repair

    with monitor(lab, ready=False) as watch, prometheus(lab, tmp_path, watch) as query:
        wait_until(lambda: firing(query, "KubernetesEtcdRestored"), "the alert")
        assert not firing(query, "KubernetesWatchCacheStale")
