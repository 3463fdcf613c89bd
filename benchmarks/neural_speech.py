"""The speech of the neural benchmark: four cells, written as audio files with their conditions applied.

The held-out and development sets share no speaker and no room. Constants were chosen on the development set only.
"""

from itertools import islice

import numpy as np
import pandas as pd
import soundfile

from sheepgoat.corpus.audio.conditions import Condition, through_response
from sheepgoat.corpus.audio.reading import audio_seconds, read_audio
from sheepgoat.corpus.files import audio_files
from sheepgoat.corpus.layouts import read_corpus
from sheepgoat.storage.tables import write_table

SETS = ("held-out", "development", "published")
RATE = 16_000
SPEAKERS_PER_CELL = 5
SPEAKER_SECONDS = (45, 52)
SNR_DB = (0, 5)
GAUSSIAN_AMPLITUDE = 0.01
PUBLISHED_SECONDS = (6, 10)


def shuffled(things):
    return [things[index] for index in np.random.default_rng(0).permutation(len(things))]


def speakers(path, seconds=SPEAKER_SECONDS):
    """Speakers in a fixed shuffle, each as the first utterances that together fall within `seconds`."""
    for speaker in shuffled(read_corpus(path).speakers):
        chosen, total = [], 0
        for utterance in speaker.utterances:
            if total + (length := audio_seconds(utterance)) <= seconds[1]:
                chosen.append(utterance)
                total += length
            if total >= seconds[0]:
                yield chosen
                break


def utterances(corpora, name):
    """Each utterance of one of `SETS`, as its cell, its record and its samples."""
    if name == "published":
        random = np.random.default_rng(0)
        for speaker in speakers(corpora / "librispeech" / "dev-other", PUBLISHED_SECONDS):
            for one in speaker:
                samples = read_audio(one, RATE)
                yield "gaussian", one, samples + GAUSSIAN_AMPLITUDE * random.standard_normal(len(samples))
        return
    turn, count = SETS.index(name), SPEAKERS_PER_CELL
    readers = corpora / "librispeech" / ("test-clean", "dev-clean")[turn]
    cells = {
        "accented": islice(speakers(corpora / "speechocean762" / ("test", "train")[turn]), count),
        "common-voice": islice(speakers(corpora / "common-voice"), turn, 2 * count, 2),
        "noise": islice(speakers(readers), count),
        "rooms": islice(speakers(readers), count, 2 * count),
    }
    noise = Condition("noise", noise=tuple(audio_files(corpora / "noise")), snr_db=SNR_DB)
    rooms = shuffled(sorted(audio_files(corpora / "rooms")))[turn::2]
    for cell, members in cells.items():
        for number, speaker in enumerate(members):
            for one in speaker:
                samples = read_audio(one, RATE)
                if cell == "noise":
                    samples = noise.apply(samples, RATE, speaker=one.speaker, utterance=one.id)
                yield cell, one, through_response(samples, rooms[number], RATE) if cell == "rooms" else samples


def write_manifest(corpora, name, folder):
    """Write one of `SETS` under `folder`, unless it is there. A speaker's id is `cell.id`. Gives the manifest."""
    manifest = folder / name / "manifest.csv"
    if not manifest.exists():
        manifest.parent.mkdir(parents=True, exist_ok=True)
        rows = []
        for cell, one, samples in utterances(corpora, name):
            audio = f"{len(rows):04}.flac"
            soundfile.write(manifest.parent / audio, np.clip(samples, -1, 1), RATE, "PCM_24")
            rows.append({"audio": audio, "speaker": f"{cell}.{one.speaker[:12]}", "text": one.text})
        write_table(pd.DataFrame(rows), manifest)
    return manifest
