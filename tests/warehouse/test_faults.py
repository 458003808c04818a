"""Real child processes, killed at random moments or starved of disk."""

import random
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import proxygap
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES
from tests.support import assert_same_marts, proxygap_cli, read_marts, simulated, using_workspace

ROWS = 3 * 400 * 6


def start(*arguments, **options):
    command = [sys.executable, "-m", "proxygap.app.cli", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def kill_after(child, has_begun, delay):
    while child.poll() is None and not has_begun():
        time.sleep(0.002)
    time.sleep(delay)
    child.kill()
    child.communicate()


def with_small_disk(*arguments):
    """Writes past the limit fail as they do on a full disk."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    child = start(*arguments, preexec_fn=limit)
    message = child.communicate()[1]
    assert child.returncode == 3, message
    assert "Traceback" not in message
    assert "too large" in message


def counts(workspace):
    catalog = Catalog.read(workspace)
    return tuple(scan(catalog, table).collect().height for table in (ROLLOUTS, SCORES))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for seed, run in enumerate("abc"):
        frame = simulated(run=run, prompts=400, steps=6, text=True, seed=seed)
        frame.write_parquet(folder / f"{run}.parquet")
    return folder


def test_faults_leave_whole_writes_and_a_rerun_gives_the_clean_result(workspace, sources, tmp_path):
    chance = random.Random(0)
    with_small_disk("import", sources)
    assert counts(workspace) == (0, 0)
    for _ in range(4):
        drafts = set(workspace.lake.glob("drafts/*"))
        child = start("import", sources)
        kill_after(
            child, lambda d=drafts: set(workspace.lake.glob("drafts/*")) - d, chance.uniform(0, 0.3)
        )
        assert counts(workspace) in ((0, 0), (ROWS, 3 * ROWS))
    proxygap_cli("import", sources)
    proxygap_cli("build")

    proxygap.log(extra := simulated(run="extra"))
    with_small_disk("build")
    log = workspace.private.with_suffix(".duckdb.wal")
    draft = workspace.published.with_name(".warehouse.duckdb.draft")
    for moment, delay in [(log, chance.uniform(0, 2)), (draft, 0)]:
        assert proxygap.query("select count(*) from rollouts").item() in (ROWS, ROWS + extra.height)
        kill_after(start("build"), moment.exists, delay)
    assert proxygap.query("select count(*) from runs").item() in (3, 4)
    proxygap_cli("build")
    assert not list(workspace.lake.glob("drafts/*/"))
    survived = read_marts()

    with using_workspace(tmp_path / "clean"):
        proxygap_cli("import", sources)
        proxygap.log(extra)
        proxygap_cli("build")
        assert_same_marts(survived, read_marts())


def test_several_producers_write_at_once(workspace, sources):
    children = [start("import", path) for path in [*sources.iterdir(), sources / "a.parquet"]]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: proxygap.log(simulated(run=f"thread {n}")), range(8)))
    assert [child.communicate() and child.returncode for child in children] == [0] * 4
    assert counts(workspace)[0] == ROWS + 8 * 60


def test_a_second_build_says_who_holds_the_lock_and_waits(workspace):
    with workspace.lock("build", announce=True):
        child = start("build")
        assert "Waiting for the build lock, held by process" in child.stderr.readline()
        assert not workspace.published.exists()
    child.communicate()
    assert child.returncode == 0
    assert workspace.published.exists()
