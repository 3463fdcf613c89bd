"""The CPU time of `transcribe` under each policy, side by side in one process, into docs/results.md.

    python -m studies.gate.pays CORPORA    # CORPORA holds speechocean762 and common-voice

The gates have seen these speakers, so their errors are not reported here.
"""

import sys
from dataclasses import replace
from pathlib import Path

from scripts.pages import markdown, publish
from sheepgoat import Pipeline, Policy, read_corpus, transcribe
from sheepgoat.predictor.runs.selection import select_speech
from studies.gate.predictions import TITLES
from studies.gate.shards import SETUPS
from studies.speech import timed

SPEAKERS = 4
"""Of each corpus."""
SECONDS = {"sphinx": 40, "wav2vec2": 20}
POLICIES = {
    "`--adapt never`": {"adapt": "never"},
    "Nothing set": {},
    "`--budget 0.5`": {"policy": Policy(budget=0.5)},
}


def times(corpora, gate):
    read = [read_corpus(corpora / name) for name in ("speechocean762", "common-voice")]
    chosen, _ = select_speech([replace(one, speakers=one.speakers[::16][:SPEAKERS]) for one in read], SECONDS[gate])
    corpus = replace(read[0], speakers=tuple(one.speaker for one in chosen))
    pipelines = {name: Pipeline(system=SETUPS[gate].system, **own) for name, own in POLICIES.items()}
    transcribe(replace(corpus, speakers=corpus.speakers[:1]), pipelines["Nothing set"], jobs=1)  # loads the models

    def cpu_seconds(pipeline):
        return timed(lambda: transcribe(corpus, pipeline, jobs=1))[1]

    methods = {name: one.for_words.adaptations[0].method for name, one in pipelines.items()}
    always = {
        one: cpu_seconds(Pipeline(system=SETUPS[gate].system, method=one, adapt="always"))
        for one in set(methods.values())
    }
    shares = {name: f"{cpu_seconds(one) / always[methods[name]]:.2f}" for name, one in pipelines.items()}
    rate = always["best"] / sum(one.seconds for one in chosen)
    return {"Recogniser": TITLES[gate], "Always `best`, × real time": f"{rate:.3f}"} | shares


def main():
    publish("results.md", "pays", markdown(times(Path(sys.argv[1]), gate) for gate in SECONDS))


if __name__ == "__main__":
    main()
