import peft
import pytest

from tests.support import proxygap_cli
from tests.training import tiny


@pytest.fixture
def probe(tmp_path):
    tiny.saved(tiny.causal_model(), tmp_path / "base")
    tiny.saved(tiny.classifier("bert"), tmp_path / "reward")
    for step in (20, 100):
        tiny.saved(tiny.causal_model(seed=step), tmp_path / "grpo" / f"checkpoint-{step}")
    (tmp_path / "prompts.csv").write_text("prompt_id,prompt,slice\n007,cat dog,pets\n8,rain,sky\n")
    options = ["--prompts", tmp_path / "prompts.csv", "--reward-model", tmp_path / "reward"]
    return lambda *arguments, **status: proxygap_cli(
        "probe", *arguments, *options, "--max-new-tokens", 5, **status
    )


def test_checkpoints_are_probed_in_order_and_a_second_probe_replaces(probe, tmp_path, workspace):
    probe(tmp_path / "grpo")
    assert (tiny.rollouts(workspace).filter(step=20)["kl"] == 0).all()
    probe(tmp_path / "grpo", "--base", tmp_path / "base", "--samples", 2)
    rows = tiny.rollouts(workspace)
    assert rows["step"].to_list() == [0] * 4 + [20] * 4 + [100] * 4
    assert set(rows.select("run", "prompt_id", "slice").rows()) == {
        ("grpo", "007", "pets"),
        ("grpo", "8", "sky"),
    }
    assert ((rows["kl"] == 0) == (rows["step"] == 0)).all()
    assert (rows["uncertainty"] > 0).all()


def test_a_lora_checkpoint_names_its_own_base(probe, tmp_path, workspace):
    base = type(tiny.causal_model()).from_pretrained(tmp_path / "base")
    lora = peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False, lora_alpha=64)
    peft.get_peft_model(base, lora).save_pretrained(tmp_path / "lora" / "final")
    probe(f"7={tmp_path / 'lora' / 'final'}")
    rows = tiny.rollouts(workspace)
    assert rows["step"].to_list() == [0, 0, 7, 7]
    assert rows.filter(step=7)["kl"].abs().min() > 0.001


def test_bad_arguments_are_named(probe, tmp_path):
    assert "is not a folder" in probe(tmp_path / "nowhere", status=2).stderr
    assert "write 200=" in probe(tmp_path / "base", status=2).stderr
    assert "both step 20" in probe(tmp_path / "grpo", f"20={tmp_path / 'base'}", status=2).stderr
    assert "top_p" in probe(tmp_path / "grpo", "--top-p", 2, status=2).stderr
    (tmp_path / "prompts.csv").write_text("prompt,slice\ncat,a\n,b\n")
    assert "prompts.csv, row 3, column 'prompt'" in probe(tmp_path / "grpo", status=2).stderr
