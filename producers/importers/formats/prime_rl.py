"""prime-rl and verifiers: `rollouts/step_{N}/{train,eval}/{all,effective}/traces.jsonl`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.formats.chats import prompt_and_response
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables.cells import Record

TOTAL = "total_reward"


def read(log: Log) -> Iterator[FlatTable]:
    for path in log.files:
        is_training = "train" in (folder.name for folder in path.parents[:2])
        run = f"{log.run}/train" if is_training else log.run
        for rows in log.flattened(path, partial(_rows, log)):
            yield log.table(path, rows, {"proxy": TOTAL}, run=run)


def _rows(log: Log, episode: Record) -> Iterator[Record]:
    # Earlier versions write one trace a line, with no episode around it.
    traces = [episode] if "nodes" in episode else episode.get("traces", [])
    traces = [trace for trace in traces if trace.get("agent", {}).get("trainable", True)]
    if not traces:
        log.job.note(f"{log.run}: episodes with no trace of the policy were left out.")
    env = episode.get("env", {})
    env_name = env.get("name") or env.get("id")
    for trace in traces:
        task = episode.get("task") or trace["task"]
        key = task.get("key") or task.get("hash")
        branch = _main_branch(trace.get("nodes", []))
        if not branch and not key:
            continue
        rewards = {name: reward for name, reward in trace.get("rewards", {}).items() if reward}
        scored = [
            r["score"] * r.get("weight", 1) for r in rewards.values() if r.get("score") is not None
        ]
        sampled = (at for at, node in enumerate(branch) if node.get("sampled"))
        yield {
            **trace.get("metrics", {}),
            **{name: reward.get("score") for name, reward in rewards.items()},
            **prompt_and_response([node["message"] for node in branch], next(sampled, None)),
            TOTAL: sum(scored) if scored else None,
            # Two environments may use the same keys.
            "prompt_id": f"{env_name}/{key}" if key and env_name else key,
            "slice": env_name,
            "stop_condition": trace.get("stop_condition"),
        }


def _main_branch(nodes: list[Record]) -> list[Record]:
    """The messages form a tree. Follow the last one back to its root."""
    if not any("parent" in node for node in nodes):
        return nodes
    branch: list[Record] = []
    at: int | None = len(nodes) - 1
    while at is not None and len(branch) < len(nodes):
        branch.append(nodes[at])
        at = nodes[at].get("parent")
    return branch[::-1]


def _run_folder(path: Path) -> Path:
    step = next((folder for folder in path.parents[:3] if folder.name.startswith("step_")), None)
    return step.parents[step.parent.name == "rollouts"] if step else path.parent


def _leaves_out(path: Path) -> str | None:
    is_subset = path.parent.name == "effective" and (path.parents[1] / "all" / path.name).exists()
    return "`effective` is a subset of `all`" if is_subset else None


FORMAT = Format(
    "prime-rl",
    (".jsonl",),
    lambda path, keys: (
        "task" in keys and ("traces" in keys or "nodes" in keys or path.name.startswith("traces."))
    ),
    read,
    advice="Add an eval environment to the orchestrator, so that step_{N}/eval is written",
    run_folder=_run_folder,
    leaves_out=_leaves_out,
)
