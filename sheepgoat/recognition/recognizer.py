"""A pass over an utterance: PocketSphinx finds the lattice, which is then rescored exactly."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from sheepgoat.corpus.cache import digest
from sheepgoat.corpus.records import TimedWord
from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.decoding import Decoding
from sheepgoat.recognition.dictionary import Dictionary, spelling
from sheepgoat.recognition.expansion import Expander, WordGraph, parse_word_graph
from sheepgoat.recognition.lattice import Lattice
from sheepgoat.recognition.lookahead import loop_senones, phone_loop, search_costs, search_steps, step_transitions
from sheepgoat.recognition.model import load_model
from sheepgoat.recognition.native import BUNDLED, Search
from sheepgoat.recognition.rescoring import rescore
from sheepgoat.recognition.senones import Scorer

REVISION = "2"
"""Raise this with any change to what a pass gives: it is part of every cache key."""
LATTICE_BEAM = 200.0
ARCS_PER_FRAME = 12
LATTICE_ATTEMPTS = 3


@dataclass(frozen=True)
class SearchSettings:
    """PocketSphinx's own parameters, the look-ahead's allowance in Sphinx's steps, and the search's steps a second."""

    parameters: dict[str, Any]
    allowance: int
    rate: int


SEARCHES = {
    "fast": SearchSettings({"maxhmmpf": 3000, "maxwpf": 15}, 400, 50),
    "wide": SearchSettings({"maxhmmpf": 10000}, 500, 100),
}


class Recognizer:
    """An acoustic model, a dictionary and a language model (default: PocketSphinx's en-us). Not thread-safe."""

    def __init__(
        self, hmm: Path | None = None, lm: Path | None = None, dictionary: Path | None = None, search: str = "fast"
    ) -> None:
        if search not in SEARCHES:
            raise SheepgoatError(f"unknown search {search!r}; choose from {', '.join(SEARCHES)}")
        self.search = search
        self.model = load_model(hmm)
        self.scorer = Scorer(self.model)
        self._stride = max(1, round(self.model.front_end.frate / SEARCHES[search].rate))
        self.dictionary = Dictionary(Path(dictionary or BUNDLED / "cmudict-en-us.dict"), self.model)
        self.lm = Path(lm or BUNDLED / "en-us.lm.bin")
        if not self.lm.is_file():
            raise SheepgoatError(f"{self.lm}: no such language model")

    @cached_property
    def digest(self) -> str:
        """Stands for everything that decides what a pass gives, by content."""
        files = [hashlib.sha256(path.read_bytes()).digest() for path in (self.lm, self.dictionary.path)]
        return digest([REVISION, version("pocketsphinx"), self.model.name, repr(SEARCHES[self.search]), *files])

    def check(self) -> None:
        """Refuse a language model that cannot be loaded, or that shares no words with the dictionary."""
        knows = self._expander.word_id
        if min(knows("<s>"), knows("</s>")) < 0:
            raise SheepgoatError(f"{self.lm}: the language model lacks <s> or </s>")
        words = [word for word in self.dictionary if word not in self.dictionary.fillers and word.isalpha()]
        matches = sum(knows(word) >= 0 for word in words)
        for case, change in (("lower", str.lower), ("upper", str.upper)):
            if matches < sum(knows(change(word)) >= 0 for word in words) / 2:
                raise SheepgoatError(
                    f"the language model {self.lm} is in {case} case and the dictionary {self.dictionary.path} is not"
                )
        if words and not matches:
            raise SheepgoatError(f"the language model {self.lm} has none of the words of {self.dictionary.path}")

    def decode(self, cepstra: np.ndarray, scorer: Scorer | None = None, words: Iterable[str] | None = None) -> Decoding:
        """Recognise an utterance with `scorer`'s model (default: unadapted); with `words`, only those."""
        costs = (scorer or self.scorer)(cepstra)
        detours = phone_loop(self.model, costs)
        search = self._search if words is None else self._limited_to(words)
        graph = self._word_graph(search, costs, detours) if (cepstra[:, 0] >= 0).any() else WordGraph.of_path([])
        lattice = self._expander(graph, len(cepstra)).pruned(LATTICE_BEAM, ARCS_PER_FRAME * len(cepstra))
        return self._decoding(lattice, costs, loop_senones(self.model, detours))

    def redecode(self, cepstra: np.ndarray, scorer: Scorer, first: Decoding) -> Decoding:
        """The best path through an earlier pass's lattice under another model."""
        return self._decoding(first.lattice, scorer(cepstra, first.needed(len(self.model.phones.names))), first.loop)

    def phones(self, cepstra: np.ndarray, scorer: Scorer | None = None) -> list[TimedWord]:
        """Phone recognition, silence and noise included; with the bundled model, under its phone language model."""
        costs = (scorer or self.scorer)(cepstra)
        self._run(self._phone_search, costs, phone_loop(self.model, costs), 2**14, np.arange(len(cepstra) + 1))
        rate = self.model.front_end.frate
        return [
            TimedWord(name, first / rate, (end - first) / rate) for name, first, end in self._phone_search.segments()
        ]

    def _word_graph(self, search: Search, costs: np.ndarray, detours: np.ndarray) -> WordGraph:
        """PocketSphinx builds no lattice if the sentence ends before the last step; the search is then cut there."""
        bounds = search_steps(self.model, detours, self._stride)
        for _ in range(LATTICE_ATTEMPTS):
            self._run(search, costs, detours, SEARCHES[self.search].allowance, bounds)
            if (text := search.lattice()) or not (path := search.segments()):
                break
            bounds = bounds[: min(path[-1][2] + 1, len(bounds) - 1)]
        graph = parse_word_graph(text) if text else WordGraph.of_path(path)
        return replace(graph, firsts=bounds[graph.firsts])

    def _run(self, search: Search, costs: np.ndarray, detours: np.ndarray, allowance: int, bounds: np.ndarray) -> None:
        search.run(len(bounds) - 1, len(costs), partial(search_costs, self.model, costs, detours, allowance, bounds))

    def _decoding(self, lattice: Lattice, costs: np.ndarray, loop: np.ndarray) -> Decoding:
        lattice, paths = rescore(lattice, self.model, self.dictionary, costs)
        senones = paths.senones[paths.rows(lattice.best_tokens())]
        return Decoding(lattice, senones.astype(np.int16), loop.astype(np.int16), paths.phones)

    def _new_search(self, stride: int, entries: Iterable[str] = (), **settings: object) -> Search:
        # With scores from outside, PocketSphinx cannot go back to a frame, as its look-ahead and flat pass would.
        fixed = {"hmm": self.model.folder, "fwdflat": False, "bestpath": False, "pl_window": 0}
        return Search(fixed | settings, step_transitions(self.model, stride), self.dictionary.lines(entries))

    def _word_search(self) -> Search:
        return self._new_search(self._stride, self.dictionary, lm=self.lm, **SEARCHES[self.search].parameters)

    @cached_property
    def _search(self) -> Search:
        return self._word_search()

    @cached_property
    def _limited_search(self) -> Search:
        return self._word_search()

    def _limited_to(self, words: Iterable[str]) -> Search:
        spellings = sorted({spelling(word) for word in words})
        entries = [entry for word in spellings for entry in self.dictionary.pronunciations(word)]
        self._limited_search.use_words(self.dictionary.lines(entries))
        return self._limited_search

    @cached_property
    def _phone_search(self) -> Search:
        search = self._new_search(1, allphone_ci=True, lw=2.0, beam=1e-20, pbeam=1e-10)
        search.use_phone_loop(BUNDLED / "en-us-phone.lm.bin" if self.model.name == "en-us" else None)
        return search

    @cached_property
    def _expander(self) -> Expander:
        return Expander(self._search.language_model, self.dictionary, self.model.phones.silence)


def shared_recognizer(
    hmm: Path | None = None, lm: Path | None = None, dictionary: Path | None = None, search: str = "fast"
) -> Recognizer:
    """This process's recogniser for these files, loaded again if one of them has changed."""
    paths = [Path(path).resolve() if path else None for path in (hmm, lm, dictionary)]
    files = [file for path in paths if path for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    stamps = tuple((file, file.stat().st_size, file.stat().st_ctime_ns) for file in files if file.exists())
    return _shared(*paths, search, stamps)


@lru_cache(maxsize=1)
def _shared(hmm: Path | None, lm: Path | None, dictionary: Path | None, search: str, _stamps: tuple) -> Recognizer:
    recognizer = Recognizer(hmm, lm, dictionary, search)
    if hmm or lm or dictionary:
        recognizer.check()
    return recognizer
