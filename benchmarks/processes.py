"""Time fresh processes, so that start-up counts."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

PROXYGAP = (sys.executable, "-c", "from proxygap.app.cli import main; main()")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(label: str, home: Path, *commands: Sequence[object]) -> Cost:
    """Run the commands in turn in the workspace `home`, and print what they cost together."""
    environment = os.environ | {"PROXYGAP_HOME": str(home)}
    start, cpu, peak = time.perf_counter(), 0.0, 0.0
    for command in commands:
        child = subprocess.Popen(
            [*map(str, command)], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        errors = child.stderr.read().decode() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{label} failed.\n{errors}")
        cpu += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024))
    cost = Cost(time.perf_counter() - start, cpu, peak)
    print(f"{label:<28} {cost.seconds:7.2f} s {cpu:7.2f} CPU s {peak:6.2f} GB", flush=True)
    return cost


def apart(function: Callable[..., None], *arguments: object) -> None:
    """Call it in its own process, because a child starts with its parent's peak memory."""
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(process.exitcode)
