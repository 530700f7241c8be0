"""The project's own checks must be able to fail."""

import sys

import pytest

from prove.breakage import BREAKAGES
from rig import ROOT

LAYERS = {"base": "", "model": "USES base", "status": "USES model LINKS fmt::fmt",
          "kube": "USES model"}


@pytest.mark.parametrize("layer, line, complaint", [
    ("status", '#include "base/time.h"', ""),
    ("status", "#include <sys/types.h>", ""),
    ("status", '#include "kube/client.h"', "status may not include kube"),
    ("status", '#include "../kube/client.h"', "status may not include .."),
    ("model", "#include <status/pod.h>", "model may not include status"),
    ("status", "auto now = std::chrono::system_clock::now();", "status may not read a clock"),
    ("model", "return time(nullptr);", "model may not read a clock"),
    ("kube", "auto now = std::chrono::steady_clock::now();", ""),
])
def test_layer_lint(host, tmp_path, layer, line, complaint):
    for name, uses in LAYERS.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "CMakeLists.txt").write_text(f"truestatus_layer({name} {uses})")
    (tmp_path / layer / "file.cpp").write_text(line)

    result = host.run(sys.executable, ROOT / "tools" / "layers.py", tmp_path)

    assert result.returncode == bool(complaint)
    assert complaint in result.stdout


@pytest.mark.parametrize("code, cases, last_line", [
    (0, "<testcase/><testcase><skipped/></testcase>", "1 passed, 0 failed, 1 skipped"),
    (1, "<testcase><failure/></testcase><testcase><error/></testcase>",
     "0 passed, 2 failed, 0 skipped"),
    (139, "<testcase/>", "1 passed, 1 failed, 0 skipped"),
])
def test_tally_counts_a_crash_as_a_failure(host, tmp_path, code, cases, last_line):
    (tmp_path / "unit.exit").write_text(str(code))
    (tmp_path / "unit.base.xml").write_text(f"<testsuite>{cases}</testsuite>")

    result = host.run(sys.executable, ROOT / "tools" / "tally.py", tmp_path)

    assert result.stdout.splitlines()[-1] == last_line
    assert result.returncode == bool(code)


@pytest.mark.parametrize("breakage", BREAKAGES, ids=lambda breakage: breakage.file)
def test_the_deliberate_breakages_still_fit_the_source(breakage):
    source = (ROOT / breakage.file).read_text()
    assert breakage.applied_to(source) != source
