"""Build the built-in bank of reference speakers, sheepgoat/data/bank.npz.

    python scripts/make_bank.py CORPORA    # CORPORA holds librispeech and speechocean762

It has every LibriSpeech reader there and one speechocean762 speaker in five, which is what fits in 5 MB. One speaker
in four is heard through a simulated telephone line.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import soundfile

from sheepgoat.adaptation.gmm.bank import BUILT_IN
from sheepgoat.corpus.audio.conditions import Condition
from sheepgoat.corpus.audio.reading import read_audio
from sheepgoat.corpus.layouts import read_corpus
from sheepgoat.corpus.records import Utterance
from sheepgoat.predictor.bank import build_bank

SECONDS = 100
RATE = 16_000


def by_telephone(speaker, folder):
    utterances = []
    for one in speaker.utterances:
        samples = Condition("telephone").apply(read_audio(one, RATE), RATE, speaker=speaker.id, utterance=one.id)
        soundfile.write(path := folder / f"{one.id}.wav", samples, RATE)
        utterances.append(Utterance(one.id, one.speaker, path, text=one.text))
    return replace(speaker, utterances=tuple(utterances))


def main():
    readers, learners = (read_corpus(Path(sys.argv[1]) / name) for name in ("librispeech", "speechocean762"))
    with tempfile.TemporaryDirectory() as folder:
        chosen = enumerate((*readers.speakers, *learners.speakers[::5]))
        heard = tuple(one if number % 4 else by_telephone(one, Path(folder)) for number, one in chosen)
        speakers = build_bank(replace(readers, speakers=heard), BUILT_IN, max_seconds=SECONDS, jobs=1, progress=True)
    print(f"{speakers['in_bank'].sum()} speakers, {BUILT_IN.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
