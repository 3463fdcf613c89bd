"""Corpus layouts, recognised from the path.

A layout is a module with `matches(path) -> bool` and `read(path, allow_commands)`, which yields an `Utterance` for
each utterance and a `Problem` for each thing that it leaves out.
"""

import os
from importlib import import_module
from os import PathLike
from pathlib import Path

from sheepgoat.corpus.files import short_name
from sheepgoat.corpus.grouping import gather
from sheepgoat.corpus.records import Corpus
from sheepgoat.errors import SheepgoatError

# The first that matches is used.
LAYOUTS = {
    "common_voice": "a Common Voice TSV",
    "manifest": "a CSV file with columns audio and speaker",
    "kaldi": "a Kaldi data folder",
    "sphinx": "Sphinx fileids",
    "lhotse": "Lhotse manifests",
    "nemo": "a NeMo manifest",
    "stm": "NIST stm",
    "librispeech": "LibriSpeech folders",
    "plain": "an audio file or a folder of them",
}


def find_layout(path: Path) -> str | None:
    """The name of the layout that `path` has, if any."""
    return next((name for name in LAYOUTS if import_module(f"{__name__}.{name}").matches(path)), None)


def read_corpus(path: str | PathLike[str], *, allow_commands: bool = False) -> Corpus:
    """Read a corpus in any of `LAYOUTS`. No audio is opened.

    `allow_commands` keeps the shell commands of a `wav.scp` that are not plain converters, to be run for their audio.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name and neighbours
    try:
        path.stat()
        layout = find_layout(path)
        if layout is None:
            raise SheepgoatError(f"{path}: not a corpus; expected {'; '.join(LAYOUTS.values())}")
        found = import_module(f"{__name__}.{layout}").read(path, allow_commands)
        corpus = gather(short_name(path), found)
    except OSError as error:
        raise SheepgoatError(f"{error.filename or path}: {error.strerror}") from error
    if not corpus.speakers:
        first = "".join(f"; {problem}" for problem in corpus.problems[:1])
        raise SheepgoatError(f"{path}: no utterance could be read{first}")
    return corpus
