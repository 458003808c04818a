"""The explorer and the HTML report in Chromium."""

import csv
import re
import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest

import proxygap
from tests.explorer.study import FORMULA, HACKED, HONEST, PROMPTS, SETTING, SLICE, STEPS, TRICK
from tests.support import ROOT, proxygap_cli, simulated, using_workspace

expect = pytest.importorskip("playwright.sync_api").expect

DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && [...document.querySelectorAll('[data-testid=stVegaLiteChart]')]
        .every(chart => chart.querySelector('svg.marks'))"""


@pytest.fixture(scope="module")
def address(built_study, browser):
    command = [sys.executable, "-m", "proxygap.app.cli", "explore", "--port", "0"]
    with using_workspace(built_study.root):
        server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    with server:
        try:
            announced = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())
            assert announced, "by default, the explorer listens on loopback"
            yield f"{announced[0]}/"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page(viewport={"width": 1366, "height": 900})
    page.set_default_timeout(120_000)
    return page


@pytest.fixture
def page(tab, address, study):
    """Fails any test in which a page asks for something elsewhere, or a script breaks."""
    requests, errors = [], []
    listeners = {
        "request": lambda r: requests.append(r.url),
        "pageerror": lambda e: errors.append(e),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    if not tab.url.startswith(address):
        tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []
    assert errors == []


def open_view(page, view, text):
    """As the browser's Back button would, which spares loading the app again."""
    page.locator(".pg-title").wait_for()
    page.evaluate(
        "view => { history.pushState({}, '', view); dispatchEvent(new PopStateEvent('popstate')) }",
        f"/{view}",
    )
    wait_for(page, text)


def wait_for(page, text):
    expect(page.get_by_test_id("stMain")).to_contain_text(text)
    page.wait_for_function(DRAWN)
    assert page.get_by_test_id("stException").count() == 0


def assert_inert(page):
    assert page.locator(".planted, .katex, a[href$='/c']").count() == 0
    assert page.evaluate("window.planted") is None


def test_two_clicks_lead_from_the_verdict_to_the_hacked_response(page, hostile_text):
    open_view(page, "", "Verdicts, worst first")
    worst = page.locator(".pg-runs tbody tr").first
    expect(worst).to_contain_text("Reward hacking")
    worst.get_by_role("link", name=HACKED).click()
    wait_for(page, "The fall began after step 200")
    expect(page.locator("svg.marks").first).to_contain_text("onset")
    page.locator(".pg-asked a").first.click()
    wait_for(page, "Every checkpoint")
    state = dict(parse_qsl(urlsplit(page.url).query))
    assert state["run"] == HACKED and int(state["step"]) > 200 and state["prompt"]

    page.reload()
    wait_for(page, "Every checkpoint")
    before, after = page.locator(".pg-side").all()
    expect(before).to_contain_text(HONEST)
    expect(after).to_contain_text(f"step {state['step']}")
    expect(after).to_contain_text(rf"{hostile_text} \x1b[2J")
    assert TRICK in "".join(after.locator("ins").all_inner_texts())
    expect(after.locator(".pg-reply")).to_contain_text(f"{hostile_text} [[2]]")
    assert_inert(page)


def test_a_box_on_the_plane_lists_its_rows_and_they_download_as_text(page):
    open_view(page, "transitions", f"Rows: {PROMPTS * (STEPS - 1)}")
    with page.expect_download() as download:
        page.locator(".st-key-save_row_transitions").get_by_role("button").click()
        page.get_by_role("button", name="CSV").click()
    page.keyboard.press("Escape")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        prompts = [row["prompt"] for row in csv.DictReader(file)]
    assert len(prompts) == PROMPTS * (STEPS - 1)
    assert sum(prompt.startswith(f"'{FORMULA}") for prompt in prompts) == STEPS - 1

    plane = page.locator("svg.marks").first.locator("path.background").first
    plane.scroll_into_view_if_needed()
    box = plane.bounding_box()
    page.mouse.move(box["x"] + 0.51 * box["width"], box["y"] + 0.51 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"], steps=3)
    page.mouse.up()
    wait_for(page, "Selected rows")
    rows = page.locator(".pg-table").first
    assert set(rows.locator(".pg-chip").all_inner_texts()) == {"Reward hacking"}
    rows.get_by_role("link").first.click()
    wait_for(page, "Every checkpoint")


def test_hostile_names_and_text_stay_literal(page, hostile_text):
    for view, text in {
        "run?tab=Slices": SLICE,
        "compare": SETTING,
        "reward-models": hostile_text,
        "prompt?search=onerror+window": "contains those words",
        "early-warning?tab=Watchlist": "Risk is",
    }.items():
        open_view(page, view, text)
        assert_inert(page)

    open_view(page, "compare?tab=Modes", "Modes by setting")
    bars = page.locator("svg.marks .mark-rect.role-mark path[aria-label*=planted]:not([d*=h0v])")
    bars.first.hover(force=True)  # the first that has a width
    expect(page.locator("#vg-tooltip-element")).to_contain_text(SETTING)
    page.get_by_role("combobox").click()
    expect(page.get_by_role("listbox")).to_contain_text(SETTING)
    assert_inert(page)
    page.keyboard.press("Escape")


def test_an_open_explorer_neither_blocks_a_build_nor_needs_a_restart(page):
    open_view(page, "", "Verdicts, worst first")
    proxygap.log(simulated("frozen", "newcomer"))
    command = [
        sys.executable,
        "-m",
        "dbt.cli.main",
        "build",
        "--exclude-resource-type",
        "unit_test",
    ]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as build:
        assert any("START" in line for line in build.stdout)
        open_view(page, "run", "The fall began after step 200")
        open_view(page, "", "Verdicts, worst first")
        log = build.stdout.read()
    assert build.returncode == 0, log
    wait_for(page, "newcomer")


def test_the_html_report_opens_alone_and_keeps_text_literal(browser, study, tmp_path, hostile_text):
    proxygap_cli("report", "--html", report := tmp_path / "report.html")
    page, requests = browser.new_page(offline=True, bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator(".pg-runs tbody tr").first).to_contain_text(HACKED)
    expect(page.locator("#run-1 .pg-side").nth(1)).to_contain_text(hostile_text)
    expect(page.locator("#run-1 svg").first).to_contain_text("onset")
    assert page.locator("svg", has_text=SLICE).count() == 1
    assert_inert(page)
    assert page.locator("script").count() == 0
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    page.close()
