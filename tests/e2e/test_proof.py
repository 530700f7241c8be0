"""A short seeded run of each part of the proof. docs/proof.md gives the full one."""

import os
import re
import sys

import pytest

from k8slab.binaries import CACHE
from rig import BINARY, ROOT

pytestmark = pytest.mark.starts_labs


def prove(host, lab, folder, *args):
    env = {"PYTHONPATH": f"{ROOT}:{ROOT}/lab", "TRUESTATUS": BINARY, "LAB_DIR": lab.dir,
           "LAB_CACHE": CACHE, "LAB_ETCD": os.environ.get("LAB_ETCD")}
    result = host.run(sys.executable, "-B", "-m", "prove", "--version", "1.34.3", "--seed", "1",
                      "--out", folder, *args, env=env, timeout=600)
    assert result.returncode == 0, result
    return result.stdout


def test_agreement_and_detection(binary, host, lab, tmp_path):
    output = prove(host, lab, tmp_path, "--part", "agreement", "--part", "detection",
                   "--cases", "50", "--no-shrink")
    assert int(re.search(r"(\d+) settled objects", output)[1]) >= 280
    assert int(re.search(r"quotas, .*: (\d+)", output)[1]) >= 160
    assert int(re.search(r"(\d+) planted faults", output)[1]) >= 33


@pytest.mark.slow
def test_silence(binary, host, lab, tmp_path):
    output = prove(host, lab, tmp_path, "--part", "silence", "--minutes", "0.75")
    assert int(re.search(r"(\d+) checks", output)[1]) >= 8
