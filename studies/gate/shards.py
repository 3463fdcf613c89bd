"""The study's plan: which speakers each recogniser hears in which condition. Any first few shards are balanced."""

import argparse
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheepgoat.corpus.audio.conditions import Condition
from sheepgoat.corpus.files import audio_files
from sheepgoat.corpus.layouts import read_corpus
from sheepgoat.corpus.records import Corpus
from sheepgoat.predictor.parallel.speakers import SpeakerJob, for_each_speaker
from sheepgoat.storage.cache import Cache, default_folder
from sheepgoat.systems.choice import System, recognizer_of
from sheepgoat.systems.setting import Adaptation

WAV2VEC2, PARAKEET = "facebook/wav2vec2-base-960h", "nvidia/parakeet-ctc-0.6b"
SHARD_SPEAKERS = 19
RECORDINGS = {"noise": "noise", "reverb": "rooms"}


class Cell(NamedTuple):
    """The speakers `start:stop` of a corpus's fixed shuffle. `short` is what they are also adapted on, in seconds."""

    corpus: str
    condition: str
    start: int
    stop: int
    seconds: float
    short: int | None = None

    @property
    def name(self):
        """Speakers of one or two utterances count as a corpus of their own, and so do the longest."""
        return self.corpus + "-clips" * (self.seconds < 10) + "-long" * (self.seconds >= 100)


class Setup(NamedTuple):
    """What one built-in gate is for. A neural model's `readers` leave out those that it was trained on."""

    system: System
    methods: tuple[str, ...]
    cells: tuple[Cell, ...]
    snr_db: tuple[float, float]
    readers: tuple[str, ...] = ("dev-clean", "dev-other", "test-clean")


_SPHINX = (
    Cell("librispeech", "clean", 0, 19, 90, short=10),
    Cell("librispeech", "clean", 19, 38, 90),
    Cell("librispeech", "telephone", 74, 112, 60),
    Cell("librispeech", "noise", 56, 94, 60),
    Cell("librispeech", "reverb", 28, 66, 60),
    Cell("speechocean762", "clean", 0, 57, 45),
    Cell("common-voice", "clean", 0, 66, 45),
    Cell("librispeech", "clean", 74, 112, 6),
    Cell("librispeech", "telephone", 0, 38, 6),
)
_WAV2VEC2 = (
    Cell("speechocean762", "clean", 0, 114, 28),
    Cell("common-voice", "clean", 0, 66, 28),
    Cell("librispeech", "noise", 0, 19, 30),
    Cell("librispeech", "reverb", 19, 38, 30),
    Cell("librispeech", "telephone", 38, 57, 30),
    Cell("speechocean762", "clean", 114, 133, 5),
    Cell("librispeech", "noise", 57, 67, 100),
    Cell("librispeech", "clean", 67, 79, 30),
)
_PARAKEET = (
    Cell("speechocean762", "clean", 0, 19, 50),
    Cell("common-voice", "clean", 0, 6, 28),
    Cell("librispeech", "noise", 0, 6, 30),
)
SETUPS = {
    "sphinx": Setup(System(), ("mllr", "best"), _SPHINX, (5, 15), (*Setup._field_defaults["readers"], "train-clean-5")),
    "wav2vec2": Setup(System(recognizer=WAV2VEC2), ("entropy", "best"), _WAV2VEC2, (0, 10)),
    "wav2vec2-lm": Setup(System(recognizer=WAV2VEC2, lm="en-us"), ("entropy", "best"), _WAV2VEC2, (0, 10)),
    "parakeet": Setup(System(recognizer=PARAKEET), ("entropy",), _PARAKEET, (0, 10)),
}


class Shard(NamedTuple):
    name: str
    group: Corpus
    cell: Cell
    setup: Setup


def shards(corpora, setup):
    """Each cell in parts, and the cells in turn."""

    def parts(cell):
        corpus = _shuffled(corpora / cell.corpus, setup.readers)
        for start in range(cell.start, cell.stop, SHARD_SPEAKERS):
            speakers = corpus.speakers[start : min(start + SHARD_SPEAKERS, cell.stop)]
            group = replace(corpus, name=cell.name, speakers=tuple(replace(one, corpus=cell.name) for one in speakers))
            yield Shard(f"{cell.name}-{cell.condition}-{start:03}", group, cell, setup)

    return [shard for turn in zip_longest(*map(parts, setup.cells)) for shard in turn if shard]


@cache
def _shuffled(path, readers):
    corpus = read_corpus(path)
    speakers = [s for s in corpus.speakers if path.name != "librispeech" or s.utterances[0].audio.parts[-4] in readers]
    return replace(corpus, speakers=tuple(speakers[i] for i in np.random.default_rng(0).permutation(len(speakers))))


def options(shard, arguments):
    """The shard as arguments of `measure`."""
    cell, setup = shard.cell, shard.setup
    folder = RECORDINGS.get(cell.condition)
    return ({folder: arguments.corpora / folder} if folder else {}) | {
        "methods": setup.methods,
        "conditions": cell.condition,
        "adapt_seconds": [None, cell.short],
        "snr_db": setup.snr_db,
        "max_seconds": cell.seconds,
        "exclude_own": True,
        "system": setup.system,
        "jobs": arguments.jobs,
    }


def each_speaker(task, shard, arguments):
    """`task(passes, adaptations)` by speaker, on the passes that measuring the shard makes."""
    cell, setup = shard.cell, shard.setup
    folder = RECORDINGS.get(cell.condition)
    recordings = tuple(audio_files(arguments.corpora / folder)) if folder else ()
    adaptations = [Adaptation(name, seconds) for name in setup.methods for seconds in dict.fromkeys([None, cell.short])]
    fields = {"families": (), "cache": Cache(default_folder())}
    reading = {"condition": Condition(cell.condition, 0, recordings, setup.snr_db), "max_seconds": cell.seconds}
    run = partial(task, adaptations=adaptations)
    work = (SpeakerJob(one, run, fields | {"excluded": one.id}, reading) for one in shard.group.speakers)
    return for_each_speaker(recognizer_of(setup.system), work, jobs=arguments.jobs, progress=True)


def parse_arguments(description, choices=tuple(SETUPS)):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gate", choices=choices)
    parser.add_argument("corpora", type=Path, help="holds librispeech, speechocean762, common-voice, noise and rooms")
    parser.add_argument("work", type=Path)
    parser.add_argument("--jobs", type=int)
    return parser.parse_args()
