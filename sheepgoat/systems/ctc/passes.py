"""A CTC model's two passes over one speaker, and the gradient steps between them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from sheepgoat.adaptation.neural import METHODS, adapt
from sheepgoat.adaptation.neural.parameters import Adapted, applied, second_pass
from sheepgoat.adaptation.neural.perturbation import perturbed_scores
from sheepgoat.adaptation.neural.settings import settings_for
from sheepgoat.adaptation.neural.speech import Speech
from sheepgoat.adaptation.neural.teacher import shared_search, teacher
from sheepgoat.corpus.records import TimedWord
from sheepgoat.features.ctc.disagreements import BestPath, disagreements
from sheepgoat.features.scored_hypotheses import Side
from sheepgoat.recognition.ctc.beam import BeamSearch
from sheepgoat.recognition.ctc.decoding import path_words, word_spans
from sheepgoat.recognition.ctc.model import CtcModel
from sheepgoat.recognition.ctc.ngram import shared_language_model
from sheepgoat.recognition.ctc.piece import ScoredPiece
from sheepgoat.recognition.sphinx.native import BUNDLED_LM
from sheepgoat.storage.atomic import replacing
from sheepgoat.storage.cache import Arrays, Cache, KeyPart
from sheepgoat.systems.ctc.collector import CtcCollector, pass_statistics
from sheepgoat.systems.ctc.recognizer import EXPORTED
from sheepgoat.systems.setting import Adaptation, Group
from sheepgoat.systems.two_passes import Exported, Transform, TwoPasses

REVISION = "1"
"""Raise this with any change to a pass's scores or to what a method learns: it is part of their cache keys."""
SECONDS_IN_MEMORY = 600.0
"""Of more speech, only pieces at even intervals are kept and learned from. The others' scores wait in a cache."""
LEAST_SECONDS = 1.0


