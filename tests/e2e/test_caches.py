"""`caches` against real API servers, one of which stops hearing from etcd."""

import contextlib
import itertools
import threading

import pytest

from k8slab.api import Api, ApiError, path_of
from rig import IMAGE, wait_until

SOUND, STALE = "10.77.0.1:6443", "10.77.0.2:6443"
MARKER = "hunter2"
# A control plane with no nodes starts fast, and is all that a cache needs.
OLD = pytest.mark.lab(version="1.29.4", nodes=0)
VERSIONS = [pytest.param("1.29", marks=OLD), pytest.param("1.34")]
WIDGETS = "/apis/lab.invalid/v1/namespaces/{}/widgets"


def caches(lab, *args):
    return lab.truestatus("caches", "-o", "json", "--grace", "2s", *args)


def stale(result):
    return {(cache["server"], cache["resource"]): cache
            for cache in result.json()["caches"] if cache["state"] == "stale"}


def states(result):
    return {(cache["server"], cache["state"], cache.get("reason"))
            for cache in result.json()["caches"]}


def wait_until_cached(path, item):
    """Returns once apiserver-2's cache holds that version of the object."""
    def cached():
        with contextlib.suppress(ApiError):
            return Api(STALE.split(":")[0]).request("GET", f"{path}?resourceVersion=0") == item
    wait_until(cached, f"{path} in the cache")


def create_cached(space, kind, name, **fields):
    """Creates an object that no controller acts on."""
    item = space.apply({"kind": kind, "metadata": {"name": name}, **fields})
    wait_until_cached(path_of(kind, name, space.name), item)
    return item


def touch(space, kind, name, mark="once"):
    return space.patch(kind, name, {"metadata": {"labels": {"touched": mark}}})


def version(item):
    return item["metadata"]["resourceVersion"]


@pytest.mark.parametrize("release", VERSIONS)
def test_sound_caches_are_answered_without_waiting(lab, release):
    result = lab.truestatus("caches", "-o", "json", "--grace", "1h", "--strict")
    report = result.json()
    assert (result.returncode, report["kind"]) == (0, "CacheReport"), result
    assert states(result) == {(SOUND, "not-observed", None), (STALE, "not-observed", None)}
    assert (report["summary"]["serversReached"], report["summary"]["serversRunning"]) == (2, 2)
    assert all(server["version"].startswith(f"v{release}.") for server in report["servers"])
    resources = {cache["resource"] for cache in report["caches"]}
    assert {"pods", "deployments.apps"} <= resources and "secrets" not in resources


@pytest.mark.parametrize("release", VERSIONS)
def test_frozen_caches(lab, namespace, release):
    pod = {"schedulerName": "none", "containers": [{"name": "main", "image": IMAGE}]}
    create_cached(namespace, "Pod", "idle", spec=pod)
    namespace.workload("Deployment", "worker", service=False, replicas=0)
    namespace.until("Deployment", "worker", observedGeneration=1)
    with lab.frozen_watch("pods"), lab.frozen_watch("deployments"):
        newest = touch(namespace, "Pod", "idle")
        namespace.patch("Deployment", "worker", {"spec": {"replicas": 3}})
        result = caches(lab, "-n", namespace.name)
        checked = lab.truestatus("check", "-n", namespace.name, "--grace", "2s", "-o", "json")

    found = stale(result)
    assert (result.returncode, set(found)) == (1, {(STALE, "pods"), (STALE, "deployments.apps")})
    pods = found[STALE, "pods"]
    assert (pods["staleness"], pods["witness"]) == ("frozen", f"{namespace.name}/idle")
    assert int(pods["cachedVersion"]) < int(pods["trueVersion"]) == int(version(newest))
    assert pods["leastLagSeconds"] >= 2
    assert checked.named() == {f"Deployment/{namespace.name}/worker"}, checked
    assert {finding["blame"]["instance"] for finding in checked.json()["findings"]} == {STALE}


@pytest.mark.parametrize("release", VERSIONS)
def test_a_hole_and_a_lost_delete_show_even_with_one_server(lab, namespace, release):
    create_cached(namespace, "ConfigMap", "changed")
    create_cached(namespace, "Secret", f"named-{MARKER}", stringData={"password": MARKER})
    with lab.lost_watch("configmaps"), lab.lost_watch("secrets"):
        touch(namespace, "ConfigMap", "changed")
        lab.api.delete("Secret", f"named-{MARKER}", namespace.name)
        # The events must reach the proxy before it is mended. This probe outlasts that.
        assert caches(lab, "-n", namespace.name, "--resource", "cm").returncode == 1
    create_cached(namespace, "ConfigMap", "later")
    create_cached(namespace, "Secret", "later")

    for servers in [(), ("--apiserver", f"https://{STALE}")]:
        result = caches(lab, "-n", namespace.name, "--resource", "cm,secret", *servers)
        found = stale(result)
        assert set(found) == {(STALE, "configmaps"), (STALE, "secrets")}, result
        assert (result.returncode, found[STALE, "configmaps"]["staleness"]) == (1, "hole")
        # Before 1.31 it depends on whether etcd has had any write since the Secret "later".
        allowed = {"hole"} if lab.minor >= 31 else {"hole", "frozen"}
        assert found[STALE, "secrets"]["staleness"] in allowed
        assert found[STALE, "configmaps"]["witness"] == f"{namespace.name}/changed"
        assert found[STALE, "secrets"]["trueVersion"] == ""
        assert MARKER not in result.stdout + result.stderr

    # While the cache lists the deleted Secret, its namespace cannot go.
    create_cached(namespace, "Secret", f"named-{MARKER}")
    touch(namespace, "ConfigMap", "changed", "again")
    assert caches(lab, "-n", namespace.name, "--resource", "cm,secret").returncode == 0


