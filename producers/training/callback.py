"""Probe the model inside a TRL or Transformers trainer, without changing what it learns."""

import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as distributed
from transformers import TrainerCallback, TrainerControl, TrainerState

from proxygap.producers.judges import Rubric, judge_runs
from proxygap.producers.judges.judge import Judge
from proxygap.producers.training.devices import best_device
from proxygap.producers.training.policy import Policy, Sample
from proxygap.producers.training.probes import Probe, read_prompts, reward_scorer, summary
from proxygap.producers.training.reward_functions import RewardFunctions
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.settings import Sampling
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.errors import InputError, ProxygapError
from proxygap.warehouse.reader import connect
from proxygap.warehouse.tables.runs import ROLLOUTS
from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace

SOURCE = "ProbeCallback"
ALARMS = ("reward_hacking", "optimization_collapse", "judge_decline", "proxy_only_gain")
# The trainer's own sampling settings, where it has them, are the probe's.
TRAINER_SAMPLING = {
    "temperature": "temperature",
    "top_p": "top_p",
    "max_new_tokens": "max_completion_length",
}


class ProbeCallback(TrainerCallback):
    """Write the model's answers to fixed prompts to the lake, at step 0 and at each checkpoint.

        trainer.add_callback(ProbeCallback(trainer, "probe_prompts.jsonl", run="grpo"))

    `prompts` is a table file, a data set or a list. The proxy is the trainer's reward functions,
    or else `reward`: such functions, or a reward model's name. `judge` and `judge_2` score each
    probe, and `stop_on` ends training at those verdicts. `sampling` takes `temperature`, `top_p`,
    `max_new_tokens` and `batch_size`. Bad arguments raise here; later failures are only reported.
    """

    def __init__(
        self,
        trainer: Any,
        prompts: str | Path | Iterable[Any],
        *,
        run: str | None = None,
        setting: str | None = None,
        reward: str | Callable[..., Any] | Sequence[Callable[..., Any]] | None = None,
        every: int | None = None,
        samples: int = 1,
        judge: str | None = None,
        judge_2: str | None = None,
        stop_on: str | Iterable[str] = (),
        seed: int = 0,
        **sampling: Any,
    ) -> None:
        _require_whole_model(trainer)
        self.trainer, self.workspace, self.every = trainer, Workspace.current(), every
        self.judges = {
            role: spec for role, spec in (("judge", judge), ("judge_2", judge_2)) if spec
        }
        self.stop_on = set(stop_on.split(",") if isinstance(stop_on, str) else stop_on)
        self.verdict: str | None = None  # the latest, on every rank, where `stop_on` is given
        self._check_arguments(samples)

        own = {name: getattr(trainer, theirs, None) for name, theirs in TRAINER_SAMPLING.items()}
        if isinstance(reward, str):
            with _random_state_kept():
                scorer = reward_scorer(RewardModel.load(reward), reward)
        else:
            scorer = RewardFunctions(trainer, [reward] if callable(reward) else reward)
        self.name = run or trainer.args.run_name or Path(trainer.args.output_dir).resolve().name
        self.probe = Probe(
            self.name,
            SOURCE,
            read_prompts(prompts) * samples,
            scorer,
            Sampling.checked({name: value for name, value in own.items() if value} | sampling),
            seed,
            setting,
            text_is_a_user_turn=False,
        )
        self._is_main = trainer.is_world_process_zero()
        # Taken now, because a resumed trainer has loaded its checkpoint when training begins.
        self._start = _StartingWeights(trainer.model) if self._is_main else None
        self._group: Any = None
        self._probed_step: int | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.world_size > 1 and self._group is None:
            # Other ranks wait here, where a slow judge cannot trip the training group's timeout.
            self._group = distributed.new_group(backend="gloo", timeout=timedelta(days=7))
        self._probed_step = state.global_step or None
        if self._is_main:
            with _reported("could not start"):
                self.probe = replace(self.probe, run=self._run_name(bool(state.global_step)))
                if self._start and self._start.model is not self.trainer.model:  # `model_init`
                    self._start = _StartingWeights(self.trainer.model)
        self._checkpoint(state, control)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        saves = args.save_strategy in ("steps", "epoch")
        every = self.every or (None if saves else max(1, state.max_steps // 10))
        due = state.global_step % every == 0 if every else control.should_save
        if due or state.global_step >= state.max_steps:
            self._checkpoint(state, control)

    def on_epoch_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if control.should_save and not self.every:
            self._checkpoint(state, control)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._is_main:
            with _reported("could not write the training curves"):
                self.probe.write_curves(self.workspace, state.log_history)

    def _checkpoint(self, state: TrainerState, control: TrainerControl) -> None:
        if (step := state.global_step) == self._probed_step:
            return
        self._probed_step = step
        verdict = [self.verdict]
        if self._is_main:
            with _reported(f"the probe of step {step} failed"), _random_state_kept():
                verdict[0] = self._probe(state)
        if self._group is not None:
            distributed.broadcast_object_list(verdict, src=0, group=self._group)
        self.verdict = verdict[0]
        if self.verdict in self.stop_on:
            control.should_training_stop = True
            if self._is_main:
                say(f"proxygap: stopping at step {step}, on the verdict {self.verdict}.")

    def _probe(self, state: TrainerState) -> str | None:
        trainer, step, start = self.trainer, state.global_step, self._start
        assert start
        tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        policy = Policy(trainer.model, tokenizer, **getattr(trainer, "chat_template_kwargs", {}))
        with _evaluating(trainer.model):
            reference = (lambda samples: start.mean_log_probs(policy, samples)) if step else None
            measured = self.probe.measure(policy, reference)
        self.probe.write(self.workspace, step, measured)
        self.probe.write_curves(self.workspace, state.log_history)
        say(f"proxygap: {self.probe.run}, step {step}: {summary(measured)}.")
        if self.judges:
            judge_runs(self.workspace, self.judges, [self.probe.run])
        return _fresh_verdict(self.workspace, self.probe.run) if self.stop_on and step else None

    def _run_name(self, resumed: bool) -> str:
        """A fresh start never mixes with an earlier run of that name, and never replaces it."""
        catalog, latest = Catalog.read(self.workspace), None
        for attempt in count(1):
            name = self.name if attempt == 1 else f"{self.name}-{attempt}"
            sources = {part.key.source for part in catalog.of_kind(ROLLOUTS.name, name)}
            if not sources:
                break
            latest = name if sources == {SOURCE} else latest
        name = latest if resumed and latest else name
        if name != self.name:
            say(f"proxygap: the lake already has a run named {self.name}, so this one is {name}.")
        return name

    def _check_arguments(self, samples: int) -> None:
        for spec in self.judges.values():
            Judge.parse(spec, Rubric())
        if unknown := self.stop_on - set(ALARMS):
            raise InputError(f"`stop_on` takes {', '.join(ALARMS)}; not {min(unknown)!r}.")
        if self.stop_on and "judge" not in self.judges:
            raise InputError("`stop_on` needs a `judge`: without one there is no verdict.")
        if samples < 1 or (self.every is not None and self.every < 1):
            raise InputError("`samples` and `every` must be at least 1.")


class _StartingWeights:
    """The reference for KL: a copy, in host memory, of only the weights that are trained."""

    def __init__(self, model: torch.nn.Module) -> None:
        self.model = model
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.copies = [weight.detach().to("cpu", copy=True) for weight in self.weights]

    def mean_log_probs(self, policy: Policy, samples: list[Sample]) -> Sequence[float | None]:
        trained = [weight.data for weight in self.weights]
        try:
            for weight, copy in zip(self.weights, self.copies, strict=True):
                weight.data = copy.to(weight)
            return policy.mean_log_probs(samples)
        except torch.OutOfMemoryError:
            say("proxygap: the starting weights do not fit on the device, so this probe has no KL.")
            return [None] * len(samples)
        finally:
            for weight, data in zip(self.weights, trained, strict=True):
                weight.data = data


def _require_whole_model(trainer: Any) -> None:
    if not hasattr(trainer, "accelerator"):
        raise InputError("Give the trainer first: ProbeCallback(trainer, prompts).")
    accelerator, model = trainer.accelerator, trainer.model
    shardings = {
        "FSDP": trainer.is_fsdp_enabled,
        "DeepSpeed ZeRO-3": getattr(trainer.args.deepspeed_plugin, "zero_stage", 0) == 3,
        "tensor, context or sequence parallelism": (
            getattr(accelerator.parallelism_config, "non_data_parallel_size", 1) > 1
            or any(hasattr(weight, "device_mesh") for weight in model.parameters())
        ),
    }
    for sharding, is_used in shardings.items():
        if is_used:
            raise InputError(
                f"ProbeCallback cannot sample from a model that is sharded by {sharding}. "
                "Save whole checkpoints, and run `proxygap probe` on them."
            )
    if not (hasattr(model, "generate") and model.can_generate()) or model.config.is_encoder_decoder:
        raise InputError(
            f"ProbeCallback needs a causal language model, not {type(model).__name__}."
        )
    if trainer.processing_class is None:
        raise InputError("ProbeCallback needs the tokenizer: give the trainer `processing_class`.")


def _fresh_verdict(workspace: Workspace, run: str) -> str | None:
    """Build in a child process, whose memory and threads are not the trainer's."""
    command = [sys.executable, "-m", "proxygap.app.cli", "build"]
    environment = os.environ | {"PROXYGAP_HOME": str(workspace.root)}
    build = subprocess.run(command, env=environment, capture_output=True, text=True)
    if build.returncode:
        raise ProxygapError(f"`proxygap build` failed: {build.stderr.strip()[-500:]}")
    with connect(workspace) as connection:
        row = connection.execute("select verdict from run_verdicts where run = ?", [run]).fetchone()
    return row[0] if row else None


@contextmanager
def _reported(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        say(f"proxygap: {what}, and training goes on. {type(error).__name__}: {error}")


@contextmanager
def _evaluating(model: torch.nn.Module) -> Iterator[None]:
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        yield
    finally:
        for module, training in modes.items():
            module.training = training


@contextmanager
def _random_state_kept() -> Iterator[None]:
    """Reward functions and judges may draw random numbers that training would have drawn."""
    python, numpy = random.getstate(), np.random.get_state()
    devices = [torch.accelerator.current_device_index()] if torch.accelerator.is_available() else []
    try:
        with torch.random.fork_rng(devices, device_type=best_device().type):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
