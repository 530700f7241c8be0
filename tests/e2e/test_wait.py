"""`wait` in the lab, beside the real `helm --wait` and `kubectl wait`."""

import contextlib
import json
import ssl
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import releases
from k8slab import api
from releases import RELEASES, as_manifest, job, service, shell, workload, write_chart
from rig import BINARY, wait_until
from stand_ins import StandIn, lab_tls
from test_deploy import helm  # noqa: F401

GATED = {"readinessGates": [{"conditionType": "example.com/open"}]}
OPEN = {"status": {"conditions": [{"type": "example.com/open", "status": "True"}]}}

# release: (our exit code, the reason's code, words that we print, helm's exit code)
ENDS = {
    "healthy": (0, None, "1 backend", 0),
    "bad-image": (1, "image-pull", "lab.invalid/absent:1", 1),
    "crash-loop": (1, "crash-loop", "  | cannot reach the database", 1),
    "missing-secret": (1, "missing-secret", 'secret "absent" not found', 1),
    "unbound-claim": (1, "missing-class", "there is no storageclass gp3-typo", 1),
    "failed-job": (1, "exited", "  | no such \\x1b[2J table", 1),
    "failed-resource": (1, "failed", "the disk is full", 0),
    "silent-resource": (3, "no-status", "passive: true", 0),
}
QUICK = ("healthy", "bad-image", "failed-job", "failed-resource", "silent-resource")


def start(lab, space, *args, program=BINARY, **options):
    return lab.spawn(program, "wait", "-n", space.name, *args, **options)


def run(lab, space, *args, **options):
    with start(lab, space, *args, **options) as process:
        return process.wait()


def timed(call, *args, **options):
    began = time.monotonic()
    return call(*args, **options), time.monotonic() - began


def apply(space, *objects):
    space.kubectl("apply", "-f", "-", stdin=as_manifest(objects))
    return as_manifest(objects)


def reasons(result):
    return [one["reason"]["code"] for one in result.json()["objects"] if one["state"] != "done"]


def open_gate(space, pod):
    space.kubectl("patch", "pod", pod, "--subresource=status", "-p", json.dumps(OPEN))


def streaming_relay():
    """The lab's API in plain HTTP, watches included. It keeps each request."""
    tls = lab_tls("admin", ssl.Purpose.SERVER_AUTH)

    def forward(call, handler):
        with contextlib.closing(api.connect(f"{api.NET}.1", 6443, tls=tls, timeout=300)) as up:
            up.request("GET", call.target, headers={"Accept": call.headers["Accept"]})
            response = up.getresponse()
            if "watch" not in call.query:
                return handler.reply(response.status, response.read())
            handler.send_response(response.status)
            handler.end_headers()
            handler.close_connection = True
            with contextlib.suppress(OSError, api.http.client.HTTPException):
                while piece := response.read1():
                    handler.wfile.write(piece)

    relay = StandIn(forward, in_lab=True)
    relay.daemon_threads = True
    return relay


def through(relay):
    return {"env": {"KUBECONFIG": "/dev/null"}}, ("--server", relay.url)


@pytest.fixture(scope="module")
def widgets(lab):
    """A custom kind with no operator, so that a manifest can set its status."""
    manifest = as_manifest([releases.WIDGETS, releases.LATE_CLASS])
    lab.kubectl("apply", "-f", "-", stdin=manifest)
    result = lab.truestatus("wait", "-f", "-", stdin=manifest)
    assert result.returncode == 0 and "established" in result.stderr, result
    yield
    lab.kubectl("delete", "--wait=false", "-f", "-", stdin=manifest)


def race(lab, helm, space, chart, *ours, timeout):  # noqa: F811
    """Installs or upgrades with `helm --wait`, and pipes the release into `wait` meanwhile."""
    def manifest():
        return lab.run(helm, "get", "manifest", "shop", "-n", space.name).stdout

    before = manifest()
    with ThreadPoolExecutor() as pool:
        stock = pool.submit(timed, lab.run, helm, "upgrade", "--install", "shop", chart, "-n",
                            space.name, "--wait", "--wait-for-jobs", f"--timeout={timeout}s")
        wait_until(lambda: "STATUS: pending" in lab.run(helm, "status", "shop", "-n", space.name
                                                        ).stdout or stock.done(), "helm to begin")
        if before and before != manifest():
            wait_until(lambda: space.items("Deployment")[0]["metadata"]["generation"] > 1,
                       "helm to apply the change")
        return (timed(run, lab, space, "-f", "-", "-o", "json", f"--timeout={timeout}s", *ours,
                      stdin=manifest()), stock.result())


