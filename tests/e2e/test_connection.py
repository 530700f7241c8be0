"""Reaching a cluster as kubectl does, and saying why when that fails."""

import base64
import gzip
import json
import time

import pytest

from k8slab import api
from rig import BINARY, free_port
from stand_ins import StandIn, hang_up, tunnel

EXEC_V1 = "client.authentication.k8s.io/v1"
SERVER = f"https://{api.NET}.1:6443"


def assert_checked(result):
    assert result.returncode == 0, result
    assert result.json()["summary"]["ok"] > 0, result


def assert_failed(result, *phrases):
    assert result.returncode == 2, result
    for phrase in ("error: ", "next: ", *phrases):
        assert phrase in result.stderr, result


class Site:
    """A namespace with one status to check, and a service account that may read it."""

    def __init__(self, lab, space, folder):
        self.lab, self.space, self.folder = lab, space, folder
        self.authority = str(lab.dir / "pki" / "ca.crt")
        self.user = f"system:serviceaccount:{space.name}:default"
        space.workload("Deployment", "web", replicas=0)
        space.apply({"kind": "Role", "metadata": {"name": "read"}, "rules": [
            {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]})
        space.apply({"kind": "RoleBinding", "metadata": {"name": "read"},
                     "roleRef": {"apiGroup": api.RBAC, "kind": "Role", "name": "read"},
                     "subjects": [{"kind": "ServiceAccount", "name": "default"},
                                  {"apiGroup": api.RBAC, "kind": "Group", "name": "readers"}]})
        space.until("Deployment", "web", observedGeneration=1)
        self.token = space.kubectl("create", "token", "default").strip()

    def pki(self, name):
        return self.lab.read(self.lab.dir / "pki" / name).decode()

    def check(self, user, *flags, env=None, **cluster):
        path = self.folder / "kubeconfig"
        cluster = {"server": SERVER, "certificate-authority": self.authority,
                   **{key.replace("_", "-"): value for key, value in cluster.items()}}
        path.write_text(json.dumps({
            "current-context": "c", "users": [{"name": "u", "user": user}],
            "clusters": [{"name": "k", "cluster": cluster}],
            "contexts": [{"name": "c", "context": {"cluster": "k", "user": "u",
                                                   "namespace": self.space.name}}]}))
        return self.lab.truestatus("check", "-o", "json", *flags,
                                   env={"KUBECONFIG": path, **(env or {})})

    def plugin(self, *statuses):
        """A user whose plugin gives those statuses in turn, and logs its input in `runs`."""
        (self.folder / "runs").write_text("")
        for old in self.folder.glob("status-*"):
            old.unlink()
        for number, status in enumerate(statuses, 1):
            (self.folder / f"status-{number}").write_text(json.dumps(
                {"apiVersion": EXEC_V1, "kind": "ExecCredential", "status": status}))
        script = 'cd "$DIR"; echo "$KUBERNETES_EXEC_INFO" >> runs; cat status-$(wc -l < runs)'
        return {"exec": {"apiVersion": EXEC_V1, "command": "sh", "args": ["-c", script],
                         "env": [{"name": "DIR", "value": str(self.folder)}],
                         "interactiveMode": "Never", "provideClusterInfo": True}}

    def plugin_runs(self):
        return [json.loads(line) for line in (self.folder / "runs").read_text().splitlines()]


@pytest.fixture(scope="module")
def site(lab, tmp_path_factory):
    with lab.namespace("connect") as space:
        yield Site(lab, space, tmp_path_factory.mktemp("site"))


def test_tokens(site):
    assert_checked(site.check({"token": site.token}))
    (site.folder / "token").write_text(site.token + "\n")
    assert_checked(site.check({"tokenFile": "token"}))
    assert_checked(site.check({"token": "overridden"}, "--token", site.token))


def test_flags_alone(site):
    assert_checked(site.lab.truestatus(
        "check", "-o", "json", "-n", site.space.name, "-s", SERVER, "--token", site.token,
        "--certificate-authority", site.authority, "--request-timeout=60", "--disable-compression",
        "--cache-dir", site.folder, env={"KUBECONFIG": None}))


def test_client_certificate_as_data(site):
    data = {f"client-{part}-data": base64.b64encode(site.pki(f"admin.{suffix}").encode()).decode()
            for part, suffix in (("certificate", "crt"), ("key", "key"))}
    assert_checked(site.check(data))


def test_expired_token_is_named_and_not_shown(site):
    token = "e30." + base64.urlsafe_b64encode(b'{"exp":1700000000}').decode() + ".c2lnbmF0dXJl"
    result = site.check({"token": token})
    assert_failed(result, "expired at 2023-11-14T22:13:20Z", "context 'c'")
    assert token not in result.stdout + result.stderr


def test_expired_certificate_is_named(site):
    pki, expired = site.lab.dir / "pki", site.folder / "expired.crt"
    request = site.lab.run("openssl", "req", "-new", "-key", pki / "admin.key", "-subj", "/CN=ann")
    signed = site.lab.run("openssl", "x509", "-req", "-days", "-1", "-CA", pki / "ca.crt",
                          "-CAkey", pki / "ca.key", stdin=request.stdout)
    expired.write_text(signed.stdout)
    user = {"client-certificate": str(expired), "client-key": str(pki / "admin.key")}
    assert_failed(site.check(user), "the client certificate expired at")


def test_plugin_is_run_once_and_told_the_cluster(site):
    assert_checked(site.check(site.plugin({"token": site.token})))
    [run] = site.plugin_runs()
    assert run["spec"]["interactive"] is False
    assert run["spec"]["cluster"]["server"] == SERVER


@pytest.mark.parametrize("stale", ["refused", "expired"])
def test_plugin_is_run_again_for_a_stale_credential(site, stale):
    first = {"refused": {"token": "revoked"},
             "expired": {"token": site.token, "expirationTimestamp": "2020-01-01T00:00:00Z"}}[stale]
    certificate = {"clientCertificateData": site.pki("admin.crt"),
                   "clientKeyData": site.pki("admin.key")}
    assert_checked(site.check(site.plugin(first, certificate)))
    assert len(site.plugin_runs()) == 2


def test_failing_plugin_is_heard(site):
    assert_failed(site.check(site.plugin()), "status-1", "exited with code 1")


def test_impersonation(site):
    def check(*flags):
        return site.lab.truestatus("check", "-o", "json", "-n", site.space.name, *flags)

    assert_checked(check("--as", site.user))
    assert_checked(check("--as", "ann", "--as-group", "readers", "--as-uid", "7"))
    assert_failed(check("--as", "ann"))
    assert_failed(site.check({"token": site.token}, "--as", "ann"), "impersonate")


def test_tls_is_verified(site):
    user = {"token": site.token}
    assert_checked(site.check(user, tls_server_name="kubernetes"))
    assert_failed(site.check(user, tls_server_name="other"), "not trusted", "--tls-server-name")
    assert_failed(site.check(user, certificate_authority=""), "not trusted")
    assert_checked(site.check(user, "--insecure-skip-tls-verify", certificate_authority=""))


def test_proxy(site):
    user = {"token": site.token}
    with tunnel() as proxy:
        assert_checked(site.check(user, env={"HTTPS_PROXY": proxy.url, "NO_PROXY": "10.0.0.0/8"}))
        assert not proxy.calls
        assert_checked(site.check(user, env={"HTTPS_PROXY": proxy.url, "NO_PROXY": "other"}))
        assert f"{api.NET}.1:6443" in {call.target for call in proxy.calls}
        assert_checked(site.check(user, server="https://hidden.invalid", proxy_url=proxy.url,
                                  tls_server_name="kubernetes"))
        assert "hidden.invalid:443" in {call.target for call in proxy.calls}
    result = site.check(user, proxy_url=proxy.url.replace("//", "//ann:hunter2@"))
    assert_failed(result, f"the proxy {proxy.url}")
    assert "hunter2" not in result.stderr


def test_in_cluster(site):
    account = site.folder / "serviceaccount"
    account.mkdir()
    for name, text in (("token", site.token), ("ca.crt", site.pki("ca.crt")),
                       ("namespace", site.space.name)):
        (account / name).write_text(text)
    as_in_a_pod = """mount -t tmpfs tmpfs /var/run && mkdir -p /var/run/secrets/kubernetes.io &&
        cp -r "$0" /var/run/secrets/kubernetes.io && exec "$@" """
    assert_checked(site.lab.run(
        "unshare", "--mount", "sh", "-c", as_in_a_pod, account, BINARY, "check", "-o", "json",
        env={"KUBECONFIG": None, "KUBERNETES_SERVICE_HOST": f"{api.NET}.1",
             "KUBERNETES_SERVICE_PORT": 6443}))


def test_wrong_context(lab):
    assert_failed(lab.truestatus("check", "--context", "lap"), "no context 'lap'", "lab")


# What follows needs no lab: a real API server cannot be made to show these faults to order.

def page(names, token=""):
    pods = [{"metadata": {"name": name, "namespace": "default", "uid": name},
             "spec": {"containers": [{"name": "main"}]}, "status": {"phase": "Pending"}}
            for name in names]
    return {"metadata": {"resourceVersion": "7", "continue": token}, "items": pods}


def status(code, message):
    return {"kind": "Status", "code": code, "message": message}


def cluster_with(*pod_replies):
    """An empty cluster that answers lists of pods with those replies in turn, the last for ever."""
    replies = list(pod_replies)

    def script(call, handler):
        if call.path == "/version":
            handler.reply(200, {"gitVersion": "v1.34.3"})
        elif call.path.endswith("/pods"):
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            reply(handler) if callable(reply) else handler.reply(*reply)
        elif "/pods/" in call.path and "deleted" not in call.path:
            handler.reply(200, page([call.path.rpartition("/")[2]])["items"][0])
        elif call.path.endswith("s"):
            handler.reply(200, page([]))
        else:
            handler.reply(404, status(404, "not found"))

    return StandIn(script)


@pytest.fixture
def check_pods(truestatus):
    return lambda url, *flags: truestatus("check", "pods", "-o", "json", "--server", url, *flags)


def pod_lists(server):
    return [call for call in server.calls if call.path.endswith("/pods")]


def test_pages_are_gzipped_and_share_a_connection(check_pods):
    zipped = gzip.compress(json.dumps(page(["b", "c"])).encode())
    with cluster_with((200, page(["a"], "1 &")), (200, page([], "2")),
                      (200, zipped, {"Content-Encoding": "gzip"})) as server:
        result = check_pods(server.url, "--token", "never-in-the-clear")
    assert result.json()["read"]["Pod"] == 3, result
    calls = pod_lists(server)
    assert [call.query.get("continue") for call in calls] == [None, "1 &", "2"]
    assert calls[0].headers["User-Agent"].startswith("truestatus/")
    assert calls[0].headers["Accept-Encoding"] == "gzip"
    assert not any("Authorization" in call.headers for call in server.calls)
    assert len({call.client_port for call in server.calls}) < len(server.calls)


def test_expired_list_starts_over_and_at_last_goes_unpaged(check_pods):
    first, expired = (200, page(["deleted-since"], "1")), (410, status(410, "too old"))
    with cluster_with(first, expired, first, expired, (200, page(["a", "b"]))) as server:
        result = check_pods(server.url)
    assert result.json()["read"]["Pod"] == 2, result
    assert ["limit" in call.query for call in pod_lists(server)] == [True] * 4 + [False]


def test_retry_after_is_waited_out(check_pods):
    with cluster_with((429, b"Too many requests", {"Retry-After": 1}), hang_up,
                      (200, page(["a"]))) as server:
        began = time.monotonic()
        assert_checked(check_pods(server.url))
    assert time.monotonic() - began >= 1


@pytest.mark.parametrize("reply, says", [
    ((429, b"Too many requests", {"Retry-After": 0}), "Too many requests"),
    ((500, status(500, "etcd is \x1b[31mdown")), "etcd is"),
    ((200, b"<html>Log in to the guest network</html>"), "cannot be read"),
    ((200, json.dumps(page(["a", "b"])).encode()[:-40]), "cannot be read"),
    ((200, page(["a"], "the same")), "for ever"),
    (lambda handler: handler.server.closing.wait(), "timed out"),
], ids=["overloaded", "failing", "html", "cut-off", "endless", "silent"])
def test_unusable_list_never_reads_as_healthy(check_pods, reply, says):
    with cluster_with(reply) as server:
        result = check_pods(server.url, "--request-timeout", "3s")
    assert_failed(result)
    assert says in result.stdout + result.stderr, result
    assert "\x1b" not in result.stdout + result.stderr


def test_unreachable_server(check_pods):
    url = f"https://127.0.0.1:{free_port()}"
    assert_failed(check_pods(url), f"cannot reach {url}", "refused")


def test_no_kubeconfig(truestatus):
    assert_failed(truestatus("check"), "no kubeconfig was found")
