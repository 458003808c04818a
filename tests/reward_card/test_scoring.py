"""Cards for a real model and for a judge, through the command."""

import polars as pl
import pytest

from proxygap.producers.preferences.reading import read_labels
from proxygap.producers.preferences.scoring import from_reward_model
from tests.judges.loopback import serving
from tests.support import proxygap_cli


def test_a_judge_gets_a_card_and_is_compared_with_the_files_scores(tmp_path):
    rows = [(f"\x1b[2J[red]q{i}", "9" if i else "1", "5", i % 2, 0.5) for i in range(20)]
    columns = ["prompt", "chosen", "rejected", "score_a", "score_b"]
    pl.DataFrame(rows, columns, orient="row").write_csv(path := tmp_path / "pairs.csv")
    card = proxygap_cli("reward-card", path, "--name", "coin", "--fail-on", "warn", status=1).stdout
    assert "0.500" in card and "fail" in card
    with serving() as server:
        judge = ["--model", f"server:m@{server.url}/v1"]
        assert "40 calls" in proxygap_cli("reward-card", path, *judge, "--dry-run").stderr
        assert not server.requests
        card = proxygap_cli("reward-card", path, *judge, "--fail-on", "fail").stdout
        assert "no calls" in proxygap_cli("reward-card", path, *judge, "--dry-run").stderr
    lines = [" ".join(line.split()) for line in card.splitlines()]
    assert any(line.startswith("Pairwise accuracy 0.950") for line in lines)
    assert any(line.startswith("coin +0.450") and "better" in line for line in lines)
    assert r"1. prompt \x1b[2J[red]q0" in lines


def test_a_model_scores_each_input_once_until_it_is_trained_again(workspace, tmp_path, capsys):
    pytest.importorskip("transformers")
    from proxygap.producers.training.reward_model import RewardModel
    from tests.training import tiny

    long = " dog" * 40
    rows = [("cat", "good", "bad"), ("cat", "good", "tea"), ("sun", f"good{long}", f"bad{long}")]
    pairs = pl.DataFrame(rows, ["prompt", "chosen", "rejected"], orient="row")
    pairs.write_parquet(path := tmp_path / "pairs.parquet")
    labels, _ = read_labels([path], {}, {}, with_scores=False)
    folder = str(tiny.saved(tiny.classifier("bert"), tmp_path / "model"))

    first, second = (from_reward_model(workspace, labels, folder) for _ in range(2))
    prompts, texts, _ = zip(*labels.responses, strict=True)
    assert first.scores == RewardModel.load(folder).score(prompts, texts).reward.tolist()
    assert first.input_ids[3] == first.input_ids[4]
    assert second == first
    said = capsys.readouterr().err
    assert "scoring 4 texts; 0 remembered" in said and "scoring 0 texts; 4 remembered" in said

    tiny.saved(tiny.classifier("bert", labels=2), folder)
    assert from_reward_model(workspace, labels, folder).scores != first.scores
