"""The lab's certificates and kubeconfigs."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from . import sandbox
from .api import NET
from .sandbox import DIR


def create() -> None:
    # Credentials exist only inside the lab, so its kubeconfig fails outside before it sends a byte.
    sandbox.shell(f"mkdir {DIR}/pki; mount -t tmpfs tmpfs {DIR}/pki")
    _openssl("ca", "/CN=lab-ca")
    issue_certificate("admin", "/O=system:masters/CN=admin")
    issue_certificate("kubernetes", "/CN=kubernetes", [f"{NET}.1", f"{NET}.2", "10.96.0.1"])
    write_kubeconfig(DIR / "kubeconfig", "admin")
    write_kubeconfig(DIR / "kubeconfig-2", "admin", apiserver=2)


def issue_certificate(name: str, subject: str, addresses: Sequence[str] = ()) -> None:
    names = ",".join([f"DNS:{name}", *(f"IP:{address}" for address in addresses)])
    _openssl(name, subject, "-CA", f"{DIR}/pki/ca.crt", "-CAkey", f"{DIR}/pki/ca.key",
             "-addext", f"subjectAltName={names}", "-addext", "basicConstraints=critical,CA:FALSE")


def write_kubeconfig(path: Path, user: str, apiserver: int = 1) -> None:
    cluster = {"server": f"https://{NET}.{apiserver}:6443",
               "certificate-authority": f"{DIR}/pki/ca.crt"}
    credentials = {"client-certificate": f"{DIR}/pki/{user}.crt",
                   "client-key": f"{DIR}/pki/{user}.key"}
    path.write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "lab",
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": user, "user": credentials}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": user}}],
    }, indent=1))


def _openssl(name: str, subject: str, *extra: str) -> None:
    argv = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "30",
            "-subj", subject, "-keyout", f"{DIR}/pki/{name}.key", "-out", f"{DIR}/pki/{name}.crt"]
    subprocess.run(sandbox.inside([*argv, *extra]), check=True, capture_output=True)