@dataclass(eq=False, kw_only=True)
class CtcPasses(TwoPasses):
    """The `model` is shared among speakers, and never changed: parameters are put in place only while they are used."""

    model: CtcModel
    lm: Path | None = None
    first_statistics: dict[int, dict[str, dict[str, float]]] = field(default_factory=dict, init=False)
    perturbed: dict[str, float] | None = field(default=None, init=False)
    _start: dict[str, torch.Tensor] = field(default_factory=dict, init=False)
    _kept: dict[int, ScoredPiece] = field(default_factory=dict, init=False)
    _first_paths: dict[int, np.ndarray] = field(default_factory=dict, init=False)
    _latest_path: dict[tuple[int, Transform], np.ndarray] = field(default_factory=dict, init=False)
    _passing: dict[int, ScoredPiece] = field(default_factory=dict, init=False)
    _second: dict[tuple[int, Transform], np.ndarray] = field(default_factory=dict, init=False)

    def first_pass(self, index: int) -> list[TimedWord]:
        scores = self.first(index).scores
        if index not in self.in_memory and {"frames", "spelling"}.intersection(self.families):
            self.first_statistics[index] = pass_statistics(self, scores)  # while the scores are at hand
        self._first_paths[index] = self._path(scores)
        return path_words(self._first_paths[index], scores, self.model.vocabulary, self.pieces[index].seconds)

    def second_pass(self, index: int, transform: Transform) -> list[TimedWord]:
        path = self._second_path(index, transform)
        return path_words(path, self.second(index, transform), self.model.vocabulary, self.pieces[index].seconds)

    def differing_words(self, index: int, transform: Transform, kind: str | None = None) -> tuple[Side, Side]:
        models = self.model.vocabulary, shared_language_model(self.lm or BUNDLED_LM)
        path = self._second_path(index, transform)
        old = BestPath(self.first(index).scores, self._first_paths[index], *models)
        return disagreements(old, BestPath(self.second(index, transform), path, *models), searched=bool(self.lm))

    def groups(self, adaptation: Adaptation) -> list[Group]:
        scope = "utterance" if METHODS[adaptation.method].per_utterance else adaptation.scope
        return super().groups(replace(adaptation, scope=scope))

    def estimate(self, adaptation: Adaptation, group: Group, usable: np.ndarray) -> Transform:
        sources = group.sources
        if adaptation.supervised:
            missing = [self.pieces[index].utterance for index in sources if self.true_words[index] is None]
            self.unused |= dict.fromkeys(missing, "is not learned from: it has no transcript")
            sources = [index for index in sources if self.true_words[index] is not None]
        sources = self._sampled(sources)
        parts = [self._part(index, usable[index], adaptation.supervised) for index in sources]
        parts = parts if sum(piece.seconds for piece, _ in parts) >= LEAST_SECONDS else []
        references = [words for _, words in parts] if adaptation.supervised else None
        adapted = self._adapt(adaptation, [piece for piece, _ in parts], references)
        note = "" if adapted.parameters else "too little speech: the model was not changed"
        return Transform(adaptation, Group(sources, group.decoded), adapted, note)

    def export(self, transform: Transform, folder: Path) -> Exported:
        metadata = {"adapted_by": "sheepgoat", "adapted_from": self.recognizer.name, "format": "pt"}
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / EXPORTED) as stream:
            stream.write(safetensors.torch.save(self._start | transform.parameters.parameters, metadata))
        return Exported(folder / EXPORTED)

    def learn(self, state: Arrays, pieces: Sequence[int], transform: Transform | None) -> Arrays | None:
        """The tuned parameters, which went on from the state's. Only a second pass has any."""
        if (
            transform is None
            or not transform.parameters.parameters
            or METHODS[transform.adaptation.method].per_utterance
        ):
            return None
        return {name: values.numpy() for name, values in (self._start | transform.parameters.parameters).items()}

    def start_from(self, state: Arrays) -> None:
        self._start = {name: torch.from_numpy(values) for name, values in state.items()}

    def collector(self, adaptation: Adaptation) -> CtcCollector:
        return CtcCollector(self)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Use the speaker's starting parameters, on a fixed number of threads so that sums are always the same."""
        threads = torch.get_num_threads()
        torch.set_num_threads(self.recognizer.threads)
        try:
            with applied(self.model, self._start):
                yield
        finally:
            torch.set_num_threads(threads)

    def first(self, index: int) -> ScoredPiece:
        """A piece after the first pass. On a GPU, its neighbours are scored with it."""
        if index not in self._kept and index not in self._passing:
            size = self.model.batch_pieces
            batch = range(index - index % size, min(index - index % size + size, len(self.pieces)))
            self._passing = dict(zip(batch, self._score(batch), strict=True))
            self._kept |= {number: piece for number, piece in self._passing.items() if number in self.in_memory}
        return self._kept.get(index) or self._passing[index]

    def second(self, index: int, transform: Transform) -> np.ndarray:
        """A piece's log probabilities `(frames, tokens)` under the adapted model."""
        if (index, transform) not in self._second:
            decoded = transform.group.decoded
            batch = decoded[decoded.index(index) :][: self.model.batch_pieces] if index in decoded else [index]
            pieces, tuned = list(map(self.first, batch)), transform.parameters.parameters
            key = ["second", *(values.numpy() for values in tuned.values()), *(piece.samples for piece in pieces)]
            scores = self._cached(
                self._cache_of(transform.adaptation), key, lambda: second_pass(self.model, pieces, tuned)
            )
            self._second = {(number, transform): own for number, own in zip(batch, scores, strict=True)}
        return self._second[index, transform]

    def perturbed_pairs(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For a sample of the speech, the first pass's log probabilities and those under masking."""
        pieces = list(map(self.first, sorted(self.in_memory)))
        key: list[KeyPart] = ["perturbed", *(piece.samples for piece in pieces)]
        return [
            (one, other)
            for one, other in self._cached(
                self.cache, key, lambda: list(map(np.stack, perturbed_scores(self.model, pieces)))
            )
        ]

    @cached_property
    def in_memory(self) -> set[int]:
        """The pieces whose first pass is kept."""
        return set(self._sampled(range(len(self.pieces))))

    def _path(self, scores: np.ndarray) -> np.ndarray:
        """Decode log probabilities `(frames, tokens)` to a token for each frame, in the same way for both passes."""
        return self._search.path(scores) if self._search else scores.argmax(axis=1)

    def _second_path(self, index: int, transform: Transform) -> np.ndarray:
        if (index, transform) not in self._latest_path:
            self.first_words(index)
            self._latest_path = {(index, transform): self._path(self.second(index, transform))}
        return self._latest_path[index, transform]

    def _sampled(self, indices: Sequence[int]) -> list[int]:
        return list(indices[:: math.ceil(sum(self.pieces[i].seconds for i in indices) / SECONDS_IN_MEMORY) or 1])

    def _score(self, batch: Sequence[int]) -> list[ScoredPiece]:
        audio = [self.pieces[index].samples() for index in batch]
        kept = self.cache if self.cache.folder or self.in_memory.issuperset(batch) else self.scratch
        features = [cache(partial(self.model.features, samples)) for samples in audio]
        scores = self._cached(kept, ["first", *audio], lambda: self.model.scores([own() for own in features]))
        return list(map(ScoredPiece, audio, features, scores))

    def _adapt(self, adaptation: Adaptation, pieces: list[ScoredPiece], references: list[list[str]] | None) -> Adapted:
        """Greedy and beam decoding share a cache entry wherever the method learns the same from both."""
        method = adaptation.method
        search = None if references else teacher(method, self.model.vocabulary, pieces, self._search)
        constants = [settings_for(self.model, words=words) for words in (False, True)]
        about = repr([method, constants, references, search and search.language_model.digest])
        with self.running():
            arrays = self._cache_of(adaptation).fetch(
                self._key(["adapted", about, *(piece.samples for piece in pieces)]),
                lambda: adapt(method, self.model, pieces, references=references, search=search).arrays(),
            )
        return Adapted.from_arrays(arrays)

    def _cache_of(self, adaptation: Adaptation) -> Cache:
        """Parameters for each utterance would soon fill a cache."""
        whole = adaptation.scope == "speaker" and not METHODS[adaptation.method].per_utterance
        return self.cache if whole else Cache(None)

    def _cached(self, kept: Cache, key: Sequence[KeyPart], compute: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
        with self.running():
            arrays = kept.fetch(self._key(key), lambda: {str(n): own for n, own in enumerate(compute())})
        return [arrays[str(n)] for n in range(len(arrays))]

    def _key(self, parts: Sequence[KeyPart]) -> list[KeyPart]:
        start = [values.numpy() for values in self._start.values()]
        return ["ctc", REVISION, self.recognizer.name, self.model.device.type, torch.__version__, *start, *parts]

    def _part(self, index: int, seconds: float, supervised: bool) -> tuple[ScoredPiece, list[str]]:
        """The first `seconds` of a piece and, if it is `supervised`, the true words that end within them."""
        piece, words = self.first(index), (self.true_words[index] or []) if supervised else []
        if seconds >= piece.seconds - 1e-3:
            return piece, words
        frames = round(len(piece.scores) * seconds / piece.seconds)
        if supervised:
            (path,) = Speech([piece], [words]).paths(self.model.vocabulary)
            spans = [span for span in word_spans(path, self.model.vocabulary) if span[2] <= frames]
            words, frames = [span[0] for span in spans], min(spans[-1][2] + 2 if spans else 0, frames)
        with self.running():
            return piece.until(max(frames, 1)), words

    @cached_property
    def _search(self) -> BeamSearch | None:
        return shared_search(self.model.vocabulary, shared_language_model(self.lm)) if self.lm else None
