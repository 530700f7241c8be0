"""How truestatus treats an API server in trouble. None of this needs the lab.

`./dev threads` runs these under ThreadSanitizer too.
"""

import itertools
import json
import ssl
import subprocess
import threading
import time
from collections import defaultdict

import pytest

from monitoring import monitor
from rig import BINARY, wait_until
from stand_ins import hang_up
from toy_cluster import ToyCluster, failed_but_ready, start_stream, status

pytestmark = pytest.mark.usefixtures("binary")

NO_PROBES = "--probe-interval=0"
QUIET = ("--events=false", NO_PROBES)
TOKEN = "the-users-own-token"


def self_signed(folder, name):
    """The TLS context of a server on loopback, and the file that vouches for it."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", key,
                    "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1",
                    "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    tls.num_tickets = 0  # A session that is resumed shows no certificate.
    return tls, certificate


def advertise(cluster, other):
    cluster.put("endpointslices", {
        "metadata": {"name": "kubernetes", "namespace": "default"}, "addressType": "IPv4",
        "endpoints": [{"addresses": ["127.0.0.1"]}], "ports": [{"port": other.server_address[1]}]})


def test_an_advertised_address_gets_a_credential_only_if_verified_or_named(host, tmp_path):
    tls, authority = self_signed(tmp_path, "cluster")
    with ToyCluster(tls=tls) as cluster, ToyCluster(tls=self_signed(tmp_path, "x")[0]) as stranger:
        advertise(cluster, stranger)
        flags = (*cluster.flags, "--token", TOKEN)
        insecure = (*flags, "--insecure-skip-tls-verify")
        verified = host.truestatus("caches", *flags, "--certificate-authority", authority)
        assert "not trusted" in verified.stdout, verified
        result = host.truestatus("caches", *insecure)
        with monitor(host, *insecure, "--events=false") as running:
            running.until("apiserver_reachable")
        assert not stranger.calls
        assert "--apiserver" in result.stdout, result

        host.truestatus("caches", *insecure, "--apiserver", stranger.url)
        assert stranger.calls[0].headers["Authorization"] == f"Bearer {TOKEN}"


def test_a_plugin_that_the_kuberc_denies_is_not_run(truestatus, tmp_path):
    tls, authority = self_signed(tmp_path, "cluster")
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube" / "config").write_text(json.dumps({
        "current-context": "c", "contexts": [{"name": "c", "context": {"user": "u"}}],
        "users": [{"name": "u", "user": {"exec": {
            "apiVersion": "client.authentication.k8s.io/v1beta1", "command": "touch",
            "args": [str(tmp_path / "ran")]}}}]}))

    def runs(policy):
        (tmp_path / ".kube" / "kuberc").write_text(
            f"apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n{policy}\n")
        with ToyCluster(tls=tls) as cluster:
            result = truestatus("check", *cluster.flags, "--certificate-authority", authority,
                                env={"HOME": tmp_path, "KUBECONFIG": None})
        assert result.returncode == 2 and "'touch'" in result.stderr.replace("/usr/bin/", "")
        return (tmp_path / "ran").exists()

    allowlist = "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [{command: %s}]"
    assert not runs("credentialPluginPolicy: DenyAll")
    assert not runs(allowlist % "ls")
    assert runs(allowlist % "touch")


def test_a_rotated_authority_is_read_again(host, tmp_path):
    tls, authority = self_signed(tmp_path, "old")
    _, new = self_signed(tmp_path, "new")
    rotated = threading.Event()

    def close_after_rotation(call, handler):
        handler.close_connection = rotated.is_set()

    with ToyCluster(close_after_rotation, tls) as cluster, \
            monitor(host, *cluster.flags, *QUIET, "--certificate-authority", authority) as running:
        tls.load_cert_chain(new, new.with_suffix(".key"))
        authority.write_text("")  # As a writer that is not atomic leaves it for a moment.
        rotated.set()
        wait_until(lambda: "not trusted" in running.get("/readyz")[1], "the old one to fail", 60)
        authority.write_text(new.read_text())
        wait_until(lambda: running.status("/readyz") == 200, "the new one to be used", 30)


def test_nothing_is_asked_again_before_its_retry_after(host):
    times = defaultdict(list)

    def overloaded(call, handler):
        if "watch" in call.query or call.path.endswith(("/version", "/truestatus-monitor")):
            times[call.method, call.target].append(time.monotonic())
            handler.reply(429, status(429, "too many requests"), {"Retry-After": 3})
            return True

    with ToyCluster(overloaded) as cluster, \
            monitor(host, *cluster.flags, NO_PROBES, ready=False) as running:
        wait_until(lambda: times and min(map(len, list(times.values()))) >= 2, "second tries")
        assert len(cluster.asked("pods", watch=False)) == 1, "a 429 says nothing of the version"
        assert running.status("/readyz") == 503
    gaps = [later - earlier for tries in times.values()
            for earlier, later in itertools.pairwise(tries)]
    assert min(gaps) >= 3
    assert len({round(gap, 1) for gap in gaps}) > 4, "they come back together"


def test_a_server_that_fails_every_watch_is_asked_ever_more_rarely(host):
    times = []

    def failing(call, handler):
        if "watch" in call.query and call.path.endswith("/pods"):
            times.append(time.monotonic())
            handler.reply(429, status(429))
            return True

    with ToyCluster(failing) as cluster, monitor(host, *cluster.flags, *QUIET, ready=False):
        wait_until(lambda: len(times) >= 3, "three watches")
    assert times[1] - times[0] >= 0.8 and times[2] - times[1] >= 1.6


def as_an_event(handler):
    start_stream(handler)
    error = {"type": "ERROR", "object": status(504, "Timeout: Too large resource version")}
    handler.wfile.write(json.dumps(error).encode() + b"\n")


@pytest.mark.parametrize("refuse", [
    as_an_event, lambda handler: handler.reply(504, status(504, "Too large resource version")),
    start_stream], ids=["event", "status", "empty"])
def test_a_version_that_cannot_be_watched_is_given_up(host, refuse):
    def refuse_the_first_version(call, handler):
        if call.path.endswith("/pods") and call.query.get("resourceVersion") == "1":
            cluster.put("pods", failed_but_ready("web"))
            refuse(handler)
            return True

    with ToyCluster(refuse_the_first_version) as cluster, \
            monitor(host, *cluster.flags, *QUIET, "--compare-interval=1h", ready=False) as running:
        wait_until(lambda: running.metric("findings", verdict="wrong"), "the new list", 20)


@pytest.mark.parametrize("pages", [[[]], [["a"], ["b"]]], ids=["empty", "in-a-circle"])
def test_a_list_with_no_end_is_an_error(truestatus, pages):
    def endless(call, handler):
        if call.path.endswith("/pods"):
            number = int(call.query.get("continue", 0))
            handler.reply(200, {
                "metadata": {"resourceVersion": "1", "continue": str(number + 1)},
                "items": [failed_but_ready(name) for name in pages[number % len(pages)]]})
            return True

    with ToyCluster(endless) as cluster:
        result = truestatus("check", *cluster.flags, timeout=30)
    assert result.returncode == 2 and "for ever" in result.stdout + result.stderr, result


def test_the_monitor_is_blind_soon_after_etcd_stops(host):
    stopped = threading.Event()

    def without_etcd(call, handler):
        if stopped.is_set() and call.path != "/version":
            handler.reply(500, status(500, "etcdserver: request timed out"))
            return True

    with ToyCluster(without_etcd) as cluster, \
            monitor(host, *cluster.flags, *QUIET, "--compare-interval=1h") as running:
        stopped.set()
        wait_until(lambda: "etcdserver" in running.get("/readyz")[1], "blindness", 20)
        stopped.clear()
        wait_until(lambda: running.status("/readyz") == 200, "sight", 30)


@pytest.mark.parametrize("stored", [False, True], ids=["refused", "answer-lost"])
def test_a_warning_whose_post_fails_is_there_once_in_the_end(host, stored):
    def posts():
        return [call for call in cluster.calls if call.method == "POST" and "events" in call.path]

    def fail_the_first(call, handler):
        if posts() != [call]:
            return False
        if stored:
            cluster.put("events", json.loads(call.body))
            hang_up(handler)
        else:
            handler.reply(500, status(500))
        return True

    with ToyCluster(fail_the_first) as cluster, \
            monitor(host, *cluster.flags, NO_PROBES) as running:
        cluster.put("pods", failed_but_ready("web"))
        wait_until(lambda: cluster.items("events"), "the warning", 30)
        cluster.put("pods", {**failed_but_ready("web"), "status": {"phase": "Failed"}})
        wait_until(lambda: len(cluster.items("events")) > 1, "the recovery", 30)
        assert [event["reason"] for event in cluster.items("events")] \
            == ["StatusWrong", "StatusRecovered"]
        assert running.metric("events_total", outcome="failed") == 1


@pytest.mark.parametrize("writes", [1, pytest.param(5, marks=pytest.mark.slow)])
def test_a_slow_server_still_has_a_leader(host, writes):
    def slow(call, _):
        if call.method != "GET":
            time.sleep(3)

    with ToyCluster(slow) as cluster, monitor(host, *cluster.flags, NO_PROBES) as running:
        wait_until(lambda: running.metric("leader"), "a leader", 30)
        wait_until(lambda: cluster.version > writes, "renewals")
        assert len(running.logged("leading")) == 1 and not running.logged("no longer leading")
        assert not running.logged("without the Lease, nothing is written")
        reads = [call for call in cluster.calls
                 if call.method == "GET" and call.path.endswith("/truestatus-monitor")]
        assert len(reads) == 1, "a renewal is one request"


def test_rollout_status_polls_a_workload_while_its_watches_are_audited(host):
    """Under ThreadSanitizer, this shows a write to the store that a comparison could meet."""
    web = {"metadata": {"name": "web", "generation": 1}, "status": {"observedGeneration": 1},
           "spec": {"replicas": 1, "selector": {"matchLabels": {"app": "web"}}, "template": {}}}

    def only_get(call, handler):
        if call.path.endswith("/deployments"):
            handler.reply(403, status(403, "forbidden"))
            return True
        if call.path.endswith("/deployments/web"):
            cluster.put("deployments", web)

    def audits():
        return sum("PartialObjectMetadata" in call.headers["Accept"]
                   for call in cluster.asked("replicasets", watch=False))

    with ToyCluster(only_get) as cluster, \
            host.spawn(BINARY, "rollout", "status", "deploy/web", *cluster.flags) as waiting:
        wait_until(lambda: audits() or not waiting.running, "an audit")
        polled = cluster.version
        wait_until(lambda: cluster.version > polled + 1 or not waiting.running, "two more polls")
        assert waiting.running and "0 out of 1 new replicas" in waiting.stdout, waiting.stop()


def test_the_monitor_stays_right_under_churn_with_every_thread_at_work(host):
    """Under ThreadSanitizer, its feeds, audits, cache probes, Events and pages all meet here."""
    def churn_until_probed_and_announced():
        cluster.put("pods", {"metadata": {"name": "busy"}, "status": {"phase": "Pending"}})
        running.report()
        probes = [call for call in cluster.asked("pods", watch=False)
                  if call.query.get("resourceVersion") == "0"]
        return running.metric("events_total", outcome="posted") == 3 and len(probes) >= 3

    often = ("--probe-interval=1s", "--compare-interval=1s")
    with ToyCluster() as cluster, monitor(host, *cluster.flags, *often) as running:
        for name in "abc":
            cluster.put("pods", failed_but_ready(name))
        wait_until(churn_until_probed_and_announced, "three warnings and three probes", 30)
        findings = wait_until(running.report, "the report")["findings"]
    wrong = [finding["object"]["name"] for finding in findings if finding["verdict"] == "wrong"]
    assert sorted(wrong) == ["a", "b", "c"]
