"""A pipeline's settings: checking them, finding their gate, and filling in those that were left open."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.budget import RunningBudget
from sheepgoat.predictor.built_in import built_in_gate
from sheepgoat.predictor.gate import AUTO, STAGES, Gate, load_gate
from sheepgoat.predictor.policy import DEFAULT_POLICY, Policy
from sheepgoat.storage.outputs import OutputFolder
from sheepgoat.systems.choice import System, recognizer_of
from sheepgoat.systems.imported import EXTERNAL
from sheepgoat.systems.recognizer import Recognizer
from sheepgoat.systems.setting import Adaptation, check_choice

PROFILES = OutputFolder("a folder of profiles", (), {}, shared=True)
BEST = "best"
ADAPT = ("gate", "always", "never")
_UNGATED = {"always": "everyone is adapted, as asked", "never": "nobody is adapted, as asked"}


@dataclass(frozen=True, eq=False)
class PipelineSettings:
    """The fields are the parameters of `Pipeline`."""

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
    def for_words(self) -> Self:
        """The pipeline that transcribes: where a setting was left open, it has the one that gives the fewest errors.

        Without a `model` that is the method `best` and, with no policy either, a decision `after` the second pass,
        unless the gate never adapts. At that stage the gate also chooses whether to merge. Under a budget, a neural
        model keeps its gate's default method.
        """
        changes: dict[str, Any] = {}
        known = self.gate.settings["methods"] if self.gate else [method.name for method in self.recognizer.methods]
        # A neural gate foresees which speakers gain from `entropy` much better than which gain from `best`.
        ranks_best = self.policy.budget is None or self.recognizer.adapts_before_deciding
        if self.model is None and self.method is None and BEST in known and ranks_best:
            changes["method"] = BEST
        if self.gate and "after" in self.gate.stages:
            methods = self.gate.methods_for(changes.get("method", self.method)) or [""]
            entries = [self.gate.entry("after", method) for method in methods]
            gains = any(entry.forecaster.constant.pooled_gain > 0 for entry in entries)
            if gains and self.model is None and self.stage is None and self.policy == DEFAULT_POLICY:
                changes["stage"] = "after"
            knows_merging = changes.get("stage", self.stage) == "after" and all(entry.merged for entry in entries)
            if knows_merging and self.merge is None:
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

    def portable(self) -> Self:
        """The same pipeline for a worker, whose working folder may be another."""
        bank, cache, profiles = (path and Path(path).absolute() for path in (self.bank, self.cache, self.profiles))
        return replace(self, system=self.recognizer, bank=bank, cache=cache, profiles=profiles)

    @property
    def _merges_after(self) -> bool:
        return bool(self.merge) and self.stage == "after"

    @cached_property
    def _budget(self) -> RunningBudget:
        return RunningBudget(self.policy.budget or 0.0)
