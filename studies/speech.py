"""The speakers of the studies that decode for themselves, and the counting of their errors."""

import time

import numpy as np
import pandas as pd

from sheepgoat.adaptation.gmm.speech import read_speech
from sheepgoat.corpus.audio.conditions import Condition
from sheepgoat.corpus.files import audio_files
from sheepgoat.corpus.layouts import read_corpus
from sheepgoat.recognition.sphinx.decoder import shared_decoder
from sheepgoat.scoring.align import score_text
from sheepgoat.storage.cache import Cache, default_folder
from sheepgoat.storage.lines import read_keyed
from sheepgoat.storage.tables import read_table, write_table
from sheepgoat.systems.sphinx.recognizer import SphinxRecognizer

CONDITIONS = ("clean", "telephone", "noise")


def readers(corpora, condition, *, development):
    """A third of LibriSpeech's speakers for each condition. Constants were chosen on the `development` ones only."""
    speakers, turn = read_corpus(corpora / "librispeech").speakers, CONDITIONS.index(condition)
    order = np.random.default_rng(0).permutation(len(speakers))
    drawn = [speakers[index] for index in (*order[turn + 3 :: 6], *order[turn::6])]
    return [one for one in drawn if one.utterances[0].audio.parts[-4].startswith("dev-") == development]


def adult_ids(corpora):
    ages = (read_keyed(corpora / "speechocean762" / part / "spk2age") for part in ("train", "test"))
    return {name for part in ages for name, (_, age) in part.items() if int(age) >= 18}


def adult_learners(corpora):
    """speechocean762's adults, in a fixed shuffle."""
    speakers, adults = read_corpus(corpora / "speechocean762").speakers, adult_ids(corpora)
    order = np.random.default_rng(0).permutation(len(speakers))
    return [speakers[index] for turn in range(4) for index in order[turn::4] if speakers[index].id in adults]


def listen(corpora, speaker, condition, seconds, uncounted=0):
    """The speaker's first `uncounted` utterances, and more until those last `seconds`."""
    decoder, speech = shared_decoder(), []
    sound = Condition(condition, noise=tuple(audio_files(corpora / "noise"))) if condition in CONDITIONS else None
    for number, utterance in enumerate(speaker.utterances):
        if seconds > 0:
            pieces = read_speech(utterance, decoder.model.front_end, sound)
            speech += pieces
            seconds -= sum(piece.seconds for piece in pieces) * (number >= uncounted)
    return SphinxRecognizer().passes(
        speaker=speaker.id,
        pieces=speech,
        cache=Cache(default_folder()),
        references=speaker.references,
        excluded=speaker.id,
    )


def count_errors(passes, decodings):
    """Reference words and errors, from decodings by the index of their piece."""
    return transcript_errors(passes, passes.by_utterance({i: passes.words_of(one) for i, one in decodings.items()}))


def transcript_errors(passes, heard):
    """Reference words and errors, from words by utterance."""
    scored = [score_text(passes.references[name], [word.word for word in words]) for name, words in heard.items()]
    return sum(one.words for one in scored), sum(one.errors for one in scored)


def before_and_after(passes, transforms, second_pass="full"):
    second = {index: passes.second(index, one, second_pass) for one in transforms for index in one.group.decoded}
    words, before = count_errors(passes, {index: passes.first(index) for index in second})
    return {"words": words, "errors_before": before, "errors_after": count_errors(passes, second)[1]}


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def stored_rows(path, text_columns):
    return read_table(path, text_columns=text_columns).to_dict("records") if path.exists() else []


def store_rows(path, rows):
    """Replace the table in one step, so that a stop loses only the speaker in hand."""
    path.parent.mkdir(exist_ok=True)
    write_table(pd.DataFrame(rows).round(3), path.with_name("unfinished.csv"))
    path.with_name("unfinished.csv").replace(path)
