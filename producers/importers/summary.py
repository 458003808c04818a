"""Say what an import read, and what each run still needs for a verdict."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator

from proxygap.producers.importers.job import Job, listed
from proxygap.producers.importers.log import PROBE_ADVICE
from proxygap.producers.importers.survey import Survey, survey
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.tables.runs import ROLLOUTS
from proxygap.warehouse.terminal import counted

_MOST_RUNS = 20
_MOST_REMARKS = 20


def summarise(job: Job) -> Iterator[str]:
    catalog = Catalog.read(job.batch.workspace)
    formats = Counter(job.read.values())
    yield f"Read {' and '.join(counted(n, f'{name} file') for name, n in formats.items())}."
    yield from _changes(job, catalog)
    remarks = job.remarks()
    yield from remarks[:_MOST_REMARKS]
    if remarks[_MOST_REMARKS:]:
        yield f"There are {len(remarks) - _MOST_REMARKS:,} more such remarks."
    runs = sorted({key.run for keys in vars(job.outcome).values() for key in keys if key.run})
    alike = defaultdict(list)
    for facts in survey(catalog, runs[:_MOST_RUNS], job.outcome.added + job.outcome.replaced):
        advice = job.advice.get(facts.run, PROBE_ADVICE)
        alike[*_roles([facts], gaps=False), *_obstacles(facts, "RUN", advice)].append(facts)
    for group in alike.values():
        yield ""
        yield from describe(group, job.advice.get(group[0].run, PROBE_ADVICE))
    if runs[_MOST_RUNS:]:
        yield f"\nAlso {counted(len(runs) - _MOST_RUNS, 'more run')}: {listed(runs[_MOST_RUNS:])}."
    yield "\nNext: proxygap build && proxygap report"


def describe(group: list[Survey], advice: str = PROBE_ADVICE) -> Iterator[str]:
    """A line for each run, then the roles and obstacles that they have in common."""
    yield from map(_headline, group)
    yield from _roles(group)
    name = "RUN" if group[1:] else shlex.quote(group[0].run)
    yield from (f"  ! {sentence}" for sentence in _obstacles(group[0], name, advice))


def _headline(facts: Survey) -> str:
    steps = [str(step) for step in sorted(facts.sizes)]
    span = ", ".join(steps if len(steps) < 7 else [*steps[:2], "…", steps[-1]])
    scope = "," if len(facts.seen) == len(steps) else f"; in the last {len(facts.seen):,} read,"
    return (
        f"{facts.run}: {counted(facts.sizes.total(), 'rollout')}, "
        f"{counted(len(steps), 'checkpoint')} ({span}){scope} "
        f"{counted(facts.prompts, 'prompt')}, {facts.recurring:,} recurring"
    )


def _roles(group: list[Survey], gaps: bool = True) -> Iterator[str]:
    facts = group[0]
    for role, scorers in facts.roles.items():
        missing = sum(run.seen_rollouts - sum(run.scored[s] for s in scorers) for run in group)
        note = f"; {counted(missing, 'score')} missing" if gaps and missing > 0 else ""
        yield f"  {role:<8} {', '.join(_directed(facts, name) for name in scorers)}{note}"
    if others := _without_role(facts):
        names = (
            name + (" (copies the proxy)" if name in facts.copies_of_proxy else "")
            if facts.higher_is_better[name]
            else _directed(facts, name)
            for name in others
        )
        yield f"  {'no role':<8} {listed(names, 20)}"


def _changes(job: Job, catalog: Catalog) -> Iterator[str]:
    outcome = job.outcome
    if not outcome.added and not outcome.replaced:
        yield "The lake already holds these rows: nothing changed."
        yield from _left_behind(job, catalog)
        return
    added, replaced = (
        {(key.run, key.step) for key in keys} for keys in (outcome.added, outcome.replaced)
    )
    if added:
        yield f"Added rows to {counted(len(added), 'checkpoint')}."
    if replaced:
        files = dict.fromkeys(key.source for key in outcome.replaced)
        steps = listed(sorted({step or 0 for _, step in replaced}), 6)
        yield f"Replaced the earlier rows of {listed(files)}, which changed (step {steps})."
    if known := {(key.run, key.step) for key in outcome.unchanged} - added - replaced:
        yield f"The lake already held {counted(len(known), 'checkpoint')} as read."
    if twins := dict.fromkeys(k.source for k in outcome.unchanged if k not in catalog.parts):
        yield f"Rows of {listed(twins)} repeat those of another file, and count once."
    sources = defaultdict(list)
    for part in catalog.of_kind(ROLLOUTS.name):
        if part.rows:
            sources[part.key.run, part.key.step].append(part.key.source)
    if shared := sorted(place for place in added if len(sources[place]) > 1):
        (run, step), more = shared[0], len(shared) - 1
        yield (
            f"Step {step} of {run} now holds rows from several files: {listed(sources[run, step])}."
            + (f" The same goes for {counted(more, 'more checkpoint')}." if more else "")
        )
    yield from _left_behind(job, catalog)


def _left_behind(job: Job, catalog: Catalog) -> Iterator[str]:
    """A file may be a rolling window, so its first steps are not deleted when it loses them."""
    read = {key for keys in vars(job.outcome).values() for key in keys}
    files = {(key.run, key.source) for key in read}
    left = [
        part.key
        for part in catalog.of_kind(ROLLOUTS.name)
        if part.rows and part.key not in read and (part.key.run, part.key.source) in files
    ]
    if left and job.step is None:
        steps = listed(sorted({key.step or 0 for key in left}), 6)
        yield (
            f"{left[0].source} no longer has step {steps}, which the lake keeps. To drop it: "
            f"proxygap remove {shlex.quote(left[0].run or '')}, then import again."
        )


def _obstacles(facts: Survey, name: str, advice: str) -> Iterator[str]:
    roles = f"proxygap roles {name}"
    if "proxy" not in facts.roles:
        how = f"{roles} --proxy SCORER" if _without_role(facts) else "--map proxy=COLUMN"
        yield f"No proxy. Name the reward that was optimised: {how}"
    if "judge" not in facts.roles:
        has_spare = set(_without_role(facts)) - facts.copies_of_proxy
        held_out = f"{roles} --judge SCORER" if has_spare else "--map judge=COLUMN"
        yield (
            "No judge, so nothing checks the reward. Name a score that training did not optimise "
            f"({held_out}), or get one with proxygap judge."
        )
    for role in ("judge", "judge_2"):
        effect = "gives no verdict" if role == "judge" else "is no second opinion"
        for scorer in facts.roles.get(role, ()):
            if scorer in facts.copies_of_proxy:
                yield f"The {role}, {scorer}, copies the proxy, so it {effect}. Choose another."
            elif scorer in facts.answer_keys:
                yield (
                    f"The {role}, {scorer}, is constant for each prompt, like an answer key and "
                    f"unlike a score, so it {effect}. Choose a column that grades the response."
                )
    for role, scorers in facts.roles.items():
        if len(scorers) > 1:
            yield f"The {role} is not one scorer throughout. No change is measured between two."
    if len(facts.sizes) == 1:
        yield "Only one checkpoint, so there is no change to measure. Import another step."
    elif not facts.recurring:
        yield (
            f"No prompt recurs, so checkpoints cannot be compared. {advice}. The report still "
            "shows reward, length and phrases."
        )


def _without_role(facts: Survey) -> list[str]:
    taken = {scorer for scorers in facts.roles.values() for scorer in scorers}
    return [name for name in facts.higher_is_better if name not in taken and facts.scored[name]]


def _directed(facts: Survey, scorer: str) -> str:
    is_higher = facts.higher_is_better.get(scorer, True)
    return f"{scorer} ({'higher' if is_higher else 'lower'} is better)"
