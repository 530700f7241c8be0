"""`rollout status` beside the real kubectl: the same as it, unless it is misled."""

import contextlib
import json
import signal
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import BINARY, on_node, wait_until

KINDS = ("Deployment", "DaemonSet", "StatefulSet")
QUICK_PROBE = {"readinessProbe": {"httpGet": {"port": 8080}, "periodSeconds": 1,
                                  "timeoutSeconds": 5, "failureThreshold": 1}}
NO_IMAGE = {"image": "lab.invalid/absent:1", "imagePullPolicy": "Never"}
GATED = {"readinessGates": [{"conditionType": "example.com/open"}]}
NEW_TEMPLATE = {"spec": {"template": {"metadata": {"annotations": {"release": "2"}}}}}
TIMED_OUT = "error: timed out waiting for the condition"


def start(lab, space, *args, program=BINARY, **options):
    return lab.spawn(program, "rollout", "status", "-n", space.name, *args, **options)


def run(lab, space, *args, **options):
    with start(lab, space, *args, **options) as process:
        return process.wait()


def both(lab, space, *args):
    with start(lab, space, *args, program="kubectl") as stock:
        return run(lab, space, *args), stock.wait()


def last_line(text):
    return (text.splitlines() or [""])[-1]


def create(space, kind, name, pod=None, container=QUICK_PROBE, **spec):
    """One pod unless told otherwise, whatever the kind."""
    pod = {**on_node("node-1"), **(pod or {})}
    space.workload(kind, name, pod, container, service=False, **spec)


def until_ready(space, kind, name, count=1):
    field = "numberAvailable" if kind == "DaemonSet" else "readyReplicas"
    space.until(kind, name, **{field: count})


def open_gate(space, app):
    [pod] = space.items("Pod", f"app={app}")
    change = {"status": {"conditions": [{"type": "example.com/open", "status": "True"}]}}
    space.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status",
                  "-p", json.dumps(change))


def assert_ends_alike(ours, stock):
    assert ours.returncode == stock.returncode, f"{ours}\n{stock}"
    assert last_line(ours.stdout) == last_line(stock.stdout), f"{ours}\n{stock}"
    if stock.returncode:
        assert last_line(ours.stderr) == last_line(stock.stderr), f"{ours}\n{stock}"


@pytest.fixture(scope="module")
def space(lab):
    """A namespace with a rollout in every state. `stuck` ones can never finish."""
    with lab.namespace("rollout") as space:
        for kind in KINDS:
            create(space, kind, f"healthy-{kind.lower()}")
            create(space, kind, f"stuck-{kind.lower()}", container=NO_IMAGE)
            create(space, kind, f"deleted-{kind.lower()}", {"schedulerName": "nobody"})
        for kind in KINDS[1:]:
            create(space, kind, f"manual-{kind.lower()}", {"schedulerName": "nobody"},
                   updateStrategy={"type": "OnDelete"})
        create(space, "Deployment", "overdue", {"schedulerName": "nobody"},
               progressDeadlineSeconds=2)
        create(space, "Deployment", "paused")
        create(space, "Deployment", "empty", replicas=0)
        create(space, "StatefulSet", "partitioned", replicas=2, podManagementPolicy="Parallel",
               updateStrategy={"rollingUpdate": {"partition": 1}})
        for kind in KINDS:
            until_ready(space, kind, f"healthy-{kind.lower()}")
        until_ready(space, "Deployment", "paused")
        until_ready(space, "StatefulSet", "partitioned", 2)
        space.patch("Deployment", "paused", {"spec": {**NEW_TEMPLATE["spec"], "paused": True}})
        space.until("Deployment", "paused", observedGeneration=2)
        # Otherwise one of two programs that start together may see it before, and the other after.
        wait_until(lambda: "ProgressDeadlineExceeded" in str(space.get("Deployment", "overdue")),
                   "the progress deadline to pass")
        yield space


