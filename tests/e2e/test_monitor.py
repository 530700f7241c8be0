"""`truestatus monitor` against the lab, with Prometheus and HAProxy."""

import contextlib
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from k8slab import api, faults
from monitoring import SHIPPED, monitor, prometheus
from rig import Namespace, free_port, pod_template, wait_until
from rig.lab import require_own_lab

QUIET = "--events=false"
SERVER_1, SERVER_2 = "10.77.0.1:6443", "10.77.0.2:6443"
RULES = {"stuck-not-ready": "pod-stuck-not-ready",
         "lost-availability": "daemonset-status-wrong",
         "stale-watch": "spec-not-observed",
         "ready-on-dead-node": "pod-ready-on-dead-node"}


def set_failed(space, name, ready):
    conditions = [{"type": "Ready", "status": str(ready)}]
    space.patch("Pod", name, {"status": {"phase": "Failed", "conditions": conditions}}, "status")


def add_failed_but_ready(space, name):
    """A false status that needs no fault: no kubelet has this pod, so nothing corrects it."""
    space.apply({"kind": "Pod", "metadata": {"name": name},
                 "spec": pod_template(name, {"schedulerName": "none"})["spec"]})
    set_failed(space, name, ready=True)


def events(space, reason):
    return sorted(event["involvedObject"]["name"] for event in space.items("Event")
                  if event["reason"] == reason)


def seconds_until(check, what):
    began = time.monotonic()
    wait_until(check, what, interval=0.1)
    return time.monotonic() - began


def assert_equals_check(lab, space, monitors, wrong):
    def essence(report):
        keys = ("rule", "verdict", "object", "fields", "blame")
        return report and (report["summary"], report["gaps"],
                           [{key: finding[key] for key in keys} for finding in report["findings"]])

    checked = lab.truestatus("check", "-n", space.name, "-o", "json")
    assert checked.named() == {f"Pod/{space.name}/{name}" for name in wrong}
    for one in monitors:
        with contextlib.suppress(AssertionError):
            wait_until(lambda: essence(one.report()) == essence(checked.json()), timeout=60)
        assert essence(one.report()) == essence(checked.json())


def compact_etcd():
    def post(path, body):
        with contextlib.closing(api.connect("127.0.0.1", 2379)) as etcd:
            etcd.request("POST", f"/v3/kv/{path}", json.dumps(body))
            response = etcd.getresponse()
            assert response.status == 200, response.read()
            return json.load(response)

    post("compaction", {"revision": post("range", {"key": "AA=="})["header"]["revision"]})


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.fault(name))
                                  for name in ("stuck-not-ready", "ready-on-dead-node")])
def test_a_standing_fault_is_in_the_metrics(lab, fault, name):
    with monitor(lab, "-A", QUIET, "--grace=3s") as running:
        running.until("findings", rule=RULES[name], verdict="wrong", kind="Pod", namespace=name)


@pytest.mark.slow
@pytest.mark.parametrize("name", RULES)
def test_a_fault_shows_within_40_s_and_clears_within_5(lab, tmp_path, name):
    """With every default. The times count from when the API shows the fault, and its end."""
    def ended():
        if name == "stuck-not-ready":
            return all(condition["status"] == "True" for pod in space.items("Pod")
                       for condition in pod["status"]["conditions"])
        if name == "ready-on-dead-node":
            return any(condition["type"] == "Ready" and condition["status"] == "True"
                       for condition in lab.api.get("Node", "node-2")["status"]["conditions"])
        if name == "stale-watch":
            return space.get("Deployment", "worker")["status"]["replicas"] == 3
        return space.get("DaemonSet", "agent")["status"]["numberAvailable"] == 2

    wrong = f'truestatus_findings{{verdict="wrong",rule="{RULES[name]}",namespace="{name}"}}'
    with monitor(lab, "-A", QUIET) as running, prometheus(lab, tmp_path, running) as query, \
            lab.fault(name) as space, ThreadPoolExecutor() as background:
        shown = seconds_until(lambda: query(wrong), "the finding")
        if name == "lost-availability":
            space.patch("DaemonSet", "agent", {"metadata": {"annotations": {"touched": "yes"}}})
        mending = background.submit(faults.SCENARIOS[name].mend)
        wait_until(ended, "the end of the fault", interval=0.1)
        cleared = seconds_until(lambda: not query(f"{wrong} or truestatus_stale_caches > 0"),
                                "the finding to clear")
        mending.result()
    print(f"{name}: shown after {shown:.1f} s, cleared after {cleared:.1f} s")
    assert shown <= 40 and cleared <= 5


