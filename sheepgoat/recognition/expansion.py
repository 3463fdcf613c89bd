"""From PocketSphinx's lattice, whose nodes are words, to one whose states know their trigram and phone context."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numba
import numpy as np

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.dictionary import Dictionary, spelling
from sheepgoat.recognition.lattice import LANGUAGE_WEIGHT, Lattice
from sheepgoat.recognition.native import library

LOG_UNIT = math.log(1.0001)
STATE_BEAM = 80.0
"""A history this many nats behind another at the same word is dropped: two words of context cannot repay it."""


@dataclass(frozen=True, eq=False)
class WordGraph:
    """Nodes in order of time, each a dictionary entry and its first frame, and links `(links, 3)` sorted by source.

    A link is its source node, its target node and the source word's score in Sphinx's log units.
    """

    entries: list[str]
    firsts: np.ndarray
    links: np.ndarray

    @classmethod
    def of_path(cls, segments: Sequence[tuple[str, int, int]]) -> "WordGraph":
        """The graph of one path: entries with their first and end frames. Without any, it is silence."""
        entries, firsts, _ = zip(*segments or [("<s>", 0, 0)], strict=True)
        sources = np.arange(len(entries) - 1)
        return cls(list(entries), np.array(firsts), np.column_stack([sources, sources + 1, 0 * sources]))


def parse_word_graph(text: str) -> WordGraph:
    """Read Sphinx's lattice format. What lies before the initial node or after the final one is left out."""
    try:
        sections = re.search(
            r"^Nodes .*?\n(.*?)#\nInitial (\d+)\nFinal (\d+)\n.*?^Edges .*?\n(.*)^End", text, re.S | re.M
        )
        if sections is None:
            raise ValueError("a section is missing")
        nodes = [line.split() for line in sections[1].splitlines()]
        firsts = np.array([node[2] for node in nodes], np.int64)
        initial, final = int(sections[2]), int(sections[3])
        between = np.flatnonzero((firsts > firsts[initial]) & (firsts < firsts[final]))
        order = [initial, *between[np.argsort(firsts[between], kind="stable")], *{final} - {initial}]
        rank = np.full(len(nodes), -1)
        rank[order] = np.arange(len(order))
        links = np.array(sections[4].split(), np.int64).reshape(-1, 3)
        if (firsts[links[:, 0]] >= firsts[links[:, 1]]).any() or firsts.min() < 0:
            raise ValueError("a link goes back in time")
        links[:, :2] = rank[links[:, :2]]
        links = links[(links[:, :2] >= 0).all(axis=1)]
        return WordGraph([nodes[node][1] for node in order], firsts[order], links[np.lexsort(links.T[::-1])])
    except (ValueError, IndexError, OverflowError) as error:
        raise SheepgoatError(f"damaged lattice: {error}") from error


