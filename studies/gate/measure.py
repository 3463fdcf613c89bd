"""Measure the speakers that the built-in gate learns from. Stop it at any time; the same command goes on.

    python -m studies.gate.measure CORPORA WORK

CORPORA holds librispeech, speechocean762, an4 and noise. Each finished shard leaves its tables, without any
transcript, in tables/. Shards are ordered so that any first few are a balanced study.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from sheepgoat.corpus.audio import read_audio
from sheepgoat.corpus.layouts import read_corpus
from sheepgoat.corpus.tables import write_table
from sheepgoat.predictor.measure import measure

CONDITIONS = ("clean", "telephone", "noise")
GROUPS = 6
SECONDS = {"librispeech": 150, "speechocean762": 45}
SHORT_SECONDS = {"clean": (5, 10), "noise": (5, None)}
"""What alternate groups are also adapted on."""


def groups(corpus, count):
    order = np.random.default_rng(0).permutation(len(corpus.speakers))
    return [replace(corpus, speakers=tuple(corpus.speakers[i] for i in sorted(order[n::count]))) for n in range(count)]


def shards(corpora):
    """Each shard's name, speakers, condition and short adaptation."""
    read = groups(read_corpus(corpora / "librispeech"), GROUPS)
    accented = groups(read_corpus(corpora / "speechocean762"), 4)

    def rotation(turn):
        for number, group in enumerate(read):
            condition = CONDITIONS[(number + turn) % 3]
            yield number, group, condition, SHORT_SECONDS.get(condition, (None, None))[number // 3]

    plan = [*rotation(0), *((number, group, "clean", None) for number, group in enumerate(accented))]
    plan += [(0, read[0], "reverb", None), (1, read[1], "babble", None), *rotation(1), *rotation(2)]
    return [
        (f"{group.name}-{condition}-{number + 1}", group, condition, short) for number, group, condition, short in plan
    ]


def recordings(corpora, work, condition):
    """The folder of what a condition adds, if any. Babble comes from AN4's speakers, who are in no row of the study."""
    if condition != "babble":
        return corpora / "noise" if condition == "noise" else None
    (folder := work / "talkers").mkdir(parents=True, exist_ok=True)
    for speaker in read_corpus(corpora / "an4").speakers[:24]:
        samples = np.concatenate([read_audio(utterance, 16000) for utterance in speaker.utterances])
        soundfile.write(folder / f"{speaker.id}.flac", samples, 16000)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tables", type=Path, default=Path(__file__).parent / "tables")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for name, speakers, condition, short in shards(arguments.corpora):
        tables = arguments.tables / name
        if (tables / "speakers.csv").exists():
            continue
        run = measure(
            speakers,
            arguments.work / name,
            conditions=condition,
            adapt_seconds=[None, short],
            noise=recordings(arguments.corpora, arguments.work, condition),
            max_seconds=SECONDS[speakers.name],
            jobs=arguments.jobs,
            progress=True,
        )
        if run.speakers["speaker"].nunique() < len(speakers.speakers):
            raise SystemExit(f"{name}: some speakers were not measured; see its skipped.csv")
        tables.mkdir(parents=True, exist_ok=True)
        write_table(run.utterances.drop(columns=["reference", "before", "after"]).round(4), tables / "utterances.csv")
        write_table(run.speakers.round(6), tables / "speakers.csv")
        print(name, len(run.speakers), "rows", flush=True)


if __name__ == "__main__":
    main()