@pytest.mark.slow
@pytest.mark.fault("lost-availability", ends=True)
def test_lost_availability_alerts_and_is_repaired(lab, fault, tmp_path):
    scope = ("-n", fault.name, "--grace=3s", "--probe-interval=2s")
    pods = {pod["metadata"]["uid"] for pod in fault.items("Pod")}
    # Through the server with the hole, whose cache shows this monitor a status that is right.
    with monitor(lab, *scope, QUIET, "--kubeconfig", lab.kubeconfig_2) as watcher, \
            prometheus(lab, tmp_path, watcher) as query:
        wait_until(lambda: query('ALERTS{alertname="KubernetesStatusWrong",kind="DaemonSet"}'))
        wait_until(lambda: query(f'ALERTS{{server="{SERVER_2}",resource="daemonsets.apps"}}'))
        assert fault.get("DaemonSet", "agent")["status"]["numberAvailable"] == 1
        assert "truestatus-monitor" not in str(fault.items("Lease"))
        for panel in json.loads((SHIPPED / "dashboard.json").read_text())["panels"]:
            expression = panel["targets"][0]["expr"].replace("$job", "truestatus")
            if panel["title"] != "Gaps":
                wait_until(lambda: query(expression.replace("$__rate_interval", "1m")), expression)

        with monitor(lab, *scope, "--repair") as mender:
            fault.until("DaemonSet", "agent", numberAvailable=2)
            wait_until(lambda: not query('ALERTS{alertstate="firing"}'), "the alerts to end")
            mender.until("repairs_total", outcome="repaired")
            assert mender.metric("repairs_total", outcome="nudged") == 1
    for reason in ("StatusWrong", "Nudged", "StatusRecovered"):
        assert events(fault, reason) == ["agent"]
    assert {pod["metadata"]["uid"] for pod in fault.items("Pod")} == pods


@contextlib.contextmanager
def controllers_behind_haproxy(lab, folder, running):
    """The shipped configuration, but that the controllers start on apiserver-2 for certain."""
    config = folder / "haproxy.cfg"
    config.write_text((SHIPPED / "haproxy.cfg").read_text().replace("roundrobin", "first"))
    front = f"10.77.0.1:{free_port()}"
    settings = {"FRONT": front, "APISERVER_1": SERVER_2, "APISERVER_2": SERVER_1,
                "MONITOR": f"127.0.0.1:{running.port}", "RELAY_PORT": free_port()}
    direct = lab.kubeconfig_2.read_text()
    try:
        with lab.spawn("/usr/sbin/haproxy", "-db", "-f", config, env=settings) as haproxy:
            lab.kubeconfig_2.write_text(direct.replace(SERVER_2, front))
            lab.restart("controller-manager")
            yield haproxy
    finally:
        lab.kubeconfig_2.write_text(direct)
        lab.restart("controller-manager")


@pytest.mark.slow
def test_haproxy_ends_stale_watch_unaided(lab, tmp_path):
    require_own_lab()
    with monitor(lab, "-A", QUIET) as running, \
            controllers_behind_haproxy(lab, tmp_path, running) as haproxy:
        with lab.fault("stale-watch") as space:
            took = seconds_until(lambda: len(space.items("Pod")) == 3, "the scale to go through")
            print(f"scaled after {took:.1f} s")
            assert took <= 60
            assert running.get(f"/apiservers/{SERVER_2}/fresh") == (503,
                                                                    "stale: deployments.apps\n")
            assert running.status(f"/apiservers/{SERVER_1}/fresh") == 200
        wait_until(lambda: running.status(f"/apiservers/{SERVER_2}/fresh") == 200)

        assert running.process.stop().returncode == 0
        time.sleep(3)  # Enough checks to take a server out, if losing the monitor did that.
        assert f"fresh_apiservers/{SERVER_2} is DOWN" in haproxy.stdout
        assert f"fresh_apiservers/{SERVER_1} is DOWN" not in haproxy.stdout


@contextlib.contextmanager
def free_and_tied(lab, space, server, *args):
    """Two monitors that start on one server. The second knows of no other to move to."""
    args = ("-n", space.name, QUIET, f"--server=https://{server}", *args)
    with monitor(lab, *args) as free, monitor(lab, *args, f"--apiserver=https://{server}") as tied:
        yield free, tied


