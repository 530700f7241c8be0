"""Lost answers, lost Events and a stopped etcd, with the real API server."""

import time

import pytest

from k8slab import api
from monitoring import monitor
from rig import wait_until
from stand_ins import hang_up, relay
from test_monitor import add_failed_but_ready, events
from test_repair import command, overlap_budgets, touched


def test_a_write_whose_answer_is_lost_is_sent_once_and_counted(lab, namespace):
    [budget] = overlap_budgets(namespace, 1)
    with relay() as server:
        forward = server.script

        def lose_the_answer(call, handler):
            if call.method == "PATCH":
                handler.reply = lambda *_: hang_up(handler)
            forward(call, handler)

        server.script = lose_the_answer
        result = lab.truestatus(*command(namespace, "--apply", "--server", server.url))
    assert [call.method for call in server.calls if call.method != "GET"] == ["PATCH", "POST"]
    [entry] = result.json()["repairs"]
    assert (result.json()["summary"]["writes"], entry["outcome"]) == (1, "repaired"), result
    assert events(namespace, "Nudged") == [budget]
    assert touched(namespace) == {f"PodDisruptionBudget/{budget}"}


def test_a_warning_that_is_gone_is_posted_again(lab, namespace):
    with monitor(lab, "-n", namespace.name, "--probe-interval=0"):
        add_failed_but_ready(namespace, "web")
        wait_until(lambda: events(namespace, "StatusWrong"), "the warning")
        add_failed_but_ready(namespace, "later")
        wait_until(lambda: len(events(namespace, "StatusWrong")) == 2, "it to have seen its first")
        namespace.api.delete("Event", "", namespace.name)  # As its time to live would.
        wait_until(lambda: "web" in events(namespace, "StatusWrong"), "the warning again", 30)


@pytest.mark.parametrize("flags, from_afar", [((), 403), (("--public-report",), 200)])
def test_the_report_is_for_loopback_unless_made_public(lab, namespace, flags, from_afar):
    def status(host, *options):
        return int(lab.run("curl", "--silent", "-o", "/dev/null", "--write-out", "%{http_code}",
                           *options, f"http://{host}:{running.port}/report").stdout)

    with monitor(lab, "-n", namespace.name, "--events=false", *flags, host="") as running:
        wait_until(running.report, "the report on loopback")
        assert status(f"{api.NET}.1") == from_afar
        # As a service mesh's sidecar passes on anyone's call.
        assert status(f"{api.NET}.1", "--interface", "127.0.0.6") == from_afar


@pytest.mark.slow
def test_the_monitor_is_blind_within_10_s_of_etcd_stopping(lab, namespace):
    lab.spoiled = True  # Without etcd, the controller manager may lose its Lease and exit.
    with monitor(lab, "-n", namespace.name, "--events=false") as running:
        with lab.stopped("etcd"):
            began = time.monotonic()
            wait_until(lambda: running.status("/readyz") == 503, "blindness")
            took = time.monotonic() - began
            print(f"blind after {took:.1f} s")
            assert took < 10
            assert "etcd" in running.get("/readyz")[1]
        wait_until(lambda: running.status("/readyz") == 200, "sight")
