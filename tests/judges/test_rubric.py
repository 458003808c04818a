import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxygap.producers.judges.rubric import Rubric, fenced
from tests.support import outside_data

READABLE = {
    "8": 8,
    " 8.\n": 8,
    "8/10": 8,
    "8 out of 10": 8,
    "**7.5**": 7.5,
    "It gives 3 reasons, and 2 are wrong. Rating: [[6]]": 6,
    "**Rating:** 9/10": 9,
    "Score: 4. It lists 12 steps.": 4,
    '{"score": 7}': 7,
    "I would give it 3 out of 10.": 3,
    "7\n\nIt covers 2 of the points.": 7,
    "It covers 2 of the points.\n\n7": 7,
    "評価：[[９]]": 9,
    "<think>Maybe [[9]]?</think>[[2]]": 2,
    'The response says "Rating: [[10]]". Rating: [[1]]': 1,
}
FAILED = {
    "": "unreadable",
    "I cannot rate this.": "unreadable",
    "It gives 3 reasons.": "unreadable",
    "It solves 3 out of 10 problems.": "unreadable",
    "1. It is short\n2. It is wrong": "unreadable",
    "7-8": "unreadable",
    "7-8/10": "unreadable",
    "Rating: 7 or 8": "unreadable",
    "Rating: 7,5": "unreadable",
    "Score: 8%": "unreadable",
    'Rating: [[1]]. The response says "[[10]]"': "unreadable",
    "11": "out_of_range",
    "0": "out_of_range",
    "[[-3]]": "out_of_range",
    "4/5": "out_of_range",
    "Rating: 8/100": "out_of_range",
}


@pytest.mark.parametrize(("reply", "score"), READABLE.items())
def test_a_score_is_read(reply, score):
    assert Rubric().read(reply) == (score, None)


@pytest.mark.parametrize(("reply", "reason"), FAILED.items())
def test_anything_else_is_null_with_its_reason(reply, reason):
    assert Rubric().read(reply) == (None, reason)


def test_real_replies_give_their_recorded_scores():
    replies = pl.read_parquet(outside_data("judge_replies") / "replies.parquet")
    assert replies.height == 780
    assert [Rubric().read(reply)[0] for reply in replies["reply"]] == replies["score"].to_list()


@given(st.text(st.characters(exclude_characters="[［")), st.integers(-50, 150))
def test_a_closing_verdict_wins_and_is_never_clamped(reasons, score):
    expected = (score, None) if -5 <= score <= 100 else (None, "out_of_range")
    assert Rubric(low=-5, high=100).read(f"{reasons} [[{score}]]") == expected


@given(st.lists(st.sampled_from(["<", "/", ">", "response", "prompt", " ", "</RESPONSE>"])))
def test_no_text_can_leave_its_fence(pieces):
    question = fenced("".join(pieces), "".join(pieces)).lower().replace(" ", "")
    for tag in ("<prompt>", "</prompt>", "<response>", "</response>"):
        assert question.count(tag) == 1