def test_it_outlives_a_stopped_and_restarted_server_and_a_compaction(lab, namespace):
    namespace.workload("Deployment", "web", replicas=1)
    namespace.until("Deployment", "web", availableReplicas=1)
    through_2 = Namespace(namespace.name, api.Api("10.77.0.2"))
    with free_and_tied(lab, namespace, SERVER_1) as (free, tied):
        with lab.stopped("apiserver-1"):
            add_failed_but_ready(through_2, "while-stopped")
            wait_until(lambda: tied.status("/readyz") == 503, "it to know that it is blind")
            assert (tied.status("/report"), tied.status("/healthz")) == (503, 200)
            assert tied.metric("ready") == 0
            free.until("findings", verdict="wrong")
            assert SERVER_2 in free.logged("moved")[0]["error"]
            compact_etcd()
        assert_equals_check(lab, namespace, [free, tied], ["while-stopped"])
        assert tied.metric("watch_mishaps_total", reason="expired") > 0

        add_failed_but_ready(namespace, "afterwards")
        namespace.api.delete("Pod", "while-stopped", namespace.name)
        assert_equals_check(lab, namespace, [free, tied], ["afterwards"])


def test_it_finds_out_that_its_own_watch_is_frozen(lab, namespace):
    add_failed_but_ready(namespace, "before")
    eager = ("--compare-interval=1s", "--probe-interval=1s")
    with free_and_tied(lab, namespace, SERVER_2, *eager) as (free, tied):
        tied.until("findings", verdict="wrong")
        with lab.frozen_watch("pods"):
            namespace.api.delete("Pod", "before", namespace.name)
            add_failed_but_ready(namespace, "unheard")
            assert_equals_check(lab, namespace, [free, tied], ["unheard"])
            assert SERVER_1 in free.logged("moved")[0]["error"]
            assert tied.logged("own watch was stale") and not tied.logged("moved")


@pytest.mark.parametrize("end", [pytest.param(signal.SIGKILL, id="killed"),
                                 pytest.param(signal.SIGSTOP, id="hung", marks=pytest.mark.slow)])
def test_only_the_leader_writes_and_the_other_takes_over(lab, namespace, end):
    def holder():
        return namespace.get("Lease", "truestatus-monitor")["spec"].get("holderIdentity")

    args = ("-n", namespace.name, "--probe-interval=0")
    with monitor(lab, *args) as first:
        first.until("leader")
        with monitor(lab, *args) as second:
            add_failed_but_ready(namespace, "one")
            second.until("findings", verdict="wrong")
            first.until("events_total", outcome="posted")
            assert second.metric("leader") == second.metric("events_total") == 0

            first.process.send_signal(end)
            add_failed_but_ready(namespace, "two")
            # The old leader relies on its Lease for 10 s, so no other may write before that.
            assert seconds_until(lambda: second.metric("events_total"), "the takeover") > 10
            assert holder() == second.logged("leading")[0]["identity"]
            if end == signal.SIGSTOP:
                first.process.send_signal(signal.SIGCONT)
                first.until("findings", 2, verdict="wrong")
                assert (first.metric("leader"), first.metric("events_total")) == (0, 1)
                assert first.process.stop().returncode == 0

            set_failed(namespace, "one", ready=False)
            wait_until(lambda: events(namespace, "StatusRecovered") == ["one"])
            assert events(namespace, "StatusWrong") == ["one", "two"]
            assert second.process.stop().returncode == 0
            assert not holder()


def test_a_moment_of_contradiction_is_counted_and_forbidden_kinds_are_gaps(lab, namespace):
    user = lab.user([{"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch"]},
                     {"apiGroups": ["apps"], "resources": ["replicasets"], "verbs": ["list"]}],
                    namespace.name)
    with monitor(lab, "-n", namespace.name, "--kubeconfig", user) as running:
        add_failed_but_ready(namespace, "brief")
        set_failed(namespace, "brief", ready=False)
        running.until("contradictions_total", kind="Pod")
        wait_until(lambda: running.report()["findings"] == [])
        for kind in ("Node", "ReplicaSet"):
            running.until("gaps", kind=kind, reason="forbidden")
        assert running.logged("contradiction")[0]["name"] == "brief"
        assert running.logged("without the Lease, nothing is written")
        assert running.metric("leader") == 0
