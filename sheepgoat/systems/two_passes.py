"""A speaker's passes where sheepgoat runs them itself: a first pass, a transform, and a second pass, piece by piece."""

import tempfile
import weakref
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sheepgoat.corpus.records import TimedWord
from sheepgoat.errors import SheepgoatError
from sheepgoat.features.scored_hypotheses import ScoredHypotheses, Side
from sheepgoat.features.word_scorer import built_in_scorer
from sheepgoat.scoring.english import may_be_written
from sheepgoat.scoring.marks import has_marks
from sheepgoat.scoring.normalize import normalize
from sheepgoat.storage.cache import Arrays, Cache
from sheepgoat.systems.references import reference_words
from sheepgoat.systems.setting import Adaptation, Group
from sheepgoat.systems.speaker import Collector, SpeakerPasses, Words

KEPT_TRANSFORMS = 16
"""A speaker's few transforms are kept; one for each of many utterances would not fit in memory."""


@dataclass(frozen=True, eq=False)
class Transform:
    """The `parameters` that were estimated for a `group` of pieces, in any form, and a `note` if that backed off."""

    adaptation: Adaptation
    group: Group
    parameters: Any
    note: str = ""


class Exported(NamedTuple):
    """Where a transform was written, and the recogniser's own option that loads it, if it has one."""

    path: Path
    option: str = ""


class PassCollector(Collector):
    """A collector that is shown each transform and each piece that it is for, as the passes are run.

    One that scores the words on which the passes differ leaves each piece's `merged` words, by its index.
    """

    def __init__(self) -> None:
        self.merged: dict[int, list[TimedWord]] = {}

    def add_transform(self, transform: Transform) -> None:
        """Called before the transform's pieces."""

    def add_piece(self, index: int, transform: Transform, *, decoded: bool) -> None:
        """Called for a piece right after its second pass or, if it is not `decoded`, in place of that."""


