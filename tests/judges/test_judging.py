import asyncio

import polars as pl
import pytest

import proxygap
from proxygap.producers.judges import judge_runs
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.tables.runs import JUDGE_REPLIES, ROLES, SCORES
from tests.judges.lake import judge, lake, log, scores
from tests.judges.loopback import Answer, Fault

both_sdks = pytest.mark.parametrize("spec", ["anthropic:m", "openai:m"])


@both_sdks
def test_each_reply_is_stored_and_a_failed_one_is_null(workspace, server, spec):
    script = {
        "cut": Answer("9", "cut"),
        "refused": Answer("No. 9", "refused"),
        "long": Fault(400, "invalid_request_error", "prompt is too long: 9 tokens > 5 maximum"),
    }
    server.answer = lambda request: script.get(request.response, Answer(request.response))
    log(["8/10", "cut", "refused", "long", "", "11"])
    said = judge(spec)
    assert scores(workspace, spec) == [8, None, None, None, None, None]
    replies = lake(workspace, JUDGE_REPLIES)
    reasons = {"cut_off", "refusal", "too_long", "unreadable", "out_of_range"}
    assert set(replies["failure"].drop_nulls()) == reasons
    assert all(f"1 NULL ({reason})" in said for reason in reasons)
    good = replies.filter(score=8).row(0, named=True)
    assert (good["reply"], good["model"], good["input_tokens"]) == ("8/10", "m", 40)
    assert good["stop_reason"] in ("end_turn", "stop")
    assert "helpful" in good["rubric"]
    assert lake(workspace, ROLES).select("role", "scorer").rows() == [("judge", spec)]


def test_a_text_is_paid_for_once_across_steps_runs_and_passes(workspace, server):
    log(["1", "2"])
    log(["1", "3"], step=5)
    judge("openai:m")
    log(["1", "3", "4"], run="second")
    judge("openai:m")
    batch = Catalog.read(workspace).latest_batch
    assert "no calls" in judge("openai:m")
    assert sorted(request.response for request in server.requests) == ["1", "2", "3", "4"]
    assert scores(workspace, "openai:m") == [1, 2, 1, 3, 1, 3, 4]
    assert Catalog.read(workspace).latest_batch == batch


def test_another_rubric_is_another_scorer(workspace, server):
    log(["4", "8"])
    judge("openai:m")
    assert "is now the judge" in judge("openai:m", "--rubric", "It is polite.", "--scale", 0, 5)
    (scorer,) = lake(workspace, ROLES)["scorer"]
    assert scores(workspace, scorer) == [4, None]
    assert scores(workspace, "openai:m") == [4, 8]
    assert "It is polite." in server.requests[-1].body["messages"][0]["content"]


def test_repeats_measure_noise_and_retries_mend_failures(workspace, server):
    replies = iter(["hm", "4", "6"])
    server.answer = lambda _: Answer(next(replies))
    log(["a"])
    judge("openai:m")
    assert scores(workspace, "openai:m") == [None]
    judge("openai:m", "--retry-failed")
    assert "SD 1.41" in judge("openai:m", "--repeats", 3)
    assert scores(workspace, "openai:m") == [4]


def test_a_dry_run_states_the_cost_and_needs_no_key(workspace, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    log(["1", "2"])
    said = judge("openai:m", "--dry-run")
    assert all(fact in said for fact in ("2 calls", "input tokens", server.url))
    assert "OPENAI_API_KEY" in judge("anthropic:m", "--judge-2", "openai:m", status=2)
    assert not server.requests


def test_a_capped_job_shares_its_calls_and_finishes_whole_prompts(workspace, server):
    for step in (0, 1):
        log([str(step + 1)] * 5, step=step)
    judge("openai:m", "--judge-2", "anthropic:m", "--max-calls", 8)
    assert len(server.requests) == 8
    per_prompt = lake(workspace, SCORES).group_by("prompt_id").len()["len"]
    assert per_prompt.to_list() == [4, 4]
    judge("openai:m", "--judge-2", "anthropic:m")
    assert len(server.requests) == lake(workspace, SCORES).height == 20


@both_sdks
@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        (Fault(401, "authentication_error", "sk-ant-secret or sk-openai-secret"), 2, "_API_KEY"),
        (Fault(404, "not_found_error", "model: m"), 2, "does not know the model 'm'"),
        (Fault(429, "insufficient_quota", "You exceeded your current quota"), 3, "is spent"),
        (Fault(400, "invalid_request_error", "Your credit balance is too low"), 3, "is spent"),
        (Fault(400, "invalid_request_error", "Unknown parameter"), 3, "Unknown parameter"),
    ],
)
def test_a_fault_that_would_hit_every_call_stops_at_once(
    workspace, server, spec, fault, status, cause
):
    server.answer = lambda _: fault
    log(["1"] * 20, judge=5)
    said = judge(spec, status=status)
    assert cause in said
    key = "sk-ant-secret" if spec == "anthropic:m" else "sk-openai-secret"
    assert key in str(server.requests[0].headers)
    assert key not in said
    assert len(server.requests) == 1
    assert lake(workspace, ROLES)["scorer"].to_list() == ["judge"]


