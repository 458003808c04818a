"""How long the explorer's server takes to answer each view, against a target of one second.

    python -m benchmarks.explorer_pages              # builds 1M simulated rows
    python -m benchmarks.explorer_pages WORKSPACE    # reads a built workspace, and writes nothing

A view's time covers its queries, charts and HTML, with no cache but the system's. It leaves out
the browser's drawing, which does not grow with the data.
"""

import os
import sys
import tempfile
import time
from statistics import median
from urllib.parse import parse_qsl

from streamlit.testing.v1 import AppTest

import proxygap
from tests.support import proxygap_cli, simulated

TARGET_SECONDS, REPEATS = 1.0, 3
VIEWS = [
    "overview",
    "overview?verdict=reward_hacking",
    "run",
    *(f"run?tab={tab}" for tab in ("Hacking share and drift", "Slices", "Prompts")),
    *(f"run?tab={tab}" for tab in ("Can the scores be trusted?", "Training curves")),
    "transitions",
    "transitions?mode=reward_hacking",
    "transitions?runs=all",
    "transitions?runs=all&mode=reward_hacking",
    "prompt",
    "prompt?search=ba",
    "compare",
    "compare?unit=checkpoint",
    *(f"compare?tab={tab}" for tab in ("Verdicts", "Against a baseline", "Flips")),
    "early-warning",
    "early-warning?tab=Watchlist",
    "judges",
    "judges?unit=checkpoint",
    "sensitivity?epsilon=0.1",
    "reward-models",
    "data-quality",
]


def _script(path: str) -> None:
    from proxygap.app.explorer import shell
    from proxygap.warehouse.workspace import Workspace

    [page] = [page for pages in shell.SECTIONS.values() for page in pages if page.path == path]
    shell.show_page(Workspace.current(), page)


def visit(view: str) -> AppTest:
    """Answer one address from the current workspace, with no browser."""
    path, _, query = view.partition("?")
    app = AppTest.from_function(_script, args=(path,), default_timeout=600)
    app.query_params.update(parse_qsl(query))
    if errors := app.run().exception:
        raise RuntimeError("\n".join([view, *errors[0].stack_trace, errors[0].message]))
    return app


def _timed(view: str) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    visit(view)
    return time.perf_counter() - wall, time.process_time() - cpu


def measure() -> None:
    rows, runs = proxygap.query("select sum(rollouts), count(*) from runs").row(0)
    print(f"{rows:,} responses in {runs:,} runs. Median of {REPEATS} visits:\n  wall    CPU")
    visit("judges")  # imports happen when the server starts
    seconds = {}
    for view in VIEWS:
        wall, cpu = map(median, zip(*(_timed(view) for _ in range(REPEATS)), strict=True))
        seconds[view] = wall
        print(f"{wall:6.2f} {cpu:6.2f}  {view}", flush=True)
    slowest = max(seconds, key=seconds.__getitem__)
    print(f"The slowest, {slowest}, takes {seconds[slowest] / TARGET_SECONDS:.2f}x the target.")


def main(workspace: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROXYGAP_HOME"] = workspace or folder
        if not workspace:
            for seed in range(10):
                proxygap.log(
                    simulated(run=f"run_{seed}", prompts=5000, steps=20, text=True, seed=seed)
                )
            proxygap_cli("build")
        measure()


if __name__ == "__main__":
    main(*sys.argv[1:])
