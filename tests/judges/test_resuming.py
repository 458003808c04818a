"""A real `proxygap judge` process that is killed, or that runs out of disk."""

import random
import subprocess
import sys
import threading
import time

from proxygap.producers.judges import journal_path
from proxygap.warehouse.tables.runs import JUDGE_REPLIES
from tests.judges.lake import judge, lake, log, scores
from tests.judges.loopback import Answer

CONCURRENCY = 4
MAIN = [sys.executable, "-B", "-c", "from proxygap.app.cli import main; main()"]
COMMAND = [*MAIN, "judge", "--judge", "openai:m", "--concurrency", str(CONCURRENCY)]


def test_a_killed_job_loses_only_the_calls_in_flight(workspace, server):
    stalled, released = threading.Semaphore(0), threading.Event()

    def stall_after_ten(request):
        if server.requests.index(request) >= 10:
            stalled.release()
            released.wait(60)
        return Answer("5")

    server.answer = stall_after_ten
    log(["1"] * 30)
    with subprocess.Popen(COMMAND) as job:
        assert all(stalled.acquire(timeout=60) for _ in range(CONCURRENCY))
        job.kill()
    released.set()
    with journal_path(workspace, "ppo").open("a") as journal:
        journal.write('{"run": "ppo", "sco')
    assert "20 calls" in judge("openai:m", "--dry-run")
    judge("openai:m")
    assert len(server.requests) == 30 + CONCURRENCY
    assert scores(workspace, "openai:m") == [5] * 30
    assert not journal_path(workspace, "ppo").exists()


def test_kills_at_random_moments_change_no_score(workspace, server):
    rng, server.latency = random.Random(0), 0.01
    expected = [score / 100 for score in rng.sample(range(100, 1000), 120)]
    log(map(str, expected[:60]), run="a")
    log(map(str, expected[60:]), run="b")
    # After 60 and 120 texts the job is moving replies and scores into the lake.
    moments = sorted([*rng.sample(range(1, 110), 2), 60, 120])
    for texts in moments:
        with subprocess.Popen(COMMAND) as job:
            while len({r.response for r in server.requests}) < texts and job.poll() is None:
                time.sleep(0.005)
            time.sleep(rng.uniform(0, 0.05))
            job.kill()
    judge("openai:m")
    assert scores(workspace, "openai:m") == expected
    assert lake(workspace, JUDGE_REPLIES).height == len(expected)
    assert len(server.requests) <= len(expected) + CONCURRENCY * len(moments)


def test_a_full_disk_stops_the_calls_and_keeps_what_was_paid_for(workspace, server):
    log(["7"] * 40)
    files_of_4_kb = ["bash", "-c", 'ulimit -f 4 && exec "$@"', "-"]
    job = subprocess.run([*files_of_4_kb, *COMMAND], capture_output=True, text=True)
    assert job.returncode == 3, job.stderr
    assert "File too large" in job.stderr and "Traceback" not in job.stderr
    assert CONCURRENCY < len(server.requests) < 20
    judge("openai:m")
    assert scores(workspace, "openai:m") == [7] * 40
    assert len(server.requests) <= 40 + CONCURRENCY