def race_all(lab, helm, folder, names, *ours, timeout):  # noqa: F811
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(len(names)) as pool:
        races = {name: pool.submit(race, lab, helm, stack.enter_context(lab.namespace(name)),
                                   write_chart(folder / name, RELEASES[name]), *ours,
                                   timeout=timeout) for name in names}
        return {name: one.result() for name, one in races.items()}


def tell(name, ours, stock):
    print(f"\n{name}: ours exits {ours[0].returncode} after {ours[1]:.1f} s; helm exits "
          f"{stock[0].returncode} after {stock[1]:.1f} s: {stock[0].stderr.strip()[:200]}")


def assert_right(name, ours):
    code, reason, words, _ = ENDS[name]
    assert ours.returncode == code and not ours.json()["timedOut"], ours
    assert (reason in reasons(ours) if reason else not reasons(ours)) and words in ours.stderr, ours
    assert "  | " not in ours.stdout and "\x1b" not in ours.stderr, ours


@pytest.mark.slow
def test_ends_rightly_where_helm_waits_or_is_fooled(lab, helm, widgets, tmp_path):  # noqa: F811
    for names in (list(ENDS)[:4], list(ENDS)[4:]):
        for name, (ours, stock) in race_all(lab, helm, tmp_path, names, timeout=90).items():
            tell(name, ours, stock)
            assert_right(name, ours[0])
            assert stock[0].returncode == ENDS[name][3], stock[0]


@pytest.mark.slow
def test_passes_a_stuck_count_that_holds_helm(lab, helm, namespace, tmp_path):  # noqa: F811
    chart = write_chart(tmp_path, [workload("agent", kind="DaemonSet", minReadySeconds=3)])
    assert race(lab, helm, namespace, chart, timeout=60)[0][0].returncode == 0
    time.sleep(6)  # The controller's last timed re-check.
    with lab.lost_watch("daemonsets"):
        namespace.patch("DaemonSet", "agent",
                        {"status": {"numberAvailable": 1, "numberUnavailable": 1}}, "status")
        time.sleep(2)
    ours, stock = race(lab, helm, namespace, chart, timeout=30)
    tell("lost-availability", ours, stock)
    assert (ours[0].returncode, stock[0].returncode) == (0, 1), f"{ours[0]}\n{stock[0]}"
    assert "numberAvailable" in ours[0].stdout


@pytest.mark.slow
def test_names_a_stale_cache_that_holds_helm(lab, helm, namespace, tmp_path):  # noqa: F811
    chart = write_chart(tmp_path, [workload()])
    assert race(lab, helm, namespace, chart, timeout=60)[0][0].returncode == 0
    with lab.frozen_watch("deployments"):
        ours, stock = race(lab, helm, namespace, write_chart(tmp_path, [workload(replicas=3)]),
                           timeout=30)
    tell("stale-watch", ours, stock)
    assert (ours[0].returncode, stock[0].returncode) == (1, 1), f"{ours[0]}\n{stock[0]}"
    assert reasons(ours[0]) == ["stale-cache"] and "10.77.0.2" in ours[0].stdout


def test_ends_rightly_on_the_quick_releases(lab, widgets):
    def release(name, space):
        return run(lab, space, "-f", "-", "-o", "json", "--grace=2s", "--timeout=90s",
                   stdin=apply(space, *RELEASES[name]))

    with contextlib.ExitStack() as stack, ThreadPoolExecutor(len(QUICK)) as pool:
        spaces = [stack.enter_context(lab.namespace(name)) for name in QUICK]
        for name, ours in zip(QUICK, pool.map(release, QUICK, spaces)):
            assert_right(name, ours)


@pytest.mark.fault("lost-availability")
def test_succeeds_past_a_stuck_count(lab, fault):
    ours = run(lab, fault, "ds/agent", "svc/agent")
    assert ours.returncode == 0 and "numberAvailable is 1, should be 2" in ours.stdout, ours


@pytest.mark.slow
@pytest.mark.fault("stale-watch")
@pytest.mark.parametrize("server", ["kubeconfig", "kubeconfig_2"])
def test_names_the_server_whose_cache_hides_the_spec(lab, fault, server):
    ours = run(lab, fault, "deploy/worker", "--timeout=60s", "--kubeconfig", getattr(lab, server))
    assert ours.returncode == 1 and "10.77.0.2" in ours.stdout, ours