@dataclass(eq=False)
class TwoPasses(SpeakerPasses):
    """A subclass gives `first_pass`, `estimate` and `second_pass`. Their words are timed from the piece's start.

    `profile` is the speaker's `Profile`, once it has been looked for.
    """

    profile: Any = field(default=None, init=False)
    _first_words: dict[int, list[TimedWord]] = field(default_factory=dict, init=False)
    _second_words: dict[Adaptation, Words] = field(default_factory=dict, init=False)
    _merged_words: dict[Adaptation, Words] = field(default_factory=dict, init=False)
    _transforms: dict[Adaptation, list[Transform]] = field(default_factory=dict, init=False)

    @abstractmethod
    def first_pass(self, index: int) -> list[TimedWord]:
        """Recognise `self.pieces[index]` with the unadapted model."""

    @abstractmethod
    def estimate(self, adaptation: Adaptation, group: Group, usable: np.ndarray) -> Transform:
        """Adapt to the pieces `group.sources`, of each only to as many seconds as `usable` `(pieces,)` says.

        Their words are `first_words(index)` or, if the adaptation is supervised, `true_words[index]`.
        """

    @abstractmethod
    def second_pass(self, index: int, transform: Transform) -> list[TimedWord]:
        """Recognise a piece with the adapted model."""

    def differing_words(self, index: int, transform: Transform, kind: str | None = None) -> tuple[Side, Side]:
        """For the recogniser's `word_scorer`, where a piece's first pass and a second of that `kind` disagree."""
        raise NotImplementedError

    def scored(self, index: int, sides: tuple[Side, Side], second: list[TimedWord]) -> ScoredHypotheses:
        """A piece's first and `second` words, with the expected score of each one that the other pass lacks."""
        old, new = map(built_in_scorer(self.recognizer.word_scorer, self.excluded).expected_scores, sides)
        return ScoredHypotheses((self.first_words(index), second), (old, new))

    def merge(self, index: int, transform: Transform) -> list[TimedWord]:
        """The better words of a piece's two passes."""
        return self.scored(index, self.differing_words(index, transform), self.second_pass(index, transform)).merged()

    def export(self, transform: Transform, folder: Path) -> Exported:
        """Write a transform for use outside sheepgoat, in a folder that `recognizer.check_export` passed."""
        raise SheepgoatError(f"the recogniser {self.recognizer.name} cannot export a transform")

    def learn(self, state: Arrays, pieces: Sequence[int], transform: Transform | None) -> Arrays | None:
        """A profile's `state`, which may be empty, with what these pieces add to it; `None` if they add nothing."""
        raise SheepgoatError(f"--profiles does not apply to the recogniser {self.recognizer.name}")

    def start_from(self, state: Arrays) -> None:
        """Before any pass, take the model that `learn` gave as the unadapted one."""
        raise SheepgoatError(f"--profiles does not apply to the recogniser {self.recognizer.name}")

    def groups(self, adaptation: Adaptation) -> list[Group]:
        """Which pieces each transform comes from, and which it is for."""
        return adaptation.groups(self.pieces)

    def collector(self, adaptation: Adaptation) -> PassCollector:
        """What gathers the recogniser's own features."""
        return PassCollector()

    @cached_property
    def scratch(self) -> Cache:
        """A temporary cache for what a long speaker's passes cannot keep in memory. It ends with them."""
        folder = tempfile.TemporaryDirectory()
        weakref.finalize(self, folder.cleanup)
        return Cache(Path(folder.name))

    @property
    def has_begun(self) -> bool:
        """Whether any piece has had its first pass."""
        return bool(self._first_words)

    def first_words(self, index: int) -> list[TimedWord]:
        """A piece's first pass, which is run only once."""
        if index not in self._first_words:
            self._first_words[index] = self.first_pass(index)
        return self._first_words[index]

    @cached_property
    def true_words(self) -> list[list[str] | None]:
        """Each piece's reference, if any. Only one that must be cut, chosen or spelled out costs a first pass."""
        counts = Counter(piece.utterance for piece in self.pieces)
        unsettled = {
            name
            for name, text in self.references.items()
            if counts[name] > 1 or has_marks(text) or any(map(may_be_written, normalize(text)))
        }
        found = [self.first_words(i) if piece.utterance in unsettled else [] for i, piece in enumerate(self.pieces)]
        return reference_words(self.pieces, found, self.references)

    @property
    def words(self) -> Words:
        return self.by_utterance({index: self.first_words(index) for index in range(len(self.pieces))})

    def adapted_words(self, adaptation: Adaptation) -> Words:
        if adaptation not in self._second_words:
            self._run(adaptation, PassCollector(), decode=True)
        return self._second_words[adaptation]

    def merged_words(self, adaptation: Adaptation) -> Words:
        if adaptation not in self._merged_words:
            pieces = {i: self.merge(i, one) for one in self.transforms(adaptation) for i in one.group.decoded}
            self._merged_words[adaptation] = self.by_utterance(pieces)
        return self._merged_words[adaptation]

    def by_utterance(self, pieces: Mapping[int, Iterable[TimedWord]]) -> Words:
        """Each utterance's words, from those of its pieces by index."""
        words: Words = {}
        for index in sorted(pieces):
            words.setdefault(self.pieces[index].utterance, []).extend(self.pieces[index].in_utterance(pieces[index]))
        return words

    def transforms(self, adaptation: Adaptation) -> Iterator[Transform]:
        """The speaker's transforms, one at a time, since each may hold a whole model."""
        if adaptation not in self._transforms:
            groups, usable = self.groups(adaptation), adaptation.usable_seconds(self.pieces)
            transforms = (self.estimate(adaptation, group, usable) for group in groups)
            if len(groups) > KEPT_TRANSFORMS:
                return transforms
            self._transforms[adaptation] = list(transforms)
        return iter(self._transforms[adaptation])

    def transform(self, adaptation: Adaptation, group: Group) -> Transform:
        """A transform from the whole of some pieces."""
        return self.estimate(adaptation, group, np.full(len(self.pieces), np.inf))

    def collect(self, adaptation: Adaptation, stage: str) -> Collector:
        collector = self.collector(adaptation)
        if stage == "after" or self.recognizer.adapts_before_deciding:
            self._run(adaptation, collector, decode=stage == "after")
        return collector

    def _run(self, adaptation: Adaptation, collector: PassCollector, *, decode: bool) -> None:
        words, notes = {}, set()
        if decode:  # the transforms of settings that have had their second pass are done with
            self._transforms = {
                k: v for k, v in self._transforms.items() if k not in self._second_words.keys() - {adaptation}
            }
        for transform in self.transforms(adaptation):
            notes.add(transform.note)
            collector.add_transform(transform)
            for index in transform.group.decoded:
                if decode:
                    words[index] = self.second_pass(index, transform)
                collector.add_piece(index, transform, decoded=decode)
        collector.note = "; ".join(sorted(notes - {""}))
        if decode:
            self._second_words[adaptation] = self.by_utterance(words)
        if collector.merged:
            self._merged_words[adaptation] = self.by_utterance(collector.merged)