@pytest.mark.fault("lost-availability")
def test_the_hole_of_lost_availability(lab, fault):
    result = lab.truestatus("caches", "--grace", "2s", "--kubeconfig", lab.kubeconfig_2)
    assert result.returncode == 1, result
    assert f"{STALE} has lost an event from its cache of daemonsets.apps" in result.stdout
    assert f"{fault.name}/agent" in result.stdout and "reached 2 of 2" in result.stdout


def test_a_custom_resource_and_a_long_list_through_the_frozen_server(lab, namespace):
    definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    lab.api.request("POST", definitions, {
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.lab.invalid"},
        "spec": {"group": "lab.invalid", "scope": "Namespaced",
                 "names": {"plural": "widgets", "kind": "Widget", "shortNames": ["wd"]},
                 "versions": [{"name": "v1", "served": True, "storage": True,
                               "schema": {"openAPIV3Schema": {"type": "object"}}}]}})
    path = WIDGETS.format(namespace.name)

    def create(name):
        with contextlib.suppress(ApiError):
            return lab.api.request("POST", path, {"apiVersion": "lab.invalid/v1", "kind": "Widget",
                                                  "metadata": {"name": name}})

    try:
        wait_until_cached(f"{path}/first", wait_until(lambda: create("first")))
        wait_until(lambda: caches(lab, "--resource", "wd").returncode == 0, "discovery")
        with lab.frozen_watch("widgets"):
            assert all(create(f"w{number}") for number in range(520))  # More than one page.
            result = caches(lab, "--resource", "Widget.lab.invalid", "--apiserver", STALE)
    finally:
        lab.api.request("DELETE", f"{definitions}/widgets.lab.invalid")
    assert set(stale(result)) == {(STALE, "widgets.lab.invalid")}, result
    assert stale(result)[STALE, "widgets.lab.invalid"]["cachedVersion"] == ""


def test_what_cannot_be_probed_is_never_fresh(lab, namespace):
    closed = "10.77.0.2:1"
    some = ("--apiserver", SOUND, "--apiserver", closed)
    result = caches(lab, *some)
    assert states(result) == {(SOUND, "not-observed", None), (closed, "unreachable", "failed")}
    assert (result.returncode, result.json()["summary"]["serversReached"]) == (0, 1)
    assert caches(lab, *some, "--strict").returncode == 3
    assert caches(lab, "--apiserver", closed).returncode == 2

    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list"]}]
    as_tenant = ("--kubeconfig", lab.user(rules, namespace.name))
    result = caches(lab, *as_tenant)
    assert (result.returncode, states(result)) == (2, {(SOUND, "unreachable", "forbidden")}), result
    wait_until(lambda: caches(lab, "-n", namespace.name, *as_tenant).returncode == 0, "the Role")
    report = caches(lab, "-n", namespace.name, *as_tenant).json()
    assert (report["summary"]["notObserved"], report["summary"]["serversRunning"]) == (1, None)
    assert "load balancer" in report["notes"][0]

    for args, hint in [(("--resource", "configmpas"), "did you mean 'configmaps'"),
                       (("--resource", "tokenreviews"), "no watch cache"),
                       (("--apiserver", "https://10.77.0.2:6443/api"), "not an https URL"),
                       (("-n", "kube-sytsem"), "did you mean 'kube-system'")]:
        result = caches(lab, *args)
        assert result.returncode == 2 and hint in result.stderr, result


@pytest.mark.slow
@pytest.mark.parametrize("release", VERSIONS)
def test_50_probes_under_constant_writes_call_nothing_stale(lab, namespace, release):
    done = threading.Event()
    writes = []

    def write(writer):
        pod = {"schedulerName": "none", "containers": [{"name": "main", "image": IMAGE}]}
        namespace.workload("Deployment", writer, {"schedulerName": "none"}, replicas=1)
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            name = f"{writer}-{number % 5}"
            lab.api.delete("Pod", name, namespace.name)
            namespace.apply({"kind": "Pod", "metadata": {"name": name}, "spec": pod})
            namespace.patch("Deployment", writer, {"spec": {"replicas": number % 3}})
            writes.append(name)

    writers = [threading.Thread(target=write, args=(name,)) for name in ("a", "b")]
    for writer in writers:
        writer.start()
    try:
        for probe in range(50):
            alone = ("--apiserver", STALE) if probe % 2 else ()
            result = lab.truestatus("caches", "-n", namespace.name, "--strict", *alone)
            assert result.returncode == 0, result
        assert all(writer.is_alive() for writer in writers) and len(writes) > 50
    finally:
        done.set()
        for writer in writers:
            writer.join()
