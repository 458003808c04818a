"""Write flat tables to the lake as rollouts, scores, scorers and roles."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from proxygap.producers.chunks import chunks
from proxygap.producers.flat_table import SOURCE, SOURCE_ROW, FlatTable
from proxygap.producers.roles import declare_scorers
from proxygap.warehouse.batch import Batch, Outcome
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.scan import scan, scan_files
from proxygap.warehouse.tables.runs import ROLES, ROLLOUTS, SCORERS, SCORES
from proxygap.warehouse.workspace import Workspace


def log(
    frame: Any,
    *,
    run: str | None = None,
    step: int | None = None,
    lower_is_better: Iterable[str] = (),
) -> None:
    """Append a flat rollout table to the lake. Logging an identical frame changes nothing.

    `frame` is a Polars, pandas or Arrow table, a list of dicts or a dict of lists.
    """
    source = f"proxygap.log call {secrets.token_hex(6)}"
    constants = {"run": run, "step": step, SOURCE: source}
    rows = pl.DataFrame(frame, infer_schema_length=None, strict=False)
    if rows.is_empty():
        return
    rows = rows.with_row_index(SOURCE_ROW, offset=1).with_columns(
        pl.lit(value).alias(name) for name, value in constants.items() if value is not None
    )
    lower = [lower_is_better] if isinstance(lower_is_better, str) else lower_is_better
    with Batch(Workspace.current()) as batch:
        writer = RolloutWriter(batch)
        writer.write([FlatTable(rows, lower_is_better=frozenset(lower))])
        writer.commit()


class RolloutWriter:
    """Streams flat tables into a batch, one part for each source, run and step."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.row_counts: Counter[Key] = Counter()
        self._keys: dict[int, Key] = {}  # by part id
        self._roles: dict[Key, set[tuple[str, str, bool]]] = defaultdict(set)
        self._scorers: set[tuple[str, str]] = set()
        self._lower_is_better: set[tuple[str, str]] = set()
        self._unmatched_directions: dict[str, bool] = {}

    def write(self, tables: Iterable[FlatTable]) -> None:
        for table, typed, scores_by_column, digests in chunks(tables):
            rollouts = self._with_ids(table, typed)
            self.batch.put_parts(ROLLOUTS, rollouts, digests)
            for column, scores in scores_by_column.items():
                scores = rollouts.hstack(scores)
                self.batch.put_derived(SCORES, scores)
                self._note_scorers(table, column, scores)

    def commit(self) -> Outcome:
        """Commit the batch, and return what became of its rollouts."""
        for name, unmatched in self._unmatched_directions.items():
            if unmatched:
                scorers = ", ".join(sorted({scorer for _, scorer in self._scorers}))
                raise InputError(
                    f"No score is named {name!r} (lower is better). Scores: {scorers}."
                )
        self._put_roles()
        self._put_scorers()
        outcome = self.batch.commit(self._refuse_repeated_samples)
        return Outcome(
            *([key for key in keys if key.kind == ROLLOUTS.name] for keys in vars(outcome).values())
        )

    def _with_ids(self, table: FlatTable, rollouts: pl.DataFrame) -> pl.DataFrame:
        """Number each part's rollouts upwards from the part's own id."""
        place = ["run", "step", SOURCE]
        places = rollouts.select("run", "step", table.rows[SOURCE])
        parts = places.group_by(place, maintain_order=True).len()
        ids = []
        for run, step, source, rows in parts.iter_rows():
            key = Key(ROLLOUTS.name, run, step, source)
            ids.append((self.batch.part_id(key), self.batch.part_id(key) + self.row_counts[key]))
            self.row_counts[key] += rows
            self._keys[ids[-1][0]] = key
        parts = parts.hstack(pl.DataFrame(ids, ["part_id", "rollout_id"], orient="row"))
        numbered = places.join(parts, on=place, maintain_order="left").select(
            "part_id", pl.col("rollout_id") + pl.int_range(pl.len()).over("part_id")
        )
        return rollouts.hstack([*numbered, table.rows[SOURCE_ROW].alias("source_row")])

    def _note_scorers(self, table: FlatTable, column: str, scores: pl.DataFrame) -> None:
        roles = [role for role, name in table.roles.items() if name == column]
        used = scores.group_by("part_id", "scorer").agg(pl.col("score").count())
        for name in table.lower_is_better:
            self._unmatched_directions.setdefault(name, True)
        for part_id, scorer, scored in used.iter_rows():
            key = self._keys[part_id]
            run = str(key.run)
            self._scorers.add((run, scorer))
            for name in table.lower_is_better & {column, scorer, *roles}:
                self._lower_is_better.add((run, scorer))
                self._unmatched_directions[name] = False
            self._roles[key._replace(kind=ROLES.name)].update(
                (role, scorer, role in table.chosen_roles) for role in roles if scored
            )

    def _put_roles(self) -> None:
        records = [
            (part_id, key.run, key.step, *record)
            for key, roles in self._roles.items()
            for part_id in [self.batch.part_id(key)]
            for record in sorted(roles)
        ]
        self.batch.put_parts(ROLES, pl.DataFrame(records, ROLES.schema, orient="row"))

    def _put_scorers(self) -> None:
        # A direction sticks: a later import without the flag does not turn it round.
        catalog = Catalog.read(self.batch.workspace)
        declared = {(part.key.run, part.key.source) for part in catalog.of_kind(SCORERS.name)}
        news = sorted(self._scorers.difference(declared) | self._lower_is_better)
        declare_scorers(self.batch, {pair: pair not in self._lower_is_better for pair in news})

    def _refuse_repeated_samples(self, catalog: Catalog, fresh: Sequence[Key]) -> None:
        """An explicit `sample` is unique for its prompt and step, across the step's files."""
        new = {self.batch.part_ids[key]: key for key in fresh if key.kind == ROLLOUTS.name}
        steps, replaced = {(key.run, key.step) for key in new.values()}, set(fresh)
        staying = {
            part.part_id: part.key
            for part in catalog.of_kind(ROLLOUTS.name)
            if (part.key.run, part.key.step) in steps and part.key not in replaced
        }
        rows = pl.concat(
            [
                scan(catalog, ROLLOUTS, staying),
                scan_files(ROLLOUTS, self.batch.written(ROLLOUTS), new),
            ]
        ).drop_nulls("sample")
        identity = pl.struct("run", "step", "prompt_id", "sample")
        # Hashes keep the search small; the values themselves confirm a match.
        hashes = rows.select(identity.hash()).collect(engine="streaming").to_series().sort()
        suspects = hashes.filter(hashes == hashes.shift())
        if suspects.is_empty():
            return
        twins = (
            rows.filter(identity.hash().is_in(suspects.implode()))
            .select("part_id", "source_row", identity=identity)
            .filter(pl.col("identity").is_duplicated())
            .filter(pl.col("identity") == pl.col("identity").first())
            .head(2)
            .collect()
        )
        if twins.height:
            raise _repeated_sample(twins, staying | new)


def _repeated_sample(twins: pl.DataFrame, keys: Mapping[int, Key]) -> InputError:
    first, second = (f"{keys[part].source}, row {row}" for part, row, _ in twins.iter_rows())
    run, step, prompt_id, sample = twins["identity"][0].values()
    return InputError(
        f"{second}, column 'sample': sample {sample!r} of prompt {prompt_id} at step {step} of run "
        f"{run!r} is already in {first}. Number the samples apart, or leave `sample` out. "
        "Nothing was written."
    )