@pytest.fixture(scope="module")
def space(lab, widgets):
    """A namespace in which everything has come to rest."""
    with lab.namespace("wait") as space:
        apply(space, *releases.SETTINGS, workload(), service(), job("true", "good"),
              job("echo the-last-line; exit 7", "bad"), workload("idle", replicas=0),
              service("idle"), service("typo"), releases.claim("late"), releases.widget())
        space.until("Deployment", "web", availableReplicas=1)
        space.until("Job", "good", succeeded=1)
        wait_until(lambda: '"Failed"' in json.dumps(space.get("Job", "bad")), "the Job to fail")
        yield space


@pytest.mark.parametrize("args", [
    "--for=condition=Available deploy/web deploy/idle",
    "--for=condition=ready pod -l app=web",
    "--for=condition=Progressing=false deploy/web --timeout=0",
    "--for=condition=Failed job bad",
    "--for=condition=Available deploy --all",
    "--for=create cm/settings",
    "--for=delete deploy/absent",
    "--for=delete deploy/web --timeout=1s",
    "--for=jsonpath={.status.phase}=Running pod --field-selector=status.phase=Running",
    '--for=jsonpath={.status.conditions[?(@.type=="Available")].status}=True deploy/web',
    "--for=jsonpath={.status.readyReplicas} deploy/web",
    "--for=jsonpath={.metadata.name}=db widget/db",
])
def test_stands_in_for_kubectl(lab, space, args):
    with start(lab, space, *args.split(), program="kubectl") as process:
        ours, stock = run(lab, space, *args.split()), process.wait()
    assert (ours.returncode, ours.stdout) == (stock.returncode, stock.stdout), f"{ours}\n{stock}"
    if stock.returncode and "--timeout=0" not in args:
        assert ours.stderr.splitlines()[-1] == stock.stderr.splitlines()[-1], f"{ours}\n{stock}"


def test_ends_when_a_condition_can_no_longer_come(lab, space):
    for args in (["condition=Complete", "job/bad"], ["condition=Ready", "pod", "-l", "app=bad"]):
        ours = run(lab, space, "--for", *args)
        assert ours.returncode == 1 and "exited with 7" in ours.stderr and not ours.stdout, ours
        assert "the-last-line" in ours.stderr, ours
    assert "the-last-line" not in run(lab, space, "job/bad", "--logs=false").stderr


@pytest.mark.parametrize("args, code, reason", [
    ("svc/idle", 0, "scaled-to-zero"), ("svc/typo", 1, "no-match"), ("pvc/data", 0, "no-consumer"),
    ("deploy -l app=nothing", 1, "no-match"), ("cm/absent", 1, "not-found"),
    ("sa/web", 0, "exists"), ("widget/db", 3, "no-status"),
    ("deploy/web --as=nobody", 3, "forbidden"),
])
def test_looks_once(lab, space, args, code, reason):
    ours = run(lab, space, *args.split(), "--timeout=0", "-o", "json")
    assert (ours.returncode, ours.json()["objects"][0]["reason"]["code"]) == (code, reason), ours


def test_takes_the_declaration_that_it_suggests(lab, space, tmp_path):
    hint = run(lab, space, "widget/db", "--grace=1s").stderr
    [line] = [line for line in hint.splitlines() if line.startswith("  {apiVersion")]
    (tmp_path / "kinds.yaml").write_text(line)
    assert run(lab, space, "widget/db", "--kinds", tmp_path).returncode == 0


def test_names_the_line_of_an_unknown_kind(lab, space):
    for kind, nearest in (("apps/v1\nkind: Deploymnt", "Deployment"),
                          ("wait.example.com/v1\nkind: Widgit", "widgets.wait.example.com")):
        ours = run(lab, space, "-f", "-", stdin=f"# x\n---\napiVersion: {kind}\n"
                                                "metadata: {name: web}\n")
        assert ours.returncode == 2 and "line 3" in ours.stderr, ours
        assert f"did you mean '{nearest}'?" in ours.stderr, ours


def test_reads_a_kustomization(lab, space, tmp_path):
    (tmp_path / "kustomization.yaml").write_text("resources: [all.yaml]\nnamePrefix: w\n")
    (tmp_path / "all.yaml").write_text(as_manifest([workload("eb")]))
    assert run(lab, space, "-k", tmp_path).returncode == 0
    rollout = lab.truestatus("rollout", "status", "-n", space.name, "-k", tmp_path)
    assert rollout.stdout == 'deployment "web" successfully rolled out\n', rollout
    assert run(lab, space, "-k", tmp_path / "absent").returncode == 2


