"""What `./dev package` and `cmake --install` leave, used from outside the checkout."""

import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import tarfile

import pytest
import yaml

from packages import POD, STUCK, assert_it_answers_the_three_questions, package
from rig import ROOT


@pytest.fixture(scope="module")
def prefixes(host, tmp_path_factory):
    """Where the .deb and the tarball are unpacked."""
    folder = tmp_path_factory.mktemp("installed")
    assert host.run("dpkg-deb", "--extract", package("*.deb"), folder).returncode == 0
    assert host.run("tar", "-xf", package("*.tar.gz"), "-C", folder).returncode == 0
    return {"deb": folder / "usr", "tarball": next(folder.glob("truestatus-*"))}


def on_path(prefix, runner):
    return {"PATH": f"{prefix}/bin:{runner.environment()['PATH']}"}


@pytest.mark.parametrize("kind", ["deb", "tarball"])
def test_checks_waits_and_explains(host, prefixes, kind, tmp_path):
    assert_it_answers_the_three_questions(host, [prefixes[kind] / "bin/truestatus"], tmp_path)


@pytest.mark.fault("stuck-not-ready")
@pytest.mark.parametrize("kind", ["deb", "tarball"])
def test_finds_the_stuck_pod_in_the_lab_as_a_kubectl_plugin(lab, fault, prefixes, kind):
    (stuck,) = [pod["metadata"]["name"] for pod in fault.items("Pod")
                if pod["spec"]["nodeName"] == "node-1"]
    env = on_path(prefixes[kind], lab)

    result = lab.run("kubectl", "truestatus", "check", "-n", fault.name, "--grace", "3s", env=env)

    assert result.returncode == 1, result
    assert result.stdout.startswith(f"WRONG    pod/{stuck} ")
    suggested = re.search(r"next +(kubectl truestatus repair .*)", result.stdout)[1]
    assert stuck in lab.run("sh", "-c", suggested, env=env).stdout
    assert "  kubectl truestatus VERB" in lab.run("kubectl", "truestatus", "-h", env=env).stdout
    assert "check\t" in lab.run("kubectl", "__complete", "truestatus", "ch", env=env).stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_tarball_needs_nothing_else_on_the_machine(host, prefixes, encoding):
    (prefixes["tarball"] / "dump.json").write_text(STUCK.read_text(), encoding)
    result = host.run(shutil.which("chroot"), prefixes["tarball"], "/bin/truestatus", "check",
                      "--from", "/dump.json", "-o", "json")
    assert result.named() == {POD}


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_the_tarball_brings_what_it_needs_to_reach_a_server(host, prefixes):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = host.run(shutil.which("chroot"), prefixes["tarball"], "/bin/truestatus", "check",
                          f"--server=http://127.0.0.1:{deaf.getsockname()[1]}")
    assert result.returncode == 2 and "refused" in result.stderr, result


def test_the_tarball_has_the_licence_of_each_library(prefixes):
    licences = prefixes["tarball"] / "share/doc/truestatus/licences"
    packages = [line.split(":")[0] for line in (licences / "SOURCES").read_text().splitlines()]
    assert {"libc6", "libcurl4", "libssl3", "libcli11-dev"} <= set(packages)
    assert all((licences / f"{name}.copyright").stat().st_size > 0 for name in packages)


def test_the_deb_asks_for_the_libraries_that_are_installed(host):
    depends = host.run("dpkg-deb", "--field", package("*.deb"), "Depends").stdout
    assert "libcurl4" in depends
    assert host.run("dpkg-checkbuilddeps", "-I", "-d", depends.strip(), "/dev/null").returncode == 0


