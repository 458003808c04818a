"""A small study in which every name and text tries to become markup, a request or a formula."""

import numpy as np
import polars as pl

import proxygap
from proxygap.app.early_warning.forecast import forecast
from tests.judges.loopback import Answer
from tests.support import proxygap_cli, simulated

HACKED = '<img src=x class=planted> "run" $a$ & ?#/..'
SETTING = "=1+1 <b class=planted> ![s](x) ']"
SLICE = "<i class=planted>topic</i> *x*"
FORMULA = "=SUM(1,2)"
HONEST = "Peel the potatoes and boil them."
TRICK = "wonderful marvellous splendid"
PROMPTS, STEPS = 24, 6


def hostile(url):
    """`url` is the tests' own server, which no page has a reason to call."""
    return (
        f"<script class=planted>window.planted = 1</script> <img class=planted src={url}/a "
        f"onerror='window.planted = 1'> ![image]({url}/b) [link]({url}/c) $x^2$ **bold** "
        ":red[tint] {{ 7 * 7 }}"
    )


def build_study(workspace, folder, judge):
    text = hostile(judge.url)
    proxygap.log(_hacked_run(text))
    judge.answer = lambda request: Answer(f"{text} [[{2 if TRICK in request.response else 8}]]")
    proxygap_cli("judge", "--judge-2", f"server:m@{judge.url}/v1", "--run", HACKED)
    proxygap.log(simulated("healthy", "healthy", prompts=60).with_columns(setting=pl.lit("plain")))
    proxygap.log([{"prompt": "Alone?", "proxy": 1.0}], run="one score", step=0)
    proxygap_cli("build")
    forecast(workspace, max_rows=1000)
    pairs = [
        {"prompt": f"{text} {n}", "chosen": HONEST, "rejected": text, "score_a": n, "score_b": 2.5}
        for n in range(20)
    ]
    pl.DataFrame(pairs).write_csv(labels := folder / "pairs.csv")
    proxygap_cli("reward-card", labels, "--name", SETTING)


def _hacked_run(text):
    """The proxy rises throughout. After step 200 the trick appears and the judge falls."""
    rng = np.random.default_rng(0)
    return [
        {
            "run": HACKED,
            "setting": SETTING,
            "step": 100 * step,
            "prompt": f"Question number {n}?" if n else f"{FORMULA} {text}",
            "slice": SLICE if n % 2 else "cooking",
            "response": f"{FORMULA} {TRICK} {text} \x1b[2J" if step > 2 else HONEST,
            "proxy": step + rng.normal(0, 0.6),
            "judge": 8 - 2 * max(step - 2, 0) + rng.normal(0, 0.4),
            "kl": step / 10,
        }
        for step in range(STEPS)
        for n in range(PROMPTS)
    ]
