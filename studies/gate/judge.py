"""Train a built-in word scorer on the words where the study's passes differ.

    python -m studies.gate.judge SCORER CORPORA WORK

The passes stay in the cache, where measure.py finds them. Each shard's words are kept in WORK, so the same command
goes on after a stop.
"""

import warnings
from collections import defaultdict
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from sheepgoat.features.word_scorer import BUILT_IN, WordScorer
from sheepgoat.scoring.align import align
from sheepgoat.scoring.normalize import normalize
from sheepgoat.storage.atomic import replacing
from studies.gate.shards import SETUPS, each_speaker, parse_arguments, shards

SCORERS = {"sphinx": ("sphinx",), "ctc": ("wav2vec2", "wav2vec2-lm")}
"""The gates whose speech each scorer learns from."""
PENALTIES = {"sphinx": 0.1, "ctc": 5.0}
"""On the weights. A CTC model's passes differ in far fewer words."""
FOLDS = 5
NETWORKS = 4
SETTINGS = {"hidden_layer_sizes": (32,), "batch_size": 512, "learning_rate_init": 0.005, "max_iter": 20}


def labelled(reference, sides):
    """The inputs and the true scores of the differing words, for one pass's sides of an utterance's pieces."""
    words = [" ".join(normalize(word)) for side in sides for word in side.words]
    pairs = align(normalize(reference), words).pairs
    scores = np.array([(true == word) - (true is None) for true, word in pairs if word is not None], np.float32)
    return np.vstack([side.inputs for side in sides]), scores[np.concatenate([side.differing for side in sides])]


def examples(passes, adaptations):
    """A speaker's differing words, `(words, inputs + 1)` with the true score last, by method and seconds adapted on."""
    found = {}
    for adaptation in adaptations:
        (transform,), sides = passes.transforms(adaptation), defaultdict(list)
        kinds = ("rescore", "full") if "probe" in passes.recognizer.families else ("full",)
        for (index, piece), kind in product(enumerate(passes.pieces), kinds):
            for number, side in enumerate(passes.differing_words(index, transform, kind)):
                sides[piece.utterance, kind, number].append(side)
        rows = [np.column_stack(labelled(passes.references[key[0]], own)) for key, own in sides.items()]
        found[f"{adaptation.method} {adaptation.adapt_seconds or 0}"] = np.vstack(rows)
    return found


def stored_examples(work, gate):
    """(shard, speaker, method, seconds adapted on or 0, `examples`) for all that `main` kept of a gate's speech."""
    for path in sorted((work / "words" / gate).glob("*.npz")):
        with np.load(path) as shard:
            yield from ((path.stem, *name.split(), shard[name]) for name in shard)


def by_speaker(work, scorer):
    rows = defaultdict(list)
    for gate in SCORERS[scorer]:
        for _, speaker, _, _, words in stored_examples(work, gate):
            rows[speaker].append(words)
    return {speaker: np.vstack(rows[speaker]) for speaker in sorted(rows)}


def fit(inputs, scores, penalty=0.1):
    """The mean of a few networks, on unscaled inputs."""
    centre, spread, scorers = inputs.mean(axis=0), inputs.std(axis=0), []
    spread[spread == 0] = 1
    for seed in range(NETWORKS):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the intent
            network = MLPRegressor(alpha=penalty, random_state=seed, **SETTINGS).fit((inputs - centre) / spread, scores)
        (hidden, output), (biases, bias) = network.coefs_, network.intercepts_
        hidden = hidden / spread[:, None]
        scorers.append(WordScorer(np.vstack([hidden, biases - centre @ hidden]), np.append(output, bias)))
    return WordScorer.mean_of(scorers)


def folds_of(speakers):
    return np.random.default_rng(0).permutation(len(speakers)) % FOLDS


def fit_without(rows, left_out, scorer):
    """A scorer from `by_speaker`'s rows, without the speakers of some folds."""
    others = np.vstack([own for own, fold in zip(rows.values(), folds_of(rows), strict=True) if fold not in left_out])
    return fit(others[:, :-1], others[:, -1], PENALTIES[scorer])


def main():
    arguments = parse_arguments(__doc__, SCORERS)
    for gate in SCORERS[arguments.gate]:
        (folder := arguments.work / "words" / gate).mkdir(parents=True, exist_ok=True)
        for shard in shards(arguments.corpora, SETUPS[gate]):
            if not (path := folder / f"{shard.name}.npz").exists():
                found = each_speaker(examples, shard, arguments)
                with replacing(path) as stream:
                    np.savez(stream, **{f"{who} {how}": rows for who in found for how, rows in found[who].items()})
    rows = by_speaker(arguments.work, arguments.gate)
    scorers = [fit_without(rows, [fold], arguments.gate) for fold in range(FOLDS)]
    weights = {name: np.array([getattr(one, name) for one in scorers], np.float32) for name in ("hidden", "output")}
    np.savez_compressed(BUILT_IN / f"{arguments.gate}.npz", speakers=list(rows), folds=folds_of(rows), **weights)


if __name__ == "__main__":
    main()
