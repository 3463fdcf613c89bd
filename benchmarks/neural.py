"""The neural methods against SUTA, and the first pass against Transformers' pipeline, on the same speech.

    python -m benchmarks.suta suta CORPORA --work DIR && python -m benchmarks.suta table CORPORA --work DIR
    python -m benchmarks.neural CORPORA --work DIR [--only entropy best parakeet first-pass]
    python -m benchmarks.neural                     only summarise benchmarks/tables, into docs/neural.md

The same command goes on after a stop. Set OMP_NUM_THREADS=1 for the CPU times.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

from benchmarks.neural_speech import RATE, write_manifest
from scripts.pages import markdown, publish, shown
from sheepgoat import Pipeline, System, read_corpus
from sheepgoat.corpus.audio.reading import read_audio
from sheepgoat.models.bootstrap import Bootstrap, interval, ratio
from sheepgoat.scoring.align import score_text
from sheepgoat.systems.choice import recognizer_of
from sheepgoat.systems.setting import Adaptation
from studies.speech import store_rows, stored_rows, timed

TABLES = Path(__file__).parent / "tables"
WAV2VEC2, PARAKEET = "facebook/wav2vec2-base-960h", "nvidia/parakeet-ctc-0.6b"
RUNS = {"entropy": (WAV2VEC2, "entropy"), "best": (WAV2VEC2, "best"), "parakeet": (PARAKEET, "entropy")}
TEXT = ["cell", "speaker"]
DECODERS = {"greedy": "Greedy", "lm": "Language model"}


def label(recognizer, method, speaker):
    """What `measure` does for a speaker, timed. The same frame scores are then decoded under the language model too."""
    start, scores = time.process_time(), {}
    passes = recognizer.passes(families=recognizer.families)
    second = passes.second
    passes.second = lambda index, transform: scores.setdefault(index, second(index, transform))
    passes.read(speaker.utterances)
    heard = passes.evidence(Adaptation(method), "after").heard
    row = {"cell": speaker.id.partition(".")[0], "speaker": speaker.id, "seconds": sum(one.seconds for one in heard)}
    row["cpu_seconds"] = time.process_time() - start
    search = recognizer_of(System(recognizer=recognizer.checkpoint.name, lm="en-us")).passes()
    stages = {"before": {index: passes.first(index).scores for index in scores}, "after": scores}
    for name, decoder in (("greedy", passes), ("lm", search)):
        for stage, own in stages.items():
            words = passes.by_utterance({i: decoder.words_of(one, passes.pieces[i].seconds) for i, one in own.items()})
            scored = [score_text(speaker.references[key], [w.word for w in found]) for key, found in words.items()]
            row |= {"words": sum(one.words for one in scored), f"{name}_errors_{stage}": sum(s.errors for s in scored)}
    return row


def measure(name, speakers):
    path, (model, method) = TABLES / f"{name}.csv", RUNS[name]
    rows, recognizer = stored_rows(path, TEXT), recognizer_of(System(recognizer=model, device="cpu"))
    warm = recognizer.passes(families=recognizer.families)
    warm.read(speakers[0].utterances[:1])
    warm.evidence(Adaptation(method), "after")  # loading and compiling are not counted, for the peer either
    for speaker in speakers:
        if all(row["speaker"] != speaker.id for row in rows):
            rows.append(label(recognizer, method, speaker))
            store_rows(path, rows)


def first_pass(speakers):
    """Each utterance in turn by both, so that a change in the machine's load falls on them alike."""
    import transformers

    ours = Pipeline(system=System(recognizer=WAV2VEC2, device="cpu"), adapt="never")
    theirs = transformers.pipeline("automatic-speech-recognition", WAV2VEC2, device="cpu")
    rows = []
    for samples in (read_audio(one, RATE) for speaker in speakers[::5] for one in speaker.utterances):
        (own, cpu), (peer, peer_cpu) = timed(ours.transcribe, samples, RATE), timed(theirs, samples)
        same = own.text.split() == peer["text"].split()
        rows.append({"seconds": len(samples) / RATE, "cpu_seconds": cpu, "peer_cpu_seconds": peer_cpu, "same": same})
    store_rows(TABLES / "first-pass.csv", rows[1:])


