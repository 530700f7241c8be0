"""Fetches Kubernetes and etcd into a cache, and says what the machine lacks."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from .sandbox import LabError

CACHE = Path(os.environ.get("LAB_CACHE", Path.home() / ".cache" / "k8s-lab"))
PROGRAMS = ("busybox", "containerd", "ip", "nft", "nsenter", "openssl", "runc", "unshare")
KUBERNETES = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubectl")


def lacking(version: str) -> list[str]:
    """What keeps a lab of that version from running here."""
    if os.geteuid() != 0:
        return ["root"]
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    if not Path("/usr/lib/cni/ptp").exists():
        missing.append("containernetworking-plugins")
    if not is_cached(version) and not shutil.which("micromamba"):
        missing.append("micromamba (to get Kubernetes with)")
    probe = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "true"]
    if not missing and subprocess.run(probe, capture_output=True).returncode:
        missing.append("the right to create namespaces")
    return missing


def kubernetes(version: str) -> Path:
    """The folder that holds that version's servers and kubectl."""
    if not is_cached(version):
        fetch = ["micromamba", "create", "-qy", "-p", str(CACHE / version), "-c", "conda-forge",
                 f"kubernetes-server={version}", f"kubernetes-client={version}"]
        if subprocess.run(fetch).returncode:
            raise LabError(f"cannot get Kubernetes {version} from conda-forge; if it is not there, "
                           f"put {', '.join(KUBERNETES)} in {CACHE / version / 'bin'}")
    return CACHE / version / "bin"


def etcd() -> Path:
    """Debian 13's etcd: Debian 12's is too old for consistent reads from the watch cache."""
    binary = Path(os.environ.get("LAB_ETCD") or CACHE / "etcd" / "usr" / "bin" / "etcd")
    if not binary.exists() and "LAB_ETCD" not in os.environ:
        with tempfile.TemporaryDirectory() as scratch:
            _unpack_newer_etcd(Path(scratch))
    return binary


def is_cached(version: str) -> bool:
    return all((CACHE / version / "bin" / program).exists() for program in KUBERNETES)


def _unpack_newer_etcd(scratch: Path) -> None:
    """Uses the machine's own mirror, and leaves its apt state as it is."""
    sources = Path("/etc/apt/sources.list.d/debian.sources")
    if sources.exists():
        first = sources.read_text().split("\n\n")[0]
        (scratch / "newer.sources").write_text(re.sub("(?m)^Suites:.*", "Suites: trixie", first))
    else:
        lines = re.findall(r"(?m)^(deb .*) bookworm ", Path("/etc/apt/sources.list").read_text())
        (scratch / "newer.list").write_text(f"{lines[0]} trixie main\n")
    (scratch / "lists").mkdir()
    apt = ["apt-get", "-qq", "-oDir::Etc::sourcelist=/dev/null", "-oAPT::Sandbox::User=root",
           f"-oDir::Etc::sourceparts={scratch}", f"-oDir::State::lists={scratch}/lists",
           f"-oDir::Cache={scratch}"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "download", "etcd-server/trixie"], check=True, cwd=scratch)
    CACHE.mkdir(parents=True, exist_ok=True)
    subprocess.run(["dpkg-deb", "-x", next(scratch.glob("*.deb")), CACHE / "etcd"], check=True)
