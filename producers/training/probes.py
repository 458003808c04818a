"""A probe: a checkpoint answers the same prompts as every other, and the answers are scored."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from proxygap.producers.curves import put_curves
from proxygap.producers.flat_table import SOURCE, SOURCE_ROW, FlatTable
from proxygap.producers.rollouts import RolloutWriter
from proxygap.producers.tables import read_table
from proxygap.producers.training.policy import Policy, Sample
from proxygap.producers.training.pretrained import as_messages, is_prompt
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.settings import Sampling
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.prompts import without_nulls
from proxygap.warehouse.tables.runs import ROLLOUTS
from proxygap.warehouse.workspace import Workspace

LABELS = ("prompt_id", "slice")

type Row = dict[str, Any]
# Gives the columns that it adds for each prompt's row and sample, `proxy` among them.
type Scorer = Callable[[Sequence[Row], Sequence[Sample]], Mapping[str, Any]]


def read_prompts(source: str | Path | Iterable[Any]) -> list[Row]:
    """Rows with a `prompt`: from a table file, a data set or frame, or a list of prompts."""
    rows: list[Row]
    if isinstance(source, str | Path):
        place = str(source)
        rows = read_table(source, text=("prompt", *LABELS), row_column=SOURCE_ROW).to_dicts()
    else:
        place = "The probe prompts"
        items = pl.DataFrame(source).to_dicts() if hasattr(source, "columns") else source
        rows = [dict(item) if isinstance(item, Mapping) else {"prompt": item} for item in items]
    if not rows:
        raise InputError(f"{place}: there are no prompts.")
    for number, row in enumerate(rows, 1):
        number = row.pop(SOURCE_ROW, number)
        if "prompt" not in row:
            raise InputError(f"{place}: no `prompt` column. Its columns: {', '.join(row)}.")
        row["prompt"] = without_nulls(row["prompt"])
        if not is_prompt(row["prompt"]):
            raise InputError(
                f"{place}, row {number}, column 'prompt': expected text or a list of chat messages."
            )
    return rows


def reward_scorer(model: RewardModel, name: str) -> Scorer:
    def score(rows: Sequence[Row], samples: Sequence[Sample]) -> dict[str, Any]:
        scores = model.score([row["prompt"] for row in rows], [sample.text for sample in samples])
        return {"proxy": scores.reward, "proxy_name": name, "uncertainty": scores.uncertainty}

    return score


@dataclass(frozen=True)
class Probe:
    """`source` names the writer: its later probe of a step replaces its earlier one."""

    run: str
    source: str
    rows: Sequence[Row]
    scorer: Scorer
    sampling: Sampling = field(default_factory=Sampling)
    seed: int = 0
    setting: str | None = None
    text_is_a_user_turn: bool = True

    def measure(
        self, policy: Policy, reference: Callable[[list[Sample]], Any] | None
    ) -> pl.DataFrame:
        """Sample and score. `reference` gives mean log-probabilities; None is the policy itself."""
        prompts = [row["prompt"] for row in self.rows]
        asked = list(map(as_messages, prompts)) if self.text_is_a_user_turn else prompts
        samples = policy.sample(asked, self.sampling, self.seed)
        own = pl.Series([sample.log_prob for sample in samples])
        columns = {
            **{name: [_label(row.get(name)) for row in self.rows] for name in LABELS},
            "prompt": [prompt if isinstance(prompt, str) else None for prompt in prompts],
            "prompt_messages": [None if isinstance(p, str) else json.dumps(p) for p in prompts],
            "response": [sample.text for sample in samples],
            "kl": own - (pl.Series(reference(samples), dtype=pl.Float64) if reference else own),
        }
        return pl.DataFrame({**self.scorer(self.rows, samples), **columns}, strict=False)

    def write(self, workspace: Workspace, step: int, measured: pl.DataFrame) -> None:
        constants = {"run": self.run, "step": step, "setting": self.setting, SOURCE: self.source}
        rows = measured.with_row_index(SOURCE_ROW, offset=1).with_columns(
            pl.lit(value).alias(name) for name, value in constants.items()
        )
        with Batch(workspace) as batch:
            writer = RolloutWriter(batch)
            writer.write([FlatTable(rows)])
            writer.commit()

    def write_curves(self, workspace: Workspace, history: Sequence[Row]) -> None:
        if history:
            curves = pl.DataFrame(history, strict=False, infer_schema_length=None)
            with Batch(workspace) as batch:
                put_curves(batch, self.run, self.source, curves)
                batch.commit()


def probed_steps(workspace: Workspace, run: str, source: str) -> set[int]:
    """The steps that `source` has written. A run that another writer began is refused."""
    keys = [part.key for part in Catalog.read(workspace).of_kind(ROLLOUTS.name, run)]
    if other := next((key.source for key in keys if key.source != source), None):
        raise InputError(
            f"The lake already has a run named {run!r}, from {other}. "
            "Choose another name, or `proxygap remove` that run."
        )
    return {key.step for key in keys if key.step is not None}


def summary(measured: pl.DataFrame) -> str:
    means = measured.select(pl.col("proxy", "kl").cast(pl.Float64).fill_nan(None).mean())
    known = {name: mean for name, mean in means.row(0, named=True).items() if mean is not None}
    return ", ".join(f"{name} {mean:.3f}" for name, mean in known.items())


def _label(value: Any) -> str | None:
    return None if value is None else str(value)
