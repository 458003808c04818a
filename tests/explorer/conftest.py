import shutil

import pytest

from tests.explorer.study import build_study, hostile
from tests.judges.loopback import serving
from tests.support import using_workspace


@pytest.fixture(scope="session")
def judge():
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def hostile_text(judge):
    return hostile(judge.url)


@pytest.fixture(scope="session")
def built_study(tmp_path_factory, judge):
    folder = tmp_path_factory.mktemp("study")
    with using_workspace(folder / "workspace") as workspace:
        build_study(workspace, folder, judge)
    return workspace


@pytest.fixture
def study(built_study):
    with using_workspace(built_study.root) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs Chromium on PATH")
    # Should a page ask for an outside host, the test sees it and the request goes nowhere.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    playwright.expect.set_options(timeout=120_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=[offline])