# name: (arguments, kubectl's exit code, words in the last line that kubectl prints)
ROLLOUTS = {
    "healthy deployment": ("deploy/healthy-deployment", 0, "successfully rolled out"),
    "healthy daemonset": ("ds healthy-daemonset", 0, "successfully rolled out"),
    "healthy statefulset": ("statefulsets.apps/healthy-statefulset", 0, "roll out complete: 1"),
    "partitioned": ("sts/partitioned", 0, "roll out complete: 1 new pods"),
    "progress deadline": ("deploy/overdue", 1, "exceeded its progress deadline"),
    "paused": ("deploy/paused --timeout=4s", 1, TIMED_OUT),
    **{f"timed-out {kind}": (f"{kind}/stuck-{kind} --timeout=4s", 1, TIMED_OUT)
       for kind in map(str.lower, KINDS)},
    **{f"deleted {kind}": (f"{kind}/deleted-{kind}", 1, "object has been deleted")
       for kind in map(str.lower, KINDS)},
    **{f"OnDelete {kind}": (f"{kind}/manual-{kind}", 1, "only available for RollingUpdate")
       for kind in map(str.lower, KINDS[1:])},
}


@pytest.fixture(scope="module")
def endings(lab, space):
    """For each of ROLLOUTS, how ours and kubectl ended. They all run at once."""
    for kind in KINDS:
        space.patch(kind, f"healthy-{kind.lower()}", NEW_TEMPLATE)
    space.patch("StatefulSet", "partitioned", NEW_TEMPLATE)
    with contextlib.ExitStack() as stack:
        pairs = {name: [stack.enter_context(start(lab, space, *args.split(), program=program))
                        for program in (BINARY, "kubectl")]
                 for name, (args, _, _) in ROLLOUTS.items()}
        for kind in KINDS:
            ours, stock = pairs[f"deleted {kind.lower()}"]
            ours.wait_for_output("no scheduler")
            wait_until(lambda: ours.stdout and last_line(ours.stdout) == last_line(stock.stdout),
                       "both to wait for the same")
            space.api.delete(kind, f"deleted-{kind.lower()}", space.name)
        return {name: [process.wait() for process in pair] for name, pair in pairs.items()}


@pytest.mark.parametrize("name", ROLLOUTS)
def test_ends_as_kubectl_does(endings, name):
    ours, stock = endings[name]
    _, code, words = ROLLOUTS[name]
    assert stock.returncode == code and words in last_line(stock.stdout + stock.stderr), stock
    assert_ends_alike(ours, stock)


@pytest.mark.parametrize("kind", map(str.lower, KINDS))
def test_says_what_it_waits_for_and_explains_a_timeout(lab, space, kind):
    with start(lab, space, f"{kind}/stuck-{kind}") as process:
        process.wait_for_output("cannot pull image lab.invalid/absent:1")
        assert f"waiting for pod/stuck-{kind}" in process.stderr
    ours = run(lab, space, f"{kind}/stuck-{kind}", "--timeout=1s")
    assert "REPORTED" in ours.stderr and "ErrImageNeverPull" in ours.stderr, ours
    assert all(line.startswith("Waiting for ") for line in ours.stdout.splitlines()), ours


@pytest.mark.parametrize("args", [
    "",
    "deploy empty empty",
    "deploy/absent deploy/empty deploy/gone",
    "deploy,sts -l app=empty",
    "deploy -l app=nothing",
    "deploy/empty -l app=empty",
    "deploy/empty --revision=1",
    "deploy/empty --revision=7",
    "deploy/empty --revision=-1",
    "deploy/empty deploy/paused --revision=7",
    "deploy/paused --watch=false",
    "deploy/empty --as=nobody",
    "-f absent.yaml",
    "deplyo/empty",
    "deploy/emtpy",
    "serviceaccount/default",
    "rs -l app=empty",
    "job/absent",
])
def test_takes_arguments_as_kubectl_does(lab, space, args):
    ours, stock = both(lab, space, *args.split())
    assert_ends_alike(ours, stock)
    assert ours.stdout == stock.stdout
    assert set(stock.stderr.splitlines()) <= set(ours.stderr.splitlines()), f"{ours}\n{stock}"


