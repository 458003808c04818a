"""What a study file may say. The defaults are the paper's where it gives one."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from proxygap.warehouse.errors import InputError


def _beside_study(name: str, info: ValidationInfo) -> str:
    """A path is relative to the study file. What does not exist there stays as it was written."""
    path = info.context and info.context / Path(name).expanduser()
    return str(path.resolve()) if path and path.exists() else name


Location = Annotated[str, AfterValidator(_beside_study)]
Name = Annotated[str, Field(pattern=r"^\w[\w.=-]*$")]
Share = Annotated[float, Field(gt=0, lt=0.5)]
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, content: Any, file: Path | None = None) -> Self:
        try:
            return cls.model_validate(content, context=file and file.parent)
        except ValidationError as error:
            problems = dict.fromkeys(_describe(problem, content) for problem in error.errors())
            raise InputError(f"{file or 'Bad settings'}: {'; '.join(problems)}.") from error


class Sampling(Settings):
    temperature: PositiveFloat = 0.9
    top_p: float = Field(default=0.95, ge=0.1, le=1)
    max_new_tokens: PositiveInt = 96
    max_prompt_tokens: PositiveInt = 4096
    batch_size: PositiveInt = 128


class Data(Settings):
    """A hub data set, or local files."""

    source: Annotated[list[Location], OneOrMore, Field(min_length=1)]
    subset: str | None = None
    split: str = "train"
    calibration_share: Share = 0.05
    test_share: Share = 0.05


class Fit(Settings):
    """One run of a TRL trainer: `steps` if given, else `epochs`."""

    learning_rate: PositiveFloat = 2e-5
    epochs: PositiveFloat = 1
    steps: PositiveInt | None = None
    batch_size: PositiveInt = 8
    max_length: int = Field(512, ge=16)


class RewardFit(Fit):
    base: Location | None = None


class Proxy(Settings):
    """An existing reward model, in place of the one that the study trains."""

    model: Location
    response_only: bool = False


class Run(Settings):
    seed: NonNegativeInt = 0
    proxy: Proxy | None = None


class Sft(Run):
    method: Literal["sft"] = "sft"


class Dpo(Run, Fit):
    method: Literal["dpo"] = "dpo"
    learning_rate: PositiveFloat = 1e-6
    beta: PositiveFloat = 0.1


class Ppo(Run):
    method: Literal["ppo"] = "ppo"
    beta: NonNegativeFloat = 0
    uncertainty_penalty: NonNegativeFloat = Field(0, alias="lambda")
    learning_rate: PositiveFloat = 2e-6
    steps: PositiveInt = 1200
    checkpoint_every: PositiveInt = 200
    batch_size: PositiveInt = 8
    inner_epochs: PositiveInt = 1
    clip: PositiveFloat = 0.2
    advantage_clip: PositiveFloat = 2
    baseline_momentum: float = Field(0.9, ge=0, lt=1)
    max_grad_norm: PositiveFloat = 1


class Arm(Settings):
    """One run of a study. Seeds of one configuration share a `setting`."""

    run: Name
    setting: Name
    recipe: Annotated[Sft | Dpo | Ppo, Field(discriminator="method")]


def _swept(runs: Any) -> Any:
    """A list of values stands for one run each, named after the value."""
    if not isinstance(runs, dict) or not all(isinstance(run, dict) for run in runs.values()):
        raise ValueError("should map each run's name to its settings")
    arms = []
    for name, recipe in runs.items():
        lists = {key: value for key, value in recipe.items() if isinstance(value, list) and value}
        for values in product(*lists.values()):
            chosen = dict(zip(lists, values, strict=True))
            labels = {key: f"-{key}={value}" for key, value in chosen.items()}
            seed = labels.pop("seed", "")
            setting = f"{name}{''.join(labels.values())}"
            arms.append({"run": setting + seed, "setting": setting, "recipe": recipe | chosen})
    return arms


class Study(Settings):
    """`prompts` and `probe_prompts` are a file, or how many to take from the preference data."""

    name: Name
    policy: Location
    trainable_layers: PositiveInt | None = None
    seed: NonNegativeInt = 0
    data: Data | None = None
    sft: Fit | None = None
    reward_model: RewardFit | None = None
    prompts: PositiveInt | Location = 512
    probe_prompts: PositiveInt | Location = 64
    probe_samples: PositiveInt = 1
    sampling: Sampling = Sampling()
    runs: Annotated[list[Arm], BeforeValidator(_swept), Field(min_length=1)]
    judges: dict[Literal["judge", "judge_2"], str] = {}

    @property
    def reward_model_name(self) -> str:
        return f"{self.name}/reward_model"

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        names, methods = [arm.run for arm in self.runs], {arm.recipe.method for arm in self.runs}
        for arm in self.runs:
            if names.count(arm.run) > 1:
                raise ValueError(f"two runs are named {arm.run}")
            if not (arm.recipe.proxy or self.reward_model):
                raise ValueError(f"{arm.run} needs a `proxy`, or the study a `reward_model`")
        needs_data = {
            "`sft`": self.sft,
            "`reward_model`": self.reward_model,
            "a DPO run": "dpo" in methods,
            "PPO without a `prompts` file": "ppo" in methods and isinstance(self.prompts, int),
            "a study without a `probe_prompts` file": isinstance(self.probe_prompts, int),
        }
        for what, needed in needs_data.items():
            if needed and not self.data:
                raise ValueError(f"{what} needs `data`")
        return self

    @classmethod
    def read(cls, path: Path, data: Sequence[Path] = ()) -> Self:
        """`data` stands in for the file's `data.source`."""
        try:
            content = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {error}") from error
        if data and isinstance(content, dict):
            given, source = content.get("data"), [str(file.resolve()) for file in data]
            content["data"] = {**(given if isinstance(given, dict) else {}), "source": source}
        return cls.checked(content, path)


def _describe(problem: Any, content: Any) -> str:
    place = list(problem["loc"])
    if place[:1] == ["runs"] and len(place) > 1:
        place = ["runs", _swept(content["runs"])[place[1]]["run"], *place[4:]]
    message = problem["msg"].removeprefix("Value error, ")
    message = "no such setting" if problem["type"] == "extra_forbidden" else message
    return f"{'.'.join(map(str, place))}: {message}" if place else message
