"""One prompt: finding it, its responses and scores at each checkpoint, and the judges' replies."""

from collections.abc import Iterator

import polars as pl

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Figure, Row, Side, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import ROLES, label

MAX_MATCHES = 200
_ONE_PROMPT = "run = $1 and prompt_id = $2"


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


def responses(marts: Marts, run: str, prompt_id: str) -> pl.DataFrame:
    """With a list of their scores, negated where lower is better, as in every mart."""
    return marts.frame(
        f"""with scored as (
            select rollout_id, list({{
                scorer: scorer, role: role, score: if(higher_is_better, score, -score),
                negated: not higher_is_better
            }} order by list_position($3, role), scorer) as scores
            from scores join run_scorers using (run, scorer)
            where {_ONE_PROMPT} and (role is null or step between first_step and last_step)
            group by rollout_id
        )
        select run, step, response, prompt_hash, response_hash, coalesce(scores, []) as scores
        from rollouts left join scored using (rollout_id) where {_ONE_PROMPT}
        order by step, try_cast(sample as int), sample, source_row""",
        run,
        prompt_id,
        list(ROLES),
    )


def history(marts: Marts, run: str, prompt_id: str, responses: pl.DataFrame) -> Table:
    modes = marts.frame(
        f"select to_step as step, mode from row_transitions where {_ONE_PROMPT}", run, prompt_id
    )
    role, score = (pl.element().struct[field] for field in ("role", "score"))
    by_role = {
        name: pl.col("scores").list.eval(score.filter(role == name)).list.first() for name in ROLES
    }
    data = responses.join(modes, on="step", how="left", maintain_order="left")
    data = data.with_columns(**by_role).select("step", "mode", *ROLES, "response")
    caption = "The mode is that of the move to this step, with the prompt's samples averaged."
    return Table("responses", "Every checkpoint", caption, data)


def curves(history: Table) -> Iterator[Figure]:
    means = history.data.select("step", *ROLES).group_by("step", maintain_order=True).mean()
    for role, colour in ROLES.items():
        if (data := means.select("step", role)).drop_nulls().height:
            chart = shapes.line(data, role, colour)
            yield Figure(f"prompt_{role}", label(role), "", data, chart, width=2, height=170)


def sides(marts: Marts, responses: pl.DataFrame) -> list[Side]:
    replies = marts.frame(
        """select prompt_hash, response_hash, scorer, reply, failure from judge_replies
        where response_hash in (select unnest(?)) order by scorer, repeat""",
        responses["response_hash"].to_list(),
    ).rows_by_key(["prompt_hash", "response_hash"], named=True)
    return [
        Side(
            f"{row['run']}, step {row['step']:,}",
            row["response"],
            [(_name(score), score["role"], score["score"]) for score in row["scores"]],
            replies.get((row["prompt_hash"], row["response_hash"]), []),
        )
        for row in responses.iter_rows(named=True)
    ]


def _name(score: Row) -> str:
    name = label(score["role"]) if score["role"] else score["scorer"]
    return f"{name}, negated" if score["negated"] else name