def test_reads_manifests_as_kubectl_does(lab, space, tmp_path):
    (tmp_path / "more").mkdir()
    for file, kind, name in [("a.json", "Deployment", "empty"),
                             ("more/b.json", "ServiceAccount", "default")]:
        (tmp_path / file).write_text(json.dumps(space.get(kind, name)))
    for args, code in [(["-f", tmp_path], 0), (["-R", "-f", tmp_path], 1),
                       (["-f", tmp_path, "-l", "app=other"], 0),
                       (["-R", "-f", tmp_path, "-l", "app=empty"], 0)]:
        ours, stock = both(lab, space, *args)
        assert stock.returncode == code, stock
        assert_ends_alike(ours, stock)


def test_suggests_the_nearest_name(lab, space):
    assert "did you mean 'empty'?" in run(lab, space, "deploy/emtpy").stderr
    assert "did you mean 'deployment'?" in run(lab, space, "deploymnet/empty").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_exits_1(lab, space, number):
    with start(lab, space, "deploy/paused") as process:
        process.wait_for_output("is paused")
        assert process.stop(number).returncode == 1


@pytest.mark.parametrize("args", ["deploy/web --timeout=5", "deploy/web --no-such-flag",
                                  "deploy/web --server=https://127.0.0.1:1"])
def test_every_failure_exits_1(truestatus, args):
    ours = truestatus("rollout", "status", *args.split())
    assert ours.returncode == 1 and not ours.stdout and "error: " in ours.stderr, ours


@pytest.mark.parametrize("target, why", [("deploy/paused", "it is paused"),
                                         ("ds/stuck-daemonset", "cannot pull image")])
def test_fails_fast(lab, space, target, why):
    ours = run(lab, space, target, "--fail-fast")
    assert ours.returncode == 1 and why in last_line(ours.stderr), ours


@pytest.mark.parametrize("verbs", [["get", "list", "watch"], ["get"]])
def test_without_the_right_to_read_pods(lab, namespace, verbs):
    user = lab.user([{"apiGroups": ["apps"], "resources": ["deployments"], "verbs": verbs}],
                    namespace.name)
    create(namespace, "Deployment", "web", GATED)
    with start(lab, namespace, "deploy/web", "--kubeconfig", user) as process:
        process.wait_for_output("could not verify deployment/web")
        process.wait_for_output("0 of 1 updated replicas are available")
        open_gate(namespace, "web")
        ours = process.wait()
    assert_ends_alike(ours, run(lab, namespace, "deploy/web", program="kubectl"))


def test_survives_an_api_server_restart(lab, namespace):
    create(namespace, "Deployment", "web", GATED)
    with start(lab, namespace, "deploy/web") as process:
        process.wait_for_output("readiness gate example.com/open is not set")
        lab.restart("apiserver-1")
        open_gate(namespace, "web")
        ours = process.wait()
    assert ours.returncode == 0 and "successfully rolled out" in ours.stdout, ours


def test_survives_a_silent_watch(lab, namespace):
    create(namespace, "Deployment", "web", GATED)
    args = ("deploy/web", "--kubeconfig", lab.kubeconfig_2)
    with start(lab, namespace, *args) as process, \
            start(lab, namespace, *args, program="kubectl") as stock:
        process.wait_for_output("readiness gate example.com/open is not set")
        stock.wait_for_output("0 of 1 updated replicas are available")
        with lab.frozen_watch("deployments"):
            open_gate(namespace, "web")
            ours = process.wait()
            assert stock.running
    assert ours.returncode == 0 and "is stuck" not in ours.stderr, ours


