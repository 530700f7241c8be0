"""etcd, two API servers, the controller manager and the scheduler, all unmodified."""

from __future__ import annotations

import sys
from pathlib import Path

from . import binaries, pki, sandbox
from .api import NET, Api
from .sandbox import DIR

MANAGER_LEASE = ("Lease", "kube-controller-manager", "kube-system")


def minor() -> int:
    return int((DIR / "version").read_text().split(".")[1])


def start(version: str, controllers: str, node_grace: int, gates: str, recount: int) -> None:
    (DIR / "bin").symlink_to(binaries.kubernetes(version))
    (DIR / "version").write_text(version)
    sandbox.shell(f"""
        mount -t tmpfs tmpfs /run
        ip link set lo up
        ip link add lab type bridge
        ip addr add {NET}.1/24 dev lab
        ip addr add {NET}.2/24 dev lab
        ip link set lab up""")
    _start_etcd()
    pki.create()
    _start_apiserver(1, etcd_port=2379, gates=gates)
    _start_apiserver(2, etcd_port=2479, gates=gates)

    # The controllers read through apiserver-2, whose watch cache can be frozen.
    unthrottled = ["--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"]
    sandbox.start("controller-manager", [
        f"{DIR}/bin/kube-controller-manager", f"--kubeconfig={DIR}/kubeconfig-2", *unthrottled,
        f"--controllers={controllers}", f"--root-ca-file={DIR}/pki/ca.crt",
        f"--feature-gates={gates}", f"--resource-quota-sync-period={recount}s",
        f"--node-monitor-grace-period={node_grace}s", "--node-monitor-period=2s",
        f"--service-account-private-key-file={DIR}/pki/kubernetes.key"])
    sandbox.start("scheduler", [f"{DIR}/bin/kube-scheduler", f"--kubeconfig={DIR}/kubeconfig",
                                "--leader-elect=false", *unthrottled])


def wait_for_apiserver(number: int) -> None:
    sandbox.wait_for(f"apiserver-{number}", Api(f"{NET}.{number}").is_ready)


def wait_for_controllers() -> None:
    """Returns once the controller manager has made a new service account."""
    api = Api()
    api.delete("ServiceAccount", "default", "kube-public")
    sandbox.wait_for("controllers", lambda: api.find("ServiceAccount", "default", "kube-public"))


def restart_controller_manager() -> None:
    """Releases the old process's Lease, which the new one would otherwise wait 15 s for."""
    sandbox.kill("controller-manager")
    api = Api()
    api.patch(api.get(*MANAGER_LEASE), {"spec": {"holderIdentity": ""}})
    sandbox.restart("controller-manager")
    wait_for_controllers()


def _start_etcd() -> None:
    (DIR / "watches").mkdir()
    sandbox.start("etcd", [
        str(binaries.etcd()), f"--data-dir={DIR}/etcd", "--quota-backend-bytes=8000000000",
        "--unsafe-no-fsync", "--listen-client-urls=http://127.0.0.1:2379",
        "--advertise-client-urls=http://127.0.0.1:2379",
        "--listen-peer-urls=http://127.0.0.1:2380"])
    proxy = Path(__file__).with_name("etcd_proxy.py")
    sandbox.start("etcd-proxy", [sys.executable, "-I", "-B", str(proxy), f"{DIR}/watches"])


def _start_apiserver(number: int, etcd_port: int, gates: str) -> None:
    keys, address = DIR / "pki", f"{NET}.{number}"
    sandbox.start(f"apiserver-{number}", [
        "unshare", "--uts", "sh", "-c", f'hostname apiserver-{number} && exec "$@"', "sh",
        f"{DIR}/bin/kube-apiserver", f"--etcd-servers=http://127.0.0.1:{etcd_port}",
        f"--bind-address={address}", f"--advertise-address={address}",
        "--service-cluster-ip-range=10.96.0.0/16", f"--tls-cert-file={keys}/kubernetes.crt",
        f"--tls-private-key-file={keys}/kubernetes.key", f"--client-ca-file={keys}/ca.crt",
        "--authorization-mode=RBAC", "--allow-privileged", f"--feature-gates={gates}",
        f"--kubelet-client-certificate={keys}/admin.crt", f"--kubelet-client-key={keys}/admin.key",
        "--kubelet-preferred-address-types=InternalIP",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={keys}/kubernetes.key",
        f"--service-account-signing-key-file={keys}/kubernetes.key"])
    wait_for_apiserver(number)
