"""Which files `capture` may replace."""

import gzip
import io
import tarfile

import pytest

from rig import ROOT
from toy_cluster import ToyCluster

CAPTURE = (ROOT / "tests" / "data" / "capture-v1.gz").read_bytes()
MANIFEST = b"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"


def archive_of(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("cluster.capture.gz")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def cluster():
    with ToyCluster() as server:
        server.put("pods", {"metadata": {"name": "web"}, "spec": {"containers": [{"name": "main"}]},
                            "status": {"phase": "Pending"}})
        yield server


@pytest.fixture
def capture(truestatus, cluster, tmp_path):
    return lambda *args: truestatus("capture", *args, *cluster.flags, cwd=tmp_path)


@pytest.mark.parametrize("content", [MANIFEST, gzip.compress(MANIFEST), archive_of(CAPTURE)],
                         ids=["manifest", "gzip", "archive"])
def test_another_file_is_left_alone(capture, cluster, tmp_path, content):
    (tmp_path / "web.yaml").write_bytes(content)
    (tmp_path / "link.gz").symlink_to("web.yaml")
    for name in ("web.yaml", "link.gz"):
        result = capture(name)
        assert result.returncode == 2 and "is not a capture" in result.stderr, result
    assert (tmp_path / "web.yaml").read_bytes() == content and not cluster.calls


def test_so_is_one_that_appears_during_the_check(capture, cluster, tmp_path):
    def save_a_manifest(*_):
        (tmp_path / "web.yaml").write_bytes(MANIFEST)

    cluster.fault = save_a_manifest
    assert capture("web.yaml").returncode == 2
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [MANIFEST]


@pytest.mark.parametrize("content", [CAPTURE, b""], ids=["capture", "empty"])
def test_a_capture_or_an_empty_file_is_replaced(capture, tmp_path, content):
    (tmp_path / "old").write_bytes(content)
    assert capture("old").returncode == 0
    assert b'"shop"' in gzip.decompress((tmp_path / "old").read_bytes())


def test_what_to_judge_is_not_taken_for_the_file(capture, tmp_path):
    (tmp_path / "deploy").mkdir()
    for args in (["deploy/web"], ["deployments.apps/web"], ["pods"], ["all"], ["rs,sts", "web"]):
        result = capture(*args)
        assert result.returncode == 2 and "put the file first" in result.stderr, result
    assert list(tmp_path.rglob("*")) == [tmp_path / "deploy"]
    for name in ("./deploy/web", "deploy/web.capture.gz"):
        assert capture(name).returncode == 0 and (tmp_path / name).exists()
