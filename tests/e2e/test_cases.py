"""`check --from` on dumps with known answers. See tests/cases/README.md."""

import json

import pytest

from rig import ROOT

CASES = sorted(path.parent for path in (ROOT / "tests" / "cases").glob("*/expect.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_names_the_wrong_objects_and_no_other(truestatus, case):
    expect = json.loads((case / "expect.json").read_text())
    now = ["--now", expect["now"]] if "now" in expect else []

    result = truestatus("check", "--from", next(case.glob("cluster*")), "-o", "json", *now)

    wrong, suspect = result.named("wrong"), result.named("suspect")
    found = wrong | (suspect & set(expect.get("undated", [])))
    assert set(expect["wrong"]) - found == set(), "missed"
    alarms = wrong if expect.get("changing") else wrong | suspect
    assert alarms - {*expect["wrong"], *expect.get("may", [])} == set(), "false alarms"
    assert result.returncode == (1 if wrong else 0)
    counts = {**result.json()["read"], "ok": result.json()["summary"]["ok"]}
    for name, floor in expect.get("at_least", {}).items():
        assert counts.get(name, 0) >= floor, f"too few {name}"