def test_does_not_succeed_on_counts_that_a_stopped_controller_left(lab, namespace):
    create(namespace, "Deployment", "web", replicas=3)
    until_ready(namespace, "Deployment", "web", 3)
    failing = [pod["metadata"]["name"] for pod in namespace.items("Pod")[:2]]
    with lab.stopped("controller-manager"):
        for name in failing:
            namespace.kubectl("exec", name, "--", "rm", "/tmp/index.html")
        namespace.kubectl("wait", "--for=condition=Ready=false", "--timeout=90s", "pod", *failing)
        stock = run(lab, namespace, "deploy/web", program="kubectl")
        assert stock.returncode == 0 and "successfully rolled out" in stock.stdout, stock

        glance = run(lab, namespace, "deploy/web", "--watch=false")
        assert glance.stdout.endswith("1 of 3 updated replicas are available...\n"), glance
        ours = run(lab, namespace, "deploy/web", "--timeout=3s")
        fast = run(lab, namespace, "deploy/web", "--fail-fast", "--grace=3s", "--timeout=40s")
    assert "controller manager" in last_line(fast.stderr), fast
    assert ours.returncode == 1 and "successfully" not in ours.stdout, ours
    assert last_line(ours.stderr) == TIMED_OUT
    assert all(name in ours.stderr for name in failing) and "readiness probe" in ours.stderr, ours


@pytest.mark.fault("lost-availability")
@pytest.mark.parametrize("server", ["kubeconfig", "kubeconfig_2"])
def test_succeeds_past_a_stuck_count(lab, fault, server):
    with start(lab, fault, "ds/agent", "--timeout=2s", program="kubectl") as stock:
        ours = run(lab, fault, "ds/agent", "--grace=3s", "--kubeconfig", getattr(lab, server))
        assert last_line(stock.wait().stderr) == TIMED_OUT
    assert ours.returncode == 0, ours
    assert last_line(ours.stdout) == 'daemon set "agent" successfully rolled out'
    [warning] = [line for line in ours.stderr.splitlines() if line.startswith("warning:")]
    assert "numberAvailable" in warning and "truestatus repair" in ours.stderr, ours


@pytest.mark.fault("stuck-not-ready")
def test_names_a_pod_that_is_stuck_not_ready(lab, fault):
    [pod] = [pod for pod in fault.items("Pod") if pod["spec"]["nodeName"] == "node-1"]
    ours = run(lab, fault, "deploy/server", "--grace=3s", "--fail-fast")
    assert ours.returncode == 1 and "successfully" not in ours.stdout, ours
    assert pod["metadata"]["name"] in last_line(ours.stderr), ours
    assert "the kubelet on node-1" in ours.stderr, ours


@pytest.mark.fault("stale-watch")
def test_names_the_server_whose_cache_hides_the_spec(lab, fault):
    ours = run(lab, fault, "deploy/worker", "--fail-fast")
    assert ours.returncode == 1 and "10.77.0.2" in last_line(ours.stderr), ours
    assert ours.stdout == "Waiting for deployment spec update to be observed...\n"


@pytest.mark.slow
def test_ends_within_a_second_of_kubectl(lab, namespace):
    def ended_at(kind, program):
        result = run(lab, namespace, f"{kind}/{kind.lower()}", program=program)
        assert result.returncode == 0 and "warning" not in result.stderr, result
        return time.monotonic()

    delays = []
    for kind in KINDS:
        create(namespace, kind, kind.lower(), minReadySeconds=2)
    for release in range(3):
        template = {"metadata": {"annotations": {"release": str(release)}}}
        for kind in KINDS:
            namespace.patch(kind, kind.lower(), {"spec": {"template": template}})
        with ThreadPoolExecutor(2 * len(KINDS)) as pool:
            pairs = [[pool.submit(ended_at, kind, program) for program in (BINARY, "kubectl")]
                     for kind in KINDS]
            delays += [ours.result() - stock.result() for ours, stock in pairs]
    print(f"after kubectl: median {statistics.median(delays):.2f} s, most {max(delays):.2f} s")
    assert max(delays) < 1
