"""The gated two-pass pipeline for one speaker at a time: first pass, decision, and a second pass where it pays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast
from weakref import WeakKeyDictionary

import pandas as pd
from threadpoolctl import threadpool_limits

from sheepgoat.errors import SheepgoatError
from sheepgoat.features.catalog import family_of
from sheepgoat.predictor.budget import OVER_BUDGET
from sheepgoat.predictor.decisions import decide_table, preferred
from sheepgoat.predictor.merging import decide_words
from sheepgoat.predictor.pipeline_settings import PipelineSettings
from sheepgoat.predictor.policy import Decision, Policy
from sheepgoat.predictor.requests import Request, read_request
from sheepgoat.predictor.transcription import Transcription
from sheepgoat.predictor.ungated import without_gate
from sheepgoat.storage.cache import Cache
from sheepgoat.systems.two_passes import TwoPasses

FirstPass = TwoPasses
Audio = Request | FirstPass


@dataclass(frozen=True, eq=False)
class Pipeline(PipelineSettings):
    """A recogniser, and a gate that decides whom it adapts to. Settings are checked at once. Not thread-safe.

    The methods take one speaker's `audio`: a file, a folder or a corpus; a file's bytes, or a binary file object; an
    array of samples (floats in [-1, 1], or 16-bit integers) or a list of such arrays, with their `sample_rate`; or the
    result of `first_pass`.

    Parameters
    ----------
    model
        A gate, its file or its MLflow URI. Without one the built-in gate decides, or if that does not fit the other
        settings, all speech is adapted to.
    stage, policy
        When (by default `before`; but see `for_words`) and how the gate decides. A budget
        is kept over the requests to this pipeline.
    system
        The recogniser.
    method, second_pass, adapt_seconds, bank
        As for `measure`. Methods, targets and the kind of second pass are by default the gate's own. With
        the method `auto`, the gate chooses among all of its methods.
    cache
        A folder to keep passes in.
    merge
        Give an adapted speaker the words that are more likely right wherever the two passes differ. With `gate`,
        and after the second pass, only where the gate expects that to be better than either pass.
    adapt
        `gate`; or `always` or `never`, which need none.
    profiles
        A folder in which to keep what is learned of each named speaker, and to start their first pass from.

    Examples
    --------
    >>> pipeline = Pipeline(policy=Policy(max_risk=0.3), profiles="profiles")
    >>> pipeline.transcribe("call.wav", speaker="customer-17").text
    """

    def first_pass(
        self, audio: Audio, sample_rate: int | None = None, *, speaker: str | None = None, features: bool = True
    ) -> FirstPass:
        """Read `audio`. It is decoded when its words or a decision are first asked for.

        `speaker` is the lasting id of the person, for `profiles`. `features=False` saves the cost of the features that
        come from samples, where only words are wanted.
        """
        fields = self.fields(features=features)
        with threadpool_limits(self.recognizer.threads):
            if isinstance(audio, FirstPass):
                if audio.recognizer != self.recognizer and audio.recognizer.digest != self.recognizer.digest:
                    raise SheepgoatError("this first pass was made by another recogniser than this pipeline's")
                (first := audio).widen(fields["families"])
            else:
                first = read_request(cast(FirstPass, self.recognizer.passes(**fields)), audio, sample_rate)
                if speaker is not None:
                    first.speaker, first.anonymous = speaker, not speaker
            if self.profiles is not None and first.profile is None and not first.anonymous and not first.has_begun:
                from sheepgoat.systems.profiles import Profile

                first.profile = Profile(Path(self.profiles), first)
                first.profile.apply()
        return first

    def fields(self, *, features: bool = True) -> dict[str, Any]:
        """The cache and the families of features of a speaker's passes."""
        needed = {"amount", "likeness"} if features and self.adapt == "gate" else set()
        if needed and self.gate:
            needed |= set(map(family_of, self.needed_features)) | ({"judge"} if self._merges_after else set())
        return {"families": needed, "cache": Cache(self.cache and Path(self.cache))}

    def features(self, audio: Audio, sample_rate: int | None = None) -> list[dict[str, Any]]:
        """A row for each method: its settings, and the features that the gate needs (NaN where there is no value)."""
        first, stage = self.first_pass(audio, sample_rate), self.deciding_stage if self.gate else "before"
        with threadpool_limits(self.recognizer.threads):
            return [
                {"speaker": first.speaker, "method": one.method}
                | self.recognizer.settings(one)
                | (first.evidence(one, stage).features if self.adapt == "gate" else {})
                for one in self.adaptations
            ]

    def decide_rows(self, rows: Sequence[dict[str, Any]], policy: Policy | None = None) -> pd.DataFrame:
        """From rows of `features`, one decision for each speaker: that for the most promising method.

        Where the gate chooses whether to merge, the column `merged` has its answer.
        """
        table = pd.DataFrame(rows)
        if self.gate is None:
            return without_gate(table, self.adapt != "never", self.note)
        policy = policy or self.policy
        if self._merges_after and self.merge == "gate":
            return decide_words(self.gate, table, policy).reset_index(drop=True)
        gate = self.gate.of_merged() if self._merges_after else self.gate
        return preferred(decide_table(gate, table, stage=self.deciding_stage, policy=policy)).reset_index(drop=True)

    def decide(self, audio: Audio, sample_rate: int | None = None, *, speaker: str | None = None) -> Decision:
        """Whether to adapt to this speaker; with several methods, the decision for the most promising."""
        return Decision.of(self._choose(self.first_pass(audio, sample_rate, speaker=speaker)))

    def transcribe(self, audio: Audio, sample_rate: int | None = None, *, speaker: str | None = None) -> Transcription:
        """Decide as `for_words` does, and give the words that were chosen. A first pass keeps an earlier decision."""
        pipeline = self if isinstance(audio, FirstPass) and audio in self._decided else self.for_words
        return pipeline.decide_and_follow(pipeline.first_pass(audio, sample_rate, speaker=speaker))

    def decide_and_follow(self, first: FirstPass) -> Transcription:
        """Transcribe with just these settings."""
        row = self._choose(first := self.first_pass(first))
        return self.follow(first, row["method"], Decision.of(row), row.get("merged", False))

    def follow(self, first: FirstPass, method: str, decision: Decision, merged: bool = False) -> Transcription:
        """Carry out a decision that was made already, and add to the speaker's profile."""
        merged = decision.adapt and (merged or self.merge not in (None, False, "gate"))
        first, adaptation = self.first_pass(first, features=False), replace(self.adaptations[0], method=method)
        adapted = first.merged_words if merged else first.adapted_words
        with threadpool_limits(self.recognizer.threads):
            words = adapted(adaptation) if decision.adapt else first.words
            if self.profiles is not None and first.profile:
                whole = decision.adapt and len(first.groups(adaptation)) == 1
                first.profile.update(next(first.transforms(adaptation)) if whole else None)
        return Transcription(first.speaker, method, decision, words, merged=merged)

    def _choose(self, first: FirstPass) -> dict[Any, Any]:
        """One request's decision. Asking again about the same first pass spends no more of the budget."""
        if first in self._decided:
            return self._decided[first]
        rows = self.features(first)
        row = self.decide_rows(rows, replace(self.policy, budget=None)).to_dict("records")[0]
        if self.gate and self.policy.budget is not None:
            rates = self.gate.entry(self.deciding_stage, row["method"]).saving_rates
            if not self._budget.allows(row, rows[0]["seconds"], rates) and row["adapt"]:
                row |= {"adapt": False, "reason": OVER_BUDGET + row["reason"]}
        self._decided[first] = row
        return row

    @cached_property
    def _decided(self) -> WeakKeyDictionary[FirstPass, dict[Any, Any]]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_decided", "for_words")}