def table(name):
    return pd.DataFrame(stored_rows(TABLES / f"{name}.csv", TEXT)).sort_values("speaker", ignore_index=True)


def gain(rows, decoder):
    boot, before, after = (
        Bootstrap(rows["speaker"].to_numpy(str)),
        *(rows[f"{decoder}_errors_{s}"] for s in ("before", "after")),
    )
    return 100 * ratio(boot.total(before - after), boot.total(before))


def figures(rows, decoder):
    before, after = (rows[f"{decoder}_errors_{stage}"] for stage in ("before", "after"))
    return {
        "WER before": f"{100 * before.sum() / rows['words'].sum():.1f}",
        "Gain, %": shown(*interval(gain(rows, decoder))),
        "Goats": int((after > before).sum()),
    }


def against_suta():
    peer = table("suta-held-out")
    methods = {"suta": peer, "entropy": table("entropy"), "best": table("best")}
    for decoder, title in DECODERS.items():
        for name, rows in methods.items():
            rows = rows[rows["speaker"].isin(peer["speaker"])].reset_index(drop=True)
            apart = "" if name == "suta" else shown(*interval(gain(rows, decoder) - gain(peer, decoder)))
            cost = {"× real time": f"{rows['cpu_seconds'].sum() / rows['seconds'].sum():.2f}"}
            cost["Share of SUTA's CPU"] = f"{rows['cpu_seconds'].sum() / peer['cpu_seconds'].sum():.3f}"
            named = {"Decoding": title, "Method": f"`{name}`"} | figures(rows, decoder) | {"Less SUTA's gain": apart}
            yield named | (cost if decoder == "greedy" else {})


def by_cell():
    methods = {"`entropy`": table("entropy"), "`best`": table("best")}
    for cell in [*methods["`best`"]["cell"].unique(), "all"]:
        for decoder, title in DECODERS.items():
            row = {"Speech": cell, "Decoding": title}
            for name, rows in methods.items():
                found = figures(rows if cell == "all" else rows[rows["cell"] == cell], decoder)
                row |= {"WER before": found["WER before"], name: found["Gain, %"], f"{name}, goats": found["Goats"]}
            yield row


def summarise():
    publish(
        "neural.md", "against-suta", f"On {len(table('suta-held-out'))} of the speakers:\n\n{markdown(against_suta())}"
    )
    noisy = table("suta-published")
    found = figures(noisy, "greedy")
    publish(
        "neural.md",
        "published",
        f"On {noisy['words'].sum()} words of {len(noisy)} `dev-other` speakers in the paper's Gaussian noise, our "
        f"`suta` removes {found['Gain, %']}% of the errors from a WER of {found['WER before']}.\n",
    )
    publish("neural.md", "cells", markdown(by_cell()))
    rows, first = table("parakeet"), pd.read_csv(TABLES / "first-pass.csv")
    parakeet = [{"Speech": cell} | figures(own, "greedy") for cell, own in [*rows.groupby("cell"), ("all", rows)]]
    cost = f"{len(rows)} speakers; a label takes {rows['cpu_seconds'].sum() / rows['seconds'].sum():.2f} × real time."
    publish("neural.md", "parakeet", f"{cost}\n\n{markdown(parakeet)}")
    share = first["cpu_seconds"].sum() / first["peer_cpu_seconds"].sum()
    publish(
        "neural.md",
        "first-pass",
        f"The first pass takes {share:.2f} of the CPU time of Transformers' own pipeline, and gives the same words for "
        f"{first['same'].sum()} of {len(first)} utterances.\n",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?")
    parser.add_argument("--work", type=Path, default=Path("bench"))
    parser.add_argument("--only", nargs="+", choices=[*RUNS, "first-pass"])
    given = parser.parse_args()
    if given.corpora:
        speakers = read_corpus(write_manifest(given.corpora, "held-out", given.work)).speakers
        for name in given.only or [*RUNS, "first-pass"]:
            # A speaker of each cell in turn, so that a stopped run is balanced.
            measure(name, [one for n in range(5) for one in speakers[n::5]]) if name in RUNS else first_pass(speakers)
    if not given.only:
        summarise()


if __name__ == "__main__":
    main()
