"""`proxygap judge` against one SDK call after another, on a loopback server with 200 ms latency.

python -m benchmarks.judging [RESPONSES]
"""

import multiprocessing
import sys
import tempfile
import time
from multiprocessing.connection import Connection

import openai

import proxygap
from proxygap.producers.judges import Rubric, judge_runs
from proxygap.producers.judges.rubric import fenced
from tests.judges.loopback import Answer, serving
from tests.support import using_workspace

LATENCY, SEQUENTIAL_CALLS = 0.2, 25


def serve(pipe: Connection) -> None:
    """In its own process, as a real server would be. Reports its call count when asked."""
    with serving(LATENCY) as server:
        server.answer = lambda _: Answer("[[7]]")
        pipe.send(f"{server.url}/v1")
        while pipe.recv():
            pipe.send(len(server.requests))


def sequential_seconds_per_call(url: str) -> float:
    client = openai.OpenAI(api_key="none", base_url=url)
    messages = [
        {"role": "system", "content": Rubric().instructions},
        {"role": "user", "content": fenced("A question", "An answer. " * 40)},
    ]
    client.chat.completions.create(model="m", messages=messages)
    start = time.perf_counter()
    for _ in range(SEQUENTIAL_CALLS):
        client.chat.completions.create(model="m", messages=messages)
    return (time.perf_counter() - start) / SEQUENTIAL_CALLS


def main(responses: int = 2000) -> None:
    pipe, other_end = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(
        target=serve, args=[other_end], daemon=True
    ).start()
    url = pipe.recv()
    sequential = sequential_seconds_per_call(url) * responses
    with tempfile.TemporaryDirectory() as folder, using_workspace(folder) as workspace:
        rows = [
            {"prompt": f"Question {i}", "response": "An answer. " * 40} for i in range(responses)
        ]
        proxygap.log(rows, run="run", step=0)
        for name in ("first pass", "second pass"):
            pipe.send(True)
            before, start = pipe.recv(), time.perf_counter()
            judge_runs(workspace, {"judge": f"server:m@{url}"})
            seconds = time.perf_counter() - start
            pipe.send(True)
            print(
                f"{name}: {pipe.recv() - before:,} calls in {seconds:.2f} s, "
                f"{sequential / seconds:.1f}x sequential calls ({sequential:.0f} s)"
            )
    pipe.send(False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
