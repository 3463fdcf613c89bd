"""What a profile gains on a speaker's later recordings, and what a change of condition does. It resumes after a stop.

python -m studies.profiles.run CORPORA    # CORPORA holds librispeech
python -m studies.profiles.run            # only summarise the committed counts, into docs/profiles.md
"""

import sys
import tempfile
from itertools import groupby
from pathlib import Path

import pandas as pd

from scripts.pages import markdown, publish, shown
from sheepgoat import Pipeline, read_corpus
from sheepgoat.corpus.audio.conditions import Condition
from sheepgoat.corpus.audio.reading import audio_seconds
from sheepgoat.models.bootstrap import Bootstrap, interval, ratio
from sheepgoat.systems import profiles
from studies.speech import store_rows, stored_rows, transcript_errors

TABLE = Path(__file__).parent / "tables" / "speakers.csv"
TEXT = ["speaker", "earlier", "later"]
CONDITIONS = ("clean", "telephone")
LEAST_EARLIER_SECONDS, EARLIER_SECONDS, LATER_SECONDS = 60, 90, 50


def recordings(corpora):
    """Speakers of test-clean, each with a first chapter of a minute or more, and with their other chapters."""
    for speaker in read_corpus(corpora / "librispeech" / "test-clean").speakers:
        first, *others = (list(own) for _, own in groupby(speaker.utterances, lambda one: one.id.split("-")[1]))
        later = [one for chapter in others for one in chapter]
        if min(sum(map(audio_seconds, part)) for part in (first, later)) >= LEAST_EARLIER_SECONDS:
            yield speaker, first, later


def opened(pipeline, speaker, utterances, condition, seconds):
    fields = {"speaker": speaker.id, "excluded": speaker.id, "references": speaker.references, "anonymous": False}
    passes = pipeline.recognizer.passes(**fields, **pipeline.fields())
    passes.read(utterances, Condition(condition), seconds)
    return passes


def measure_speaker(speaker, first, later, folder):
    plain = Pipeline()
    (adaptation,) = plain.adaptations
    for condition in CONDITIONS:
        learning = Pipeline(adapt="never", profiles=folder / condition)
        learning.transcribe(opened(learning, speaker, first, condition, EARLIER_SECONDS))
    for condition in CONDITIONS:
        passes = opened(plain, speaker, later, condition, LATER_SECONDS)
        words, unadapted = transcript_errors(passes, passes.words)
        two_passes = transcript_errors(passes, passes.adapted_words(adaptation))[1]
        for earlier in CONDITIONS:
            passes = opened(plain, speaker, later, condition, LATER_SECONDS)
            profile = profiles.Profile(folder / earlier, passes)
            (state,), _ = profile.read()
            passes.start_from(profiles.learned(state))  # whether it fits or not
            row = dict(zip(TEXT, (speaker.id, earlier, condition), strict=True)) | {"fit": profile.fit(state)}
            row |= {"words": words, "unadapted": unadapted, "two_passes": two_passes}
            row["profile"] = transcript_errors(passes, passes.words)[1]
            if earlier == condition:
                row["again"] = transcript_errors(passes, passes.adapted_words(adaptation))[1]
            yield row


def summarise(table):
    for (earlier, later), rows in table.groupby(["earlier", "later"]):
        boot, used = Bootstrap(rows["speaker"].to_numpy(str)), rows["fit"] >= profiles.LEAST_FIT
        saved = {
            "Two passes, no profile": rows["unadapted"] - rows["two_passes"],
            "One pass, with a profile that fits": (rows["unadapted"] - rows["profile"]) * used,
            "With any profile": rows["unadapted"] - rows["profile"],
        }
        yield {"Profile, then speech": f"{earlier}, {later}", "Profiles that fit": f"{used.sum()} of {len(rows)}"} | {
            name: shown(*interval(100 * ratio(boot.total(errors), boot.total(rows["unadapted"]))))
            for name, errors in saved.items()
        }


def second_pass(table):
    rows = table.dropna(subset="again")
    boot = Bootstrap(rows["speaker"].to_numpy(str))
    saved = shown(*interval(100 * ratio(boot.total(rows["profile"] - rows["again"]), boot.total(rows["profile"]))))
    return f"A second pass after a profile of the same condition gains {saved}% more. No built-in gate has seen one.\n"


def main():
    rows = stored_rows(TABLE, TEXT)
    for speaker, first, later in recordings(Path(sys.argv[1])) if sys.argv[1:] else ():
        if all(row["speaker"] != speaker.id for row in rows):
            with tempfile.TemporaryDirectory() as folder:
                rows += measure_speaker(speaker, first, later, Path(folder))
            store_rows(TABLE, rows)
    table = pd.DataFrame(stored_rows(TABLE, TEXT))
    publish("profiles.md", "profiles", f"{markdown(summarise(table))}\n{second_pass(table)}")


if __name__ == "__main__":
    main()
