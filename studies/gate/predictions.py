"""The study's rows for one recogniser and method, and cross-validated predictions for them."""

import pickle
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sheepgoat.models.examples import splits_of
from sheepgoat.predictor.gate import STAGES
from sheepgoat.predictor.labelled import examples_of, learnable_utterances, stages_to_learn
from sheepgoat.predictor.runs import TEXT_COLUMNS, Run
from sheepgoat.predictor.validation import cross_validate
from sheepgoat.storage.atomic import replacing
from sheepgoat.storage.tables import read_table
from studies.gate.build import WITHOUT, decisions_path, study
from studies.gate.shards import SETUPS

TITLES = {"sphinx": "Sphinx", "wav2vec2": "wav2vec 2.0", "wav2vec2-lm": "wav2vec 2.0 + LM", "parakeet": "Parakeet"}


@dataclass
class Study:
    """`work` holds the run folders. With a `cache` folder, nothing that is fitted is fitted twice."""

    gate: str
    method: str
    work: Path | None = None
    cache: Path | None = None
    given: Run | None = None

    @classmethod
    def all(cls, work=None, cache=None):
        built = [gate for gate in SETUPS if decisions_path(gate).exists()]
        return [cls(gate, method, work, cache) for gate in built for method in SETUPS[gate].methods]

    @property
    def title(self):
        return f"{TITLES[self.gate]}, `{self.method}`"

    @cached_property
    def run(self):
        return self.given or self.own_rows(study(self.gate))

    def own_rows(self, run):
        def own(table):
            return table[table["method"] == self.method].reset_index(drop=True)

        return Run(own(run.speakers), lambda: own(run.utterances), lambda: own(run.words))

    @cached_property
    def examples(self):
        return examples_of(self.run.speakers)

    @cached_property
    def utterances(self):
        return learnable_utterances(self.examples, self.run)

    @cached_property
    def folds(self):
        return splits_of(self.examples, 0)

    def names(self, stage, without=WITHOUT):
        return stages_to_learn(self.examples, stage, "speaker", without)[stage]

    def variant(self, name, run):
        """The same study on other rows, with a cache of its own."""
        return Study(self.gate, self.method, cache=self.cache and self.cache / name, given=run)

    def cached(self, name, compute, *arguments, **options):
        """The result of the call, which is kept in the cache under `name` alone."""
        if self.cache is None:
            return compute(*arguments, **options)
        if not (path := self.cache / f"{self.gate}-{self.method}-{name}.pickle").exists():
            result = compute(*arguments, **options)
            self.cache.mkdir(parents=True, exist_ok=True)
            with replacing(path) as stream:
                pickle.dump(result, stream)
        return pickle.loads(path.read_bytes())

    def held_out(self, name, stage, splits=None, without=WITHOUT):
        """Decisions of the built-in gate's whole procedure for people that it has not seen."""
        arguments = self.examples, self.names(stage, without), splits or self.folds, 0, self.utterances
        return self.cached(f"{name}-{stage}", cross_validate, *arguments)

    @cached_property
    def decisions(self):
        """Those that build.py stored, in the order of `examples`: `before`, `after`, and about the `merged` words."""
        table = read_table(decisions_path(self.gate), text_columns=(*TEXT_COLUMNS, "person", "stage"))
        key = ["corpus", "speaker", "condition", "adapt_seconds"]
        return {
            stage: self.examples[key].merge(rows, on=key, validate="1:1").set_axis(self.examples.index)
            for stage, rows in table[table["method"] == self.method].groupby("stage")
        }

    @cached_property
    def first(self):
        return {stage: self.held_out("all", stage) if self.given else self.decisions[stage] for stage in STAGES}