def test_asks_for_no_secret_and_no_contents(lab, space):
    with streaming_relay() as relay:
        options, server = through(relay)
        ours = run(lab, space, "-f", "-", *server, stdin=as_manifest(releases.SETTINGS), **options)
    assert ours.returncode == 0, ours
    assert not [call for call in relay.calls if "secrets" in call.path]
    accepts = [call.headers["Accept"] for call in relay.calls if "configmaps" in call.path]
    assert accepts and all("as=PartialObjectMetadata" in accept for accept in accepts)


def test_draws_a_table_in_place_on_a_terminal(lab, space):
    script = ("import pty, sys; pty.spawn(sys.argv[1:])")
    shown = lab.run("/usr/bin/python3", "-c", script, BINARY, "wait", "-n", space.name,
                    "deploy/web", "svc/typo", "--timeout=2s", env={"TERM": "xterm"}).stdout
    assert shown.count("\x1b[3A\x1b[J") >= 2 and "Timed out" in shown.split("\x1b[J")[-1], shown


def test_waits_for_what_comes_and_goes(lab, namespace):
    with start(lab, namespace, "job/brief") as process:
        process.wait_for_output("it does not exist")
        apply(namespace, job("true", "brief", ttlSecondsAfterFinished=0), releases.SETTINGS[0])
        assert process.wait().returncode == 0
    with start(lab, namespace, "--for=delete", "cm/settings") as process:
        process.wait_for_output("it exists")
        namespace.api.delete("ConfigMap", "settings", namespace.name)
        assert process.wait().stdout == "configmap/settings condition met\n"


@pytest.mark.slow
def test_a_hold_catches_a_pod_that_crashes_after_six_seconds(lab, namespace):
    apply(namespace, workload(container=shell("sleep 6; exit 1")), workload("steady"))
    with start(lab, namespace, "deploy/web", "--hold=15s", "--timeout=40s") as held:
        assert run(lab, namespace, "deploy/web").returncode == 0
        steady, took = timed(run, lab, namespace, "deploy/steady", "--hold=15s")
        assert steady.returncode == 0 and took >= 15, steady
        ours = held.wait()
    assert ours.returncode == 1 and "the hold begins anew" in ours.stderr, ours


@pytest.mark.slow
def test_survives_a_restart_of_the_api_server(lab, namespace):
    manifest = apply(namespace, workload(pod=GATED), service(), releases.SETTINGS[0])
    with start(lab, namespace, "-f", "-", stdin=manifest) as process:
        process.wait_for_output("readiness gate")
        lab.restart("apiserver-1")
        open_gate(namespace, namespace.items("Pod")[0]["metadata"]["name"])
        assert process.wait().returncode == 0


@pytest.mark.slow
def test_200_objects_end_promptly_and_ask_by_kind(lab, namespace):
    objects = [one for n in range(20) for one in (
        workload(f"app-{n}", GATED if n < 3 else None, {"readinessProbe": None}),
        service(f"app-{n}"))]
    objects += [releases.item("v1", kind, f"extra-{n}")
                for n in range(80) for kind in ("ConfigMap", "ServiceAccount")]
    apply(namespace, *objects)
    for n in range(3, 20):
        namespace.until("Deployment", f"app-{n}", availableReplicas=1)
    asked = {}
    for n, pause in enumerate((1, 20, 60)):
        [pod] = [one["metadata"]["name"] for one in namespace.items("Pod", f"app=app-{n}")]
        others = {f"app-{later}" for later in range(n + 1, 3)}
        manifest = as_manifest(one for one in objects if one["metadata"]["name"] not in others)
        with streaming_relay() as relay:
            options, server = through(relay)
            with start(lab, namespace, "-f", "-", *server, stdin=manifest, **options) as process:
                process.wait_for_output("readiness gate")
                time.sleep(pause)
                open_gate(namespace, pod)
                wait_until(lambda: any(one["type"] == "Ready" and one["status"] == "True" for one
                                       in namespace.get("Pod", pod)["status"]["conditions"]),
                           "the pod to be ready", interval=0.01)
                _, late = timed(wait_until, lambda: not process.running, "the end", interval=0.01)
                assert process.wait().returncode == 0
        asked[pause] = len(relay.calls)
        verbs = Counter("watch" if "watch" in call.query else "get" for call in relay.calls)
        print(f"\nafter {pause} s: ended {late:.2f} s after the last pod; requests: {dict(verbs)}")
        assert late < 0.5
    assert asked[1] < 100 and asked[60] - asked[1] < 15, asked