class Expander:
    """Expands word graphs with one language model, given by its address in the decoder."""

    def __init__(self, language_model: int, dictionary: Dictionary, silence: int) -> None:
        self._model, self._dictionary, self._silence = language_model, dictionary, silence
        self._facts: dict[str, tuple[int, int, int]] = {}

    def word_id(self, word: str) -> int:
        """The language model's id of `word`, or -1."""
        found = library().ngram_wid(self._model, word.encode())
        return -1 if found == library().ngram_wid(self._model, b" ") else found

    def _fact(self, entry: str) -> tuple[int, int, int]:
        """An entry's word id (-1 for a filler), first phone and last phone."""
        if entry not in self._facts:
            if entry in self._dictionary.fillers:
                self._facts[entry] = (-1, self._silence, self._silence)
            else:
                phones = self._dictionary.phone_ids(entry)
                self._facts[entry] = (self.word_id(spelling(entry)), phones[0], phones[-1])
        return self._facts[entry]

    def __call__(self, graph: WordGraph, frames: int) -> Lattice:
        entries, entry = np.unique(graph.entries, return_inverse=True)
        facts = np.array([self._fact(name) for name in entries.tolist()], np.int64)
        words, heads, tails = np.vstack([facts[entry], [self.word_id("</s>"), self._silence, self._silence]]).T.copy()
        # The final node's word still has to be spoken, so one more link leads from it to the sentence's end.
        links = np.vstack([graph.links, [len(entry) - 1, len(entry), 0]])
        scores = links[:, 2] * LOG_UNIT
        rows, language = _expand(
            links, scores, words, tails, self.word_id("<s>"), self._silence, self._model, library().ngram_ng_prob
        )
        pairs, token = np.unique(rows[:, 2] * 256 + rows[:, 3], return_inverse=True)
        link = pairs // 256
        source, target = links[link, 0], links[link, 1]
        firsts = np.append(graph.firsts, frames)
        tokens = np.column_stack([entry[source], firsts[source], firsts[target], pairs % 256, heads[target]])
        arcs = np.column_stack([rows[:, :2], token])
        return Lattice(
            entries, facts[:, 0] >= 0, tokens.astype(np.int32), scores[link], arcs.astype(np.int32), language
        )


@numba.njit(cache=True)
def _expand(
    links: np.ndarray,
    scores: np.ndarray,
    words: np.ndarray,
    tails: np.ndarray,
    sentence_start: int,
    silence: int,
    model: int,
    probability: Callable[[int, int, int, int, int], int],
) -> tuple[np.ndarray, np.ndarray]:
    """Arcs `(arcs, 4)` of source state, target state, link and left phone, and each arc's log probability.

    A state is a node, the last two words (the node's own included) and the phone before the node.
    """
    history, used = np.zeros(2, np.int32), np.zeros(1, np.int32)
    exits = np.searchsorted(links[:, 0], np.arange(len(words) + 1))
    keys, forward, sibling = [(0, sentence_start, -1, silence)], [0.0], [-1]
    index = {keys[0]: 0}
    newest, best = np.full(len(words), -1), np.full(len(words), -np.inf)
    newest[0] = best[0] = 0
    arcs, language, order = [(0, 0, 0, 0)][:0], [0.0][:0], [0][:0]
    for node in range(len(words)):
        state = newest[node]
        while state >= 0:
            if forward[state] >= best[node] - STATE_BEAM:
                order.append(state)
                _, last, earlier, left = keys[state]
                history[0], history[1] = last, earlier
                for link in range(exits[node], exits[node + 1]):
                    target, word, log_probability = links[link, 1], words[links[link, 1]], 0.0
                    key = (target, last, earlier, tails[node])
                    if word >= 0:
                        known = 1 if earlier < 0 else 2
                        log_probability = LOG_UNIT * probability(
                            model, word, history.ctypes.data, known, used.ctypes.data
                        )
                        key = (target, word, last, tails[node]) if target < len(words) - 1 else (target, 0, 0, 0)
                    score = forward[state] + scores[link] + LANGUAGE_WEIGHT * log_probability
                    if score < best[target] - STATE_BEAM:
                        continue
                    if key not in index:
                        index[key] = len(keys)
                        keys.append(key)
                        forward.append(score)
                        sibling.append(newest[target])
                        newest[target] = index[key]
                    reached = index[key]
                    forward[reached], best[target] = max(forward[reached], score), max(best[target], score)
                    arcs.append((state, reached, link, left))
                    language.append(log_probability)
            state = sibling[state]

    rank = np.full(len(keys), -1)
    for position in range(len(order)):
        rank[order[position]] = position
    rows, kept, count = np.empty((len(arcs), 4), np.int64), np.empty(len(arcs), np.float32), 0
    for arc in range(len(arcs)):
        source, target, link, left = arcs[arc]
        if rank[target] >= 0:
            rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = rank[source], rank[target], link, left
            kept[count] = language[arc]
            count += 1
    return rows[:count], kept[:count]