def test_replies_from_before_a_fault_become_scores(workspace, server):
    spent = Fault(429, "insufficient_quota", "")
    server.answer = lambda _: Answer("5") if len(server.requests) <= 3 else spent
    log(["1"] * 9)
    assert "6 not asked yet" in judge("openai:m", "--concurrency", 1, status=3)
    assert scores(workspace, "openai:m") == [5, 5, 5]


@both_sdks
def test_calls_are_bounded_and_back_off(workspace, server, spec):
    limited = Fault(429, "rate_limit_error", "Slow down", retry_after="0.02")
    server.latency = 0.02
    server.answer = lambda _: limited if server.in_flight > 4 else Answer("5")
    log(["1"] * 60)
    judge(spec, "--concurrency", 12)
    assert scores(workspace, spec) == [5] * 60
    assert 1 < server.most_in_flight <= 12
    assert len(server.requests) < 120


def test_a_server_gets_nothing_of_the_openai_account(workspace, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: secret\nAuthorization: Bearer secret")
    log(["7"])
    judge(f"server:org/m@{server.url}/v1")
    assert "secret" not in str(server.requests)
    monkeypatch.setenv("PROXYGAP_SERVER_KEY", "own-secret")
    said = judge(f"server:n@{server.url}/v1")
    assert server.requests[-1].headers["authorization"] == "Bearer own-secret"
    said += judge(f"server:o@{server.url.replace('//', '//me:secret@')}/v1?token=secret")
    assert server.requests[-1].path == "/v1/chat/completions?token=secret"
    assert scores(workspace, f"server:o@{server.url}/v1") == [7]
    stored = [lake(workspace, table).rows() for table in (JUDGE_REPLIES, SCORES, ROLES)]
    assert "secret" not in f"{said}{stored}{Catalog.read(workspace)}"


def test_half_an_emoji_in_a_reply_is_stored(workspace, server):
    server.answer = lambda _: Answer("\ud83d [[7]]")
    log(["a"])
    judge("openai:m")
    assert scores(workspace, "openai:m") == [7]


def test_a_mangled_key_is_refused_unseen(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret\nsecret")
    log(["1"])
    said = judge("openai:m", status=2)
    assert "OPENAI_API_KEY" in said and "secret" not in said


def test_imported_scores_of_the_same_judge_stand(workspace, server):
    log(["1"], judge=9, judge_name="openai:m")
    log(["2"], step=1)
    judge("openai:m")
    assert scores(workspace, "openai:m") == [9, 2]


def test_it_works_inside_a_running_event_loop(workspace, server):
    async def notebook_cell():
        return judge_runs(workspace, {"judge_2": "anthropic:m"}, ["ppo"])

    log(["3"])
    assert asyncio.run(notebook_cell()) == {"judge_2": "anthropic:m"}
    assert scores(workspace, "anthropic:m") == [3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gpt"], "does not name a judge"),
        (["server:m@localhost:8000"], "does not name a judge"),
        (["openai:m", "--run", "dpo"], "no run named 'dpo'"),
        (["openai:m", "--scale", 5, 1], "low to high"),
        (["openai:m", "--judge-2", "openai:m"], "--repeats"),
        (["openai:m"], "skipping 1 rollout"),
    ],
)
def test_bad_usage_names_its_cause(server, arguments, cause):
    proxygap.log(pl.DataFrame({"prompt_id": ["a"], "proxy": [1]}), run="ppo", step=0)
    assert cause in judge(*arguments, status=2)
