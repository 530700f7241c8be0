"""`check -o html` in headless Chromium. With SCREENSHOTS=FOLDER it leaves pictures there."""

import copy
import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from rig import ROOT

MARKUP = "<img src=x onerror=\"document.title='run'\"></details></script>"
FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
         "--window-size=1280,900")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def show(browser, truestatus, tmp_path):
    def load(*arguments, stdin=None, verb="check"):
        result = truestatus(verb, "-o", "html", *arguments, stdin=stdin)
        (tmp_path / "report.html").write_text(result.stdout)
        browser.get((tmp_path / "report.html").as_uri())
    yield load
    assert browser.get_log("browser") == [], "a script failed, or the page asked for something"


def ended_but_ready(count, name="web"):
    """A dump of that many wrong pods, on 50 nodes and in 10 namespaces."""
    dump = yaml.safe_load((ROOT / "tests/cases/report-108594/cluster.yaml").read_text())
    model = next(item for item in dump.get("items", [dump]) if item["kind"] == "Pod")
    pods = [copy.deepcopy(model) for _ in range(count)]
    for number, pod in enumerate(pods):
        pod["metadata"].update(name=f"{name}-{number:04}", namespace=f"team-{number % 10}",
                               uid=f"uid-{number}")
        pod["spec"]["nodeName"] = f"node-{number % 50}"
    return json.dumps({"kind": "List", "items": pods}, default=str)


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def use_scheme(browser, scheme):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                            {"features": [{"name": "prefers-color-scheme", "value": scheme}]})


def photograph(browser, name):
    if folder := os.environ.get("SCREENSHOTS"):
        browser.save_screenshot(str(Path(folder, f"{name}.png")))


def luminance(browser, selector, css_property):
    colour = browser.find_element(By.CSS_SELECTOR, selector).value_of_css_property(css_property)
    channels = [(int(value) / 255) ** 2.2 for value in re.findall(r"\d+", colour)[:3]]
    return 0.05 + sum(share * value for share, value in zip((0.2126, 0.7152, 0.0722), channels))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_leads_with_the_verdict_and_marks_the_wrong_hop(browser, show, scheme):
    use_scheme(browser, scheme)
    show("--from", ROOT / "examples/stuck-not-ready.json")
    photograph(browser, f"one-{scheme}")

    assert texts(browser, "body")[0].startswith("1 status is wrong\n")
    assert texts(browser, ".chain .fault b") == ["pod/server-74f7444c6b-rj6kp"]
    assert texts(browser, ".fault .reported, .fault .actual") == ["False", "True"]
    assert texts(browser, ".fault ~ li b") == [
        "replicaset/server-74f7444c6b", "service/server", "deployment/server"]
    background = luminance(browser, ".group", "background-color")
    assert (background > 0.5) == (scheme == "light")
    for selector in ("h1", ".statement", ".age", ".reported", ".actual"):
        ratio = luminance(browser, selector, "color") / background
        assert max(ratio, 1 / ratio) > 4.5, f"{selector} is hard to read"


def test_fits_a_phone(browser, show):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": 390, "height": 1300, "deviceScaleFactor": 1, "mobile": True})
    show("--from", ROOT / "examples/stuck-not-ready.json")
    photograph(browser, "phone")
    width = browser.execute_script("return document.documentElement.scrollWidth")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 390


def test_shows_what_was_not_checked(browser, show):
    show("--from", next(ROOT.glob("tests/cases/look-alikes-dump/cluster*")))
    photograph(browser, "gaps")
    assert not texts(browser, "h1")[0].startswith("No status is wrong")
    assert "EndpointSlices" in texts(browser, ".gaps")[0]


def test_five_thousand_findings_are_grouped_and_can_be_filtered(browser, show):
    show("--from", "-", stdin=ended_but_ready(5000))
    for scheme in ("light", "dark"):
        use_scheme(browser, scheme)
        photograph(browser, f"many-{scheme}")
    assert texts(browser, "h1, output") == ["5000 statuses are wrong", "5000 of 5000 shown"]
    assert texts(browser, ".group .count") == ["100"] * 50

    Select(browser.find_element(By.NAME, "namespace")).select_by_value("team-7")
    assert texts(browser, "output") == ["500 of 5000 shown"]
    browser.find_element(By.NAME, "words").send_keys("FAILED web-4997")
    assert texts(browser, "output, .group:not([hidden]) .count") == ["1 of 5000 shown", "1 of 100"]
    browser.find_element(By.CSS_SELECTOR, ".finding:not([hidden]) summary").click()
    photograph(browser, "filtered")
    assert texts(browser, ".finding:not([hidden]) .fault b") == ["pod/web-4997"]


def test_a_name_stays_text(browser, show):
    show("--from", "-", stdin=ended_but_ready(1, name=MARKUP))
    assert texts(browser, ".fault b") == [f"pod/{MARKUP}-0000"]
    assert browser.find_elements(By.TAG_NAME, "img") == []
    assert browser.title == "truestatus: 1 status is wrong"


def test_the_summary_draws_each_chain(browser, show):
    show("--from", ROOT / "tests/cases/unwell/cluster.json.gz", "--grace", "2s", verb="explain")
    assert len(texts(browser, ".chain .fault")) == 13
    [chain] = [text for text in texts(browser, ".chain") if "gp3-typo" in text]
    assert re.search(r"pod\s+db-0\s+persistentvolumeclaim\s+data", chain, re.I)


def test_the_summary_shows_markup_as_text(browser, show):
    dump = ended_but_ready(1, MARKUP)
    show("--from", "-", "--now", "2030-01-01T00:00:00Z", stdin=dump, verb="explain")
    assert MARKUP in texts(browser, "main")[0] and not browser.find_elements(By.TAG_NAME, "img")
