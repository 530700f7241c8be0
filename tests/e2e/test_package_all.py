"""What `./dev package --all` adds. arm64 runs under qemu-user; macOS can only be inspected."""

import hashlib
import json
import re
import struct
import tarfile

import pytest
import yaml

from packages import assert_it_answers_the_three_questions, package
from rig import ROOT

pytestmark = pytest.mark.cross
MACS = ["darwin-arm64", "darwin-amd64"]


def made(pattern):
    return package(pattern, "--all")


@pytest.fixture(scope="module")
def homes(host, tmp_path_factory):
    """Each platform of the krew manifest, unpacked as krew would."""
    found = {}
    for entry in yaml.safe_load(made("truestatus.yaml").read_text())["spec"]["platforms"]:
        platform = "{os}-{arch}".format(**entry["selector"]["matchLabels"])
        tarball, folder = made(entry["uri"].rpartition("/")[2]), tmp_path_factory.mktemp(platform)
        assert entry["sha256"] == hashlib.sha256(tarball.read_bytes()).hexdigest()
        assert host.run("tar", "-xf", tarball, "-C", folder).returncode == 0
        found[platform] = folder / entry["files"][0]["from"].removesuffix("/*")
        assert (found[platform] / entry["bin"]).is_file()
    return found


@pytest.mark.parametrize("platform, kind", [
    ("linux-amd64", "ELF .* x86-64"), ("linux-arm64", "ELF .* aarch64"),
    ("darwin-amd64", "Mach-O .*x86_64"), ("darwin-arm64", "Mach-O .*arm64")])
def test_krew_gives_each_platform_its_own_code(host, homes, platform, kind):
    home = homes[platform]
    code = [home / "bin/truestatus", *filter(lambda path: path.is_file(), home.glob("lib/*/*"))]
    described = host.run("file", "--brief", *code).stdout.splitlines()
    assert len(described) > 5 and [line for line in described if not re.match(kind, line)] == []


def test_every_file_has_its_checksum(host):
    dist = made("SHA256SUMS").parent
    checked = host.run("sha256sum", "--check", "SHA256SUMS", cwd=dist)
    assert checked.stdout.count(": OK") == len(list(dist.iterdir())) - 1 == 8


def test_the_arm64_tarball_checks_waits_and_explains(host, homes, tmp_path):
    # The launcher starts a second arm64 program, and proot hands that to qemu too.
    command = ["proot", "-q", "qemu-aarch64", homes["linux-arm64"] / "bin/truestatus"]
    assert_it_answers_the_three_questions(host, command, tmp_path)


def test_the_arm64_deb_checks_waits_and_explains(host, tmp_path):
    assert host.run("dpkg-deb", "--extract", made("*_arm64.deb"), tmp_path).returncode == 0
    command = ["qemu-aarch64", "-L", ROOT / "build-linux-arm64/root", "usr/bin/truestatus"]
    assert_it_answers_the_three_questions(host, command, tmp_path)


def test_both_debs_ask_for_the_same_packages(host):
    def depends(architecture):
        field = host.run("dpkg-deb", "--field", made(f"*_{architecture}.deb"), "Depends").stdout
        return {one.split()[0] for one in field.split(",")}

    assert depends("arm64") == depends("amd64")


@pytest.mark.parametrize("architecture, qemu", [("amd64", "x86_64"), ("arm64", "aarch64")])
def test_the_one_image_runs_on(host, architecture, qemu, tmp_path):
    with tarfile.open(made("*.oci.tar")) as archive:
        def blob(descriptor):
            return archive.extractfile("blobs/" + descriptor["digest"].replace(":", "/"))

        (image,) = json.load(archive.extractfile("index.json"))["manifests"]
        (manifest,) = [json.load(blob(one)) for one in json.load(blob(image))["manifests"]
                       if one["platform"] == {"os": "linux", "architecture": architecture}]
        assert json.load(blob(manifest["config"]))["architecture"] == architecture
        layer = blob(manifest["layers"][0]).read()
    assert host.run("tar", "-xz", "-C", tmp_path, stdin=layer).returncode == 0
    command = [f"qemu-{qemu}", "-L", tmp_path, "usr/bin/truestatus"]
    assert_it_answers_the_three_questions(host, command, tmp_path)


@pytest.mark.parametrize("platform", MACS)
def test_a_mac_is_brought_every_library_that_it_lacks(host, homes, platform):
    program, libraries = homes[platform] / "bin/truestatus", homes[platform] / "lib/truestatus"
    paths = host.run("llvm-objdump", "--macho", "--rpaths", program).stdout.splitlines()[1:]
    assert paths == ["@executable_path/../lib/truestatus"]
    used = host.run("llvm-objdump", "--macho", "--dylibs-used", program, *libraries.iterdir())
    loaded = set(re.findall(r"(?m)^\t(\S+)", used.stdout))
    assert ({name for name in loaded if not name.startswith(("/usr/lib/", "/System/"))}
            == {f"@rpath/{library.name}" for library in libraries.iterdir()})
    licences = (homes[platform] / "share/doc/truestatus/licences/SOURCES").read_text()
    assert {"libcurl", "openssl", "simdjson", "libcli11-dev"} <= set(re.findall(r"(?m)^[^:]+",
                                                                                licences))


def test_every_signature_matches_its_code(host, homes):
    """macOS on arm64 kills a program if a page of it, or of a library, has another hash."""
    home = homes["darwin-arm64"]
    for path in (home / "bin/truestatus", *home.glob("lib/truestatus/*")):
        code = path.read_bytes()
        headers = host.run("llvm-objdump", "--macho", "--private-headers", path).stdout
        signature = code[int(re.search(r"(?s)LC_CODE_SIGNATURE.*?dataoff (\d+)", headers)[1]):]
        directory = signature[struct.unpack_from(">I", signature, 16)[0]:]
        hashes, length, size, kind, page_bits = struct.unpack_from(">I12xIBBxB", directory, 16)
        digest, page = {1: hashlib.sha1, 2: hashlib.sha256}[kind], 1 << page_bits
        want = b"".join(digest(code[at:min(at + page, length)]).digest()[:size]
                        for at in range(0, length, page))
        assert length > 0 and directory[hashes:hashes + len(want)] == want, path.name
