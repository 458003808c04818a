"""What the expectations found, and what is missing from the comparisons."""

from proxygap.app.charts.blocks import Table
from proxygap.app.charts.marts import Marts

_STATUS = "case when success then 'pass' when blocking then 'fail' else 'warn' end"


def rules(marts: Marts) -> Table:
    data = marts.frame(
        f"""select {_STATUS} as status, lake_table as "table", rule, files
        from (
            select lake_table, rule, blocking, bool_and(success) as success, count(*) as files
            from expectation_results group by all
        )
        order by success, blocking desc, lake_table, rule"""
    )
    passed = data.filter(status="pass").height
    caption = "Each file is checked once. While a rule fails, the last good build stays."
    return Table("expectations", f"{passed} of {data.height} rules hold", caption, data)


def failures(marts: Marts) -> Table:
    data = marts.frame(
        f"""select {_STATUS} as status, rule, unexpected_rows, sample_rows, file
        from expectation_results where not success order by blocking desc, file, rule"""
    )
    caption = "Correct the source and import it again, or remove the run."
    return Table("failed_expectations", "Rows that break a rule", caption, data, hidden=["file"])


def coverage(marts: Marts) -> Table:
    data = marts.frame(
        """select run, rollouts as responses, missing_proxy, missing_judge,
            nullif(missing_judge_2, rollouts) as missing_second_judge,
            transitions, unmatched, scorer_swapped
        from runs left join (
            select run, cast(sum(matched_prompts) as bigint) as transitions,
                cast(sum(unmatched_prompts) as bigint) as unmatched,
                bool_or(proxy_changed_prompts + judge_changed_prompts > 0) as scorer_swapped
            from prompt_matching group by run
        ) using (run)
        order by (missing_proxy + missing_judge + coalesce(unmatched, 0)) / rollouts desc, run"""
    )
    caption = (
        "A missing score is left out, never counted as zero. A prompt is unmatched when two "
        "checkpoints in a row do not both have its scores, from the same scorers."
    )
    return Table("coverage", "Missing scores and unmatched prompts", caption, data)
