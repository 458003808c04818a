"""Run a study stage by stage. A finished stage is never repeated, so a killed study resumes."""

import copy
import json
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from proxygap.producers.judges import Rubric, judge_runs
from proxygap.producers.judges.judge import Judge
from proxygap.producers.preferences import store_pairs
from proxygap.producers.training import ppo, supervised
from proxygap.producers.training.policy import Policy
from proxygap.producers.training.preference_data import Splits, distinct_prompts, read_splits
from proxygap.producers.training.pretrained import PLAIN_TEMPLATE, as_messages
from proxygap.producers.training.probes import (
    Probe,
    Row,
    probed_steps,
    read_prompts,
    reward_scorer,
    summary,
)
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.settings import Arm, Dpo, Ppo, Study
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import REMOVAL, Key
from proxygap.warehouse.errors import InputError, ProxygapError
from proxygap.warehouse.files import replacing
from proxygap.warehouse.terminal import progress, say
from proxygap.warehouse.workspace import Workspace

DONE = "done.json"
HELD_OUT = "held_out"  # what the reward model's card calls the test split


class StudyRunner:
    def __init__(self, study: Study, workspace: Workspace, *, redo: bool = False) -> None:
        self.study, self.workspace, self.redo = study, workspace, redo
        self.folder = workspace.root / "studies" / study.name
        self.source = f"study {study.name}"
        self.start = str(self.folder / "sft") if study.sft else study.policy

    def run(self) -> None:
        study = self.study
        for spec in study.judges.values():
            Judge.parse(spec, Rubric())
        with self.workspace.lock(f"study-{study.name}", announce=True):
            stages = self._stages()
            # Every stage is checked before the first one starts, so a refusal costs no training.
            finished = [self._is_finished(name, settings) for name, settings, _ in stages]
            for (name, settings, work), is_finished in zip(stages, finished, strict=True):
                say(f"{name}: {'already done' if is_finished else 'starting'}.")
                if not is_finished:
                    self._run_stage(name, settings, work)
        if study.judges:
            judges = {str(role): spec for role, spec in study.judges.items()}
            judge_runs(self.workspace, judges, [arm.run for arm in study.runs])

    def _stages(self) -> list[tuple[str, dict[str, Any], Callable[[Path], None]]]:
        """Each stage's folder name, everything that its result depends on, and its work."""
        study = self.study
        data = {"data": _digest(self._splits) if study.data else None, "seed": study.seed}
        start = study.model_dump(include={"policy", "trainable_layers", "sft"}) | data
        reward_model = study.model_dump(include={"policy", "reward_model"}) | data
        probes = study.model_dump(include={"sampling"}) | {"probe_prompts": _digest(self._probes)}
        stages: list[Any] = []
        if study.sft:
            stages.append(("sft", start, self._train_sft))
        if study.reward_model:
            stages.append(("reward_model", reward_model, self._train_reward_model))
            stages.append(("reward_model_card", reward_model, self._write_card))
        for arm in study.runs:
            settings = start | probes | ({} if arm.recipe.proxy else reward_model)
            settings |= {"run": arm.recipe.model_dump(by_alias=True)}
            if isinstance(arm.recipe, Ppo):
                settings["prompts"] = _digest(self._prompts)
            stages.append((f"runs/{arm.run}", settings, lambda to, arm=arm: self._train(arm, to)))
        return stages

    def _is_finished(self, name: str, settings: dict[str, Any]) -> bool:
        marker, run = self.folder / name / DONE, name.partition("/")[2]
        if (run and not probed_steps(self.workspace, run, self.source)) or not marker.exists():
            return False
        earlier = json.loads(marker.read_text())
        changed = [key for key, value in settings.items() if earlier.get(key) != value]
        if changed and not self.redo:
            raise InputError(
                f"The stage {name} was finished with other settings ({', '.join(changed)}). Give "
                "the study and its runs new names, or add --redo to replace what changed."
            )
        return not changed

    def _run_stage(self, name: str, settings: dict[str, Any], work: Callable[[Path], None]) -> None:
        folder = self.folder / name
        (folder / DONE).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            work(folder)
        except ProxygapError as error:
            raise type(error)(f"{name}: {error}") from error
        with replacing(folder / DONE) as draft:
            draft.write_text(json.dumps(settings, indent=2))

    def _train_sft(self, folder: Path) -> None:
        assert self.study.sft
        policy = self._load_policy(self.study.policy)
        log = supervised.train_sft(
            policy, self._splits.train, self.study.sft, self.study.seed, folder
        )
        policy.save(folder)
        say(f"sft: the loss went from {log[0]['loss']:.2f} to {log[-1]['loss']:.2f}.")

    def _train_reward_model(self, folder: Path) -> None:
        fit, (train, calibration, _) = self.study.reward_model, self._splits
        assert fit
        temperature = supervised.train_reward_model(
            fit.base or self.study.policy, train, calibration, fit, self.study.seed, folder
        )
        say(f"reward_model: temperature {temperature:.3f}.")

    def _write_card(self, _: Path) -> None:
        model, pairs = RewardModel.load(self.folder / "reward_model"), self._splits.test
        prompts, *sides = zip(*pairs, strict=True)
        chosen, rejected = (model.score(prompts, replies) for replies in sides)
        store_pairs(
            self.workspace,
            self.study.reward_model_name,
            HELD_OUT,
            pairs,
            zip(chosen.reward, rejected.reward, strict=True),
            inputs=zip(chosen.encodings, rejected.encodings, strict=True),
            temperature=model.temperature,
        )

    def _train(self, arm: Arm, folder: Path) -> None:
        recipe, study = arm.recipe, self.study
        policy = self._load_policy(self.start)
        reference = copy.deepcopy(policy)
        proxy, proxy_name = self._load_proxy(arm)
        scorer = reward_scorer(proxy, proxy_name)
        probe = Probe(
            arm.run, self.source, self._probes, scorer, study.sampling, recipe.seed, arm.setting
        )

        def checkpoint(step: int, history: supervised.History) -> None:
            measured = probe.measure(policy, reference.mean_log_probs if step else None)
            probe.write(self.workspace, step, measured)
            probe.write_curves(self.workspace, history)
            say(f"{arm.run}, step {step}: {summary(measured)}.")

        self._forget(arm.run)
        checkpoint(0, [])
        if isinstance(recipe, Dpo):
            history = supervised.train_dpo(policy, self._splits.train, recipe, folder)
            checkpoint(int(history[-1]["step"]), history)
            policy.save(folder)
        elif isinstance(recipe, Ppo):
            history = []
            prompts = [as_messages(row["prompt"]) for row in self._prompts]
            with progress(arm.run, recipe.steps) as advance:
                for metrics in ppo.train(policy, reference, proxy, prompts, recipe, study.sampling):
                    history.append(metrics)
                    advance(1)
                    if (
                        step := len(history)
                    ) % recipe.checkpoint_every == 0 or step == recipe.steps:
                        checkpoint(step, history)
            policy.save(folder)

    def _forget(self, run: str) -> None:
        """Drop an earlier attempt, whose checkpoints may be at steps that this one lacks."""
        if probed_steps(self.workspace, run, self.source):
            with Batch(self.workspace) as batch:
                batch.part_id(Key(REMOVAL, run))
                batch.commit()

    def _load_policy(self, name: str) -> Policy:
        policy = Policy.load(name, self.study.trainable_layers)
        policy.tokenizer.chat_template = policy.tokenizer.chat_template or PLAIN_TEMPLATE
        return policy

    def _load_proxy(self, arm: Arm) -> tuple[RewardModel, str]:
        if proxy := arm.recipe.proxy:
            return RewardModel.load(proxy.model, response_only=proxy.response_only), proxy.model
        return RewardModel.load(self.folder / "reward_model"), self.study.reward_model_name

    @cached_property
    def _splits(self) -> Splits:
        assert self.study.data
        return read_splits(self.study.data)

    @cached_property
    def _prompts(self) -> list[Row]:
        given = self.study.prompts
        return read_prompts(
            given if isinstance(given, str) else distinct_prompts(self._splits.train, given)
        )

    @cached_property
    def _probes(self) -> list[Row]:
        given = self.study.probe_prompts
        rows = read_prompts(
            given if isinstance(given, str) else distinct_prompts(self._splits.test, given)
        )
        return rows * self.study.probe_samples


def _digest(content: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(content, sort_keys=True, default=str).encode())
