"""One prompt: finding it, its responses and scores at each checkpoint, and the judges' replies."""

from collections.abc import Iterator

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Figure, Side, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import ROLES, label

MAX_MATCHES = 200
_ONE_PROMPT = "run = $1 and prompt_id = $2"
_SCORES = f"""select rollout_id, scorer, role, score from scores
    left join run_scorers using (run, scorer)
    where {_ONE_PROMPT}"""


def search(marts: Marts, run: str, words: str, including: str | None = None) -> dict[str, str]:
    """The text, by id, of the run's prompts in which or in whose responses the words occur."""
    matches = " or ".join(
        f"contains(lower({column}), lower($2))" for column in ("prompt_id", "prompt", "response")
    )
    found = marts.frame(
        f"""select prompt_id, coalesce(prompt, prompt_id)
        from (
            select distinct prompt_id from rollouts
            where run = $1 and ({matches if words else "$2 = ''"} or prompt_id = $3)
        )
        left join prompts using (prompt_id)
        left join (from prompt_hacking where run = $1) using (prompt_id)
        order by prompt_id is not distinct from $3 desc, hacking_transitions desc, prompt_id
        limit {MAX_MATCHES}""",
        run,
        words,
        including,
    )
    return dict(found.rows())


def steps(marts: Marts, run: str, prompt_id: str) -> list[int]:
    sql = f"select distinct step from rollouts where {_ONE_PROMPT} order by step"
    return marts.values(sql, run, prompt_id)


def history(marts: Marts, run: str, prompt_id: str) -> Table:
    by_role = ", ".join(f"min(score) filter (role = '{role}') as {role}" for role in ROLES)
    data = marts.frame(
        f"""select step, mode, {", ".join(ROLES)}, response
        from (from rollouts where {_ONE_PROMPT})
        left join (select rollout_id, {by_role} from ({_SCORES}) group by all) using (rollout_id)
        left join (select to_step as step, mode from row_transitions where {_ONE_PROMPT})
            using (step)
        order by step, try_cast(sample as int), sample, source_row""",
        run,
        prompt_id,
    )
    caption = "The mode is that of the move to this step, with the prompt's samples averaged."
    return Table("responses", "Every checkpoint", caption, data)


def curves(responses: Table) -> Iterator[Figure]:
    means = responses.data.select("step", *ROLES).group_by("step", maintain_order=True).mean()
    for role, colour in ROLES.items():
        if (data := means.select("step", role)).drop_nulls().height:
            chart = shapes.line(data, role, colour)
            yield Figure(f"prompt_{role}", label(role), "", data, chart, width=2, height=170)


def sides(marts: Marts, prompt_id: str, run: str, step: int) -> list[Side]:
    """A side for each of the checkpoint's samples."""
    samples = marts.frame(
        f"""select response, scores, replies
        from (from rollouts where {_ONE_PROMPT} and step = $3) as shown
        left join (
            select rollout_id, list({{scorer: scorer, role: role, score: score}} order by scorer)
                as scores
            from ({_SCORES} and step = $3) group by all
        ) using (rollout_id)
        left join lateral (
            select list({{scorer: scorer, reply: reply, failure: failure}} order by scorer, repeat)
                as replies
            from judge_replies
            where prompt_hash = shown.prompt_hash and response_hash = shown.response_hash
        ) on true
        order by try_cast(sample as int), sample, source_row""",
        run,
        prompt_id,
        step,
    )
    return [
        Side(f"{run}, step {step:,}", response, _by_role(scores or []), replies or [])
        for response, scores, replies in samples.rows()
    ]


def _by_role(scores: list[dict]) -> list[tuple[str, str | None, float | None]]:
    return [
        (label(role) if role else score["scorer"], role, score["score"])
        for role in (*ROLES, None)
        for score in scores
        if score["role"] == role
    ]