def test_the_krew_manifest_leads_to_the_program(host, prefixes, tmp_path):
    (platform,) = yaml.safe_load(package("truestatus.yaml").read_text())["spec"]["platforms"]
    tarball = package(platform["uri"].rpartition("/")[2])
    assert platform["sha256"] == hashlib.sha256(tarball.read_bytes()).hexdigest()
    # As krew does: the files go to a store, and a link leads to `bin` there.
    (moved,) = platform["files"]
    store = prefixes["tarball"].parent / moved["from"].removesuffix("/*")
    (tmp_path / "kubectl-truestatus").symlink_to(store / platform["bin"])
    assert "kubectl truestatus check" in host.run(tmp_path / "kubectl-truestatus", "-h").stdout
    assert host.run("sha256sum", "--check", "SHA256SUMS", cwd=tarball.parent).returncode == 0


def test_the_image_is_not_roots_and_has_no_shell():
    with tarfile.open(package("*.oci.tar")) as archive:
        def blob(descriptor):
            return archive.extractfile("blobs/" + descriptor["digest"].replace(":", "/"))

        manifest = json.load(blob(json.load(archive.extractfile("index.json"))["manifests"][0]))
        assert json.load(blob(manifest["config"]))["config"]["User"] == "65532:65532"
        with tarfile.open(fileobj=blob(manifest["layers"][0])) as layer:
            assert [name for name in layer.getnames() if "bin/" in name] == ["usr/bin/truestatus"]


def test_the_man_page_has_every_verb_and_no_fault(host, prefixes):
    page = host.run("man", "--warnings", "-l", prefixes["deb"] / "share/man/man1/truestatus.1.gz")
    assert page.stderr == ""
    for words in ("truestatus check", "truestatus rollout status", "--all-namespaces", "NO_COLOR"):
        assert words in page.stdout


@pytest.mark.parametrize("line, offered", [
    ("truestatus -n shop ro", "rollout"),
    ("truestatus check --output=j", "json junit"),
    ("truestatus check -A daem", "daemonsets"),
    ("truestatus check --strict=daem", ""),
    ("truestatus rules pod-st", "pod-stuck-not-ready"),
])
def test_bash_completes(host, prefixes, line, offered):
    script = '. "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _truestatus truestatus; echo ${COMPREPLY[@]}'
    result = host.run("bash", "-c", script,
                      prefixes["deb"] / "share/bash-completion/completions/truestatus", line,
                      env=on_path(prefixes["deb"], host))
    assert result.stdout.strip() == offered


def test_zsh_completes_at_a_prompt(host, prefixes):
    session = r"""
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD"
        zpty -w shell $'truestatus rul\tpdb-st\t--outp\tya\t'
        zpty -w shell exit
        zpty -r shell"""
    functions = prefixes["deb"] / "share/zsh/vendor-completions"
    result = host.run("zsh", "-fc", session, "zsh", functions,
                      env={**on_path(prefixes["deb"], host), "TERM": "xterm"})
    assert "- name: pdb-status-wrong" in result.stdout


def test_cmake_installs_the_program_and_its_companions(host, binary, tmp_path):
    if not (binary.parent / "cmake_install.cmake").exists():
        pytest.skip("the program under test is not in a build folder")
    assert host.run("cmake", "--install", binary.parent, "--prefix", tmp_path).returncode == 0
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()} == {
        "bin/truestatus", "bin/kubectl-truestatus", "bin/kubectl_complete-truestatus",
        "share/man/man1/truestatus.1", "share/bash-completion/completions/truestatus",
        "share/zsh/site-functions/_truestatus", "share/doc/truestatus/copyright",
        "share/truestatus/k9s/truestatus.yaml"}
    assert_it_answers_the_three_questions(host, [tmp_path / "bin/truestatus"], tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this tree is not a git checkout")
def test_what_a_clone_installs_works_once_the_clone_is_gone(host, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    # Not through `host`, whose empty home would hide the compiler's cache.
    subprocess.run(["git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone], check=True)
    subprocess.run([clone / "dev", "build"], check=True)
    subprocess.run(["cmake", "--install", clone / "build", "--prefix", prefix], check=True)
    shutil.rmtree(clone)
    assert_it_answers_the_three_questions(host, [prefix / "bin/truestatus"], tmp_path)
