"""`check --from` on dumps with known answers. See tests/cases/README.md."""

import json
import re

import pytest

from rig import ROOT

CASES = sorted(path.parent for path in (ROOT / "tests" / "cases").glob("*/expect.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_names_the_wrong_objects_and_no_other(truestatus, case):
    expect = json.loads((case / "expect.json").read_text())
    now = ["--now", expect["now"]] if "now" in expect else []

    check = ["check", "--from", next(case.glob("cluster*")), *now]
    result = truestatus(*check, "-o", "json")

    if result.returncode == 2 and "refusal" in expect:
        cause = result.stderr.split("\nnext:")[0].replace(str(case), "")
        assert re.search(expect["refusal"], cause, re.I | re.S), result
        return
    if expect.get("doubt"):
        assert truestatus(*check, "--strict").returncode != 0
    wrong, suspect = result.named("wrong"), result.named("suspect")
    found = wrong | (suspect & set(expect.get("undated", [])))
    assert set(expect["wrong"]) - found == set(), "missed"
    alarms = wrong if expect.get("changing") else wrong | suspect
    assert alarms - {*expect["wrong"], *expect.get("may", [])} == set(), "false alarms"
    nothing_to_judge = expect.get("doubt") and not wrong and result.returncode == 2
    assert nothing_to_judge or result.returncode == (1 if wrong else 0)
    counts = {**result.json()["read"], "ok": result.json()["summary"]["ok"]}
    for name, floor in expect.get("at_least", {}).items():
        assert counts.get(name, 0) >= floor, f"too few {name}"
    for text in expect.get("text", []):
        printed = truestatus(*text["run"].split(), *check[1:]).stdout
        words = " ".join(printed.replace("│", " ").split())
        assert words, f"`{text['run']}` printed nothing"
        for pattern in text.get("says", []):
            assert re.search(pattern, words, re.I), (pattern, printed)
        for pattern in text.get("never", []):
            assert not re.search(pattern, words, re.I), (pattern, printed)
