"""The gated two-pass pipeline for one speaker at a time: first pass, decision, and a second pass where it pays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast
from weakref import WeakKeyDictionary

import pandas as pd
from threadpoolctl import threadpool_limits

from sheepgoat.errors import SheepgoatError
from sheepgoat.features.catalog import family_of
from sheepgoat.predictor.budget import OVER_BUDGET, RunningBudget
from sheepgoat.predictor.built_in import built_in_gate
from sheepgoat.predictor.decisions import decide_table, preferred
from sheepgoat.predictor.gate import AUTO, STAGES, Gate, load_gate
from sheepgoat.predictor.merging import decide_words
from sheepgoat.predictor.policy import DEFAULT_POLICY, Decision, Policy
from sheepgoat.predictor.requests import Request, read_request
from sheepgoat.predictor.transcription import Transcription
from sheepgoat.predictor.ungated import without_gate
from sheepgoat.storage.cache import Cache
from sheepgoat.storage.outputs import OutputFolder
from sheepgoat.systems.choice import System, recognizer_of
from sheepgoat.systems.imported import EXTERNAL
from sheepgoat.systems.recognizer import Recognizer
from sheepgoat.systems.setting import Adaptation, check_choice
from sheepgoat.systems.two_passes import TwoPasses

FirstPass = TwoPasses
Audio = Request | FirstPass
PROFILES = OutputFolder("a folder of profiles", (), {}, shared=True)
BEST = "best"
ADAPT = ("gate", "always", "never")
_UNGATED = {"always": "everyone is adapted, as asked", "never": "nobody is adapted, as asked"}


@dataclass(frozen=True, eq=False)
class Pipeline:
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

    model: Gate | str | PathLike[str] | None = None
    stage: str | None = None
    policy: Policy = DEFAULT_POLICY
    system: System | Recognizer = field(default_factory=System)
    method: str | None = None
    second_pass: str | None = None
    adapt_seconds: float | None = None
    bank: Path | None = None
    cache: Path | None = None
    merge: bool | str | None = None
    adapt: str = "gate"
    profiles: Path | None = None
    gate: Gate | None = field(init=False)
    recognizer: Recognizer = field(init=False)
    adaptations: list[Adaptation] = field(init=False)
    note: str = field(init=False)
    """Why no gate decides, if none does."""
    misfit: str = field(init=False, default="")
    """Why the built-in gate does not fit, if that is the cause."""

    def __post_init__(self) -> None:
        check_choice("--adapt", self.adapt, ADAPT)
        check_choice("stage", self.deciding_stage, STAGES)
        if self.merge not in (None, True, False, "gate"):
            raise SheepgoatError(f"merge is True, False or 'gate', not {self.merge!r}")
        if self.adapt != "gate" and self.policy != DEFAULT_POLICY:
            raise SheepgoatError(f"--adapt {self.adapt} leaves --min-gain, --max-risk and --budget nothing to decide")
        if self.model is not None:
            vars(self)["model"] = gate = self.model if isinstance(self.model, Gate) else load_gate(self.model)
            self._settle(gate, _UNGATED.get(self.adapt, ""))
        elif self.adapt != "gate":
            self._settle(None, _UNGATED[self.adapt])
        else:
            recognizer = recognizer_of(self.system)
            plain = recognizer.settings(Adaptation(recognizer.methods[0].name))
            try:
                self._settle(built_in_gate(plain), "")
            except SheepgoatError as error:
                if self.policy != DEFAULT_POLICY or self.method == AUTO:
                    raise
                self._settle(None, "no built-in gate fits these settings, so all speech is adapted to")
                vars(self)["misfit"] = str(error)
        if self.merge and not self.recognizer.merges:
            raise SheepgoatError(f"--merge does not apply to the recogniser {self.recognizer.name}")
        if self.profiles is not None:
            PROFILES.check(Path(self.profiles))

    @property
    def deciding_stage(self) -> str:
        return self.stage or "before"

    @cached_property
    def for_words(self) -> "Pipeline":
        """The pipeline that transcribes: where a setting was left open, it has the one that gives the fewest errors.

        Without a `model` that is the method `best` and, with no policy either, a decision `after` the second pass,
        unless the gate never adapts. At that stage the gate also chooses whether to merge.
        """
        changes: dict[str, Any] = {}
        known = self.gate.settings["methods"] if self.gate else [method.name for method in self.recognizer.methods]
        if self.model is None and self.method is None and BEST in known:
            changes["method"] = BEST
        if self.gate and "after" in self.gate.stages:
            entries = [
                self.gate.entry("after", one)
                for one in self.gate.methods_for(changes.get("method", self.method)) or [""]
            ]
            hopeful = any(one.forecaster.constant.pooled_gain > 0 for one in entries)
            if self.model is None and self.stage is None and self.policy == DEFAULT_POLICY and hopeful:
                changes["stage"] = "after"
            if (
                self.merge is None
                and changes.get("stage", self.stage) == "after"
                and all(one.merged for one in entries)
            ):
                changes["merge"] = "gate"
        if not changes:
            return self
        settled = replace(self, system=self.recognizer, **changes)
        vars(settled).update(_budget=self._budget)
        return settled

    def _settle(self, gate: Gate | None, note: str) -> None:
        """Take the gate's settings, and refuse those that differ. With a `note`, the gate does not decide."""
        learned = gate.settings if gate else {}
        if learned.get("second_pass") == EXTERNAL:
            raise SheepgoatError("the gate learned from another recogniser; give that one's first pass with --before")
        recognizer = recognizer_of(self.system).for_gate(learned)
        if gate:
            gate.check({"acoustic_model": recognizer.name, "method": self.method, "supervised": False})
        if self.method == AUTO and (note or not gate):
            raise SheepgoatError("--method auto needs a gate to choose, so it does not go with --adapt always or never")
        methods = gate.methods_for(self.method) if gate else [self.method] if self.method else []
        adaptations = [
            Adaptation(
                method,
                self.adapt_seconds,
                targets=learned.get("targets", "best").split()[0],
                scope=learned.get("scope", "speaker"),
                iterations=int(learned.get("iterations", 1)),
                second_pass=self.second_pass or learned.get("second_pass", "full"),
                bank=self.bank and Path(self.bank),
            )
            for method in methods or [recognizer.methods[0].name]
        ]
        settings = [recognizer.settings(adaptation) for adaptation in adaptations]
        if gate:
            gate.check(settings[0])
            gate.features(self.deciding_stage)
        if note and len(adaptations) > 1:
            raise SheepgoatError("with no gate to choose among methods, name the method")
        vars(self).update(gate=None if note else gate, recognizer=recognizer, adaptations=adaptations, note=note)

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

    @property
    def needed_features(self) -> set[str]:
        """What the gate decides by."""
        gates = [] if self.gate is None else [self.gate, self.gate.of_merged()] if self._merges_after else [self.gate]
        return {
            name
            for gate in gates
            for one in self.adaptations
            for name in gate.features(self.deciding_stage, one.method)
        }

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
        gate, policy = self.gate.of_merged() if self._merges_after else self.gate, policy or self.policy
        if self._merges_after and self.merge == "gate":
            return decide_words(self.gate, table, policy).reset_index(drop=True)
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

    def portable(self) -> "Pipeline":
        """The same pipeline for a worker, whose working folder may be another."""
        bank, cache, profiles = (path and Path(path).absolute() for path in (self.bank, self.cache, self.profiles))
        return replace(self, system=self.recognizer, bank=bank, cache=cache, profiles=profiles)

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

    @property
    def _merges_after(self) -> bool:
        return bool(self.merge) and self.stage == "after"

    @cached_property
    def _budget(self) -> RunningBudget:
        return RunningBudget(self.policy.budget or 0.0)

    @cached_property
    def _decided(self) -> WeakKeyDictionary[FirstPass, dict[Any, Any]]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_decided", "for_words")}
