"""A speaker's first pass, with the transforms and features that have been computed from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sheepgoat.adaptation.passes import Transform
from sheepgoat.adaptation.setting import Adaptation
from sheepgoat.corpus.records import TimedWord
from sheepgoat.features.observer import Ear, Findings, Observer
from sheepgoat.recognition.decoding import Decoding

Words = dict[str, list[TimedWord]]
KEPT_TRANSFORMS = 16


@dataclass(eq=False)
class FirstPass:
    """One speaker's first pass, and whatever has been computed from it, so that nothing is computed twice.

    `unreadable` says, for each utterance that was left out, why.
    """

    observer: Observer
    unreadable: dict[str, str] = field(default_factory=dict)
    _transforms: dict[Adaptation, list[Transform]] = field(default_factory=dict)
    _findings: dict[tuple[Adaptation, str], Findings] = field(default_factory=dict)

    @property
    def words(self) -> Words:
        """The first pass's words, by utterance."""
        return self.observer.passes.first_transcript()

    def widen(self, families: set[str]) -> None:
        """Make these families of features available, reading the audio again if one is new."""
        if not families <= set(self.observer.families):
            passes, ear = self.observer.passes, Ear(families | set(self.observer.families))
            for speech in passes.speech:
                ear(speech, speech.samples())
            self.observer, self._findings = Observer(passes, ear), {}

    def transforms(self, adaptation: Adaptation) -> Iterator[Transform]:
        """A speaker's few transforms are kept; one for each of many utterances would not fit in memory."""
        passes = self.observer.passes
        if adaptation not in self._transforms and len(adaptation.groups(passes.speech)) <= KEPT_TRANSFORMS:
            self._transforms[adaptation] = list(passes.transforms(adaptation))
        return iter(self._transforms.get(adaptation) or passes.transforms(adaptation))

    def findings(self, adaptation: Adaptation, stage: str) -> Findings:
        if (adaptation, stage) not in self._findings:
            observe = self.observer.after if stage == "after" else self.observer.before
            self._findings[adaptation, stage] = observe(adaptation, self.transforms(adaptation))
        return self._findings[adaptation, stage]

    def adapted_words(self, adaptation: Adaptation) -> Words:
        """The second pass's words, by utterance."""
        if findings := self._findings.get((adaptation, "after")):
            return {one.id: one.after or [] for one in findings.heard}
        return self.observer.passes.transcript(self._second_passes(adaptation))

    def merged_words(self, adaptation: Adaptation) -> Words:
        """By utterance, the words that the judge prefers wherever the two passes differ."""
        findings = self._findings.get((adaptation, "after"))
        verdicts = (findings and findings.verdicts) or {
            index: self.observer.verdict(index, second, adaptation.second_pass)
            for index, second in self._second_passes(adaptation)
        }
        return self.observer.passes.by_utterance({index: verdict.merged() for index, verdict in verdicts.items()})

    def _second_passes(self, adaptation: Adaptation) -> Iterator[tuple[int, Decoding]]:
        for transform in self.transforms(adaptation):
            for index in transform.group.decoded:
                yield index, self.observer.passes.second(index, transform, adaptation.second_pass)
