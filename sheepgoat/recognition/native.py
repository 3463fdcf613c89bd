"""PocketSphinx's search, fed with senone scores that were computed outside it.

Its Python class takes only audio or cepstra, and fixes the acoustic model when it is built. Its public C function
`ps_decode_senscr` takes scores, so one decoder serves any adapted model. The Python extension exports that function.
"""

import ctypes
import json
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.binary import write_array

# Importing the package would load its microphone library, which nothing here needs.
PACKAGE = Path(str(distribution("pocketsphinx").locate_file("pocketsphinx")))
BUNDLED = PACKAGE / "model" / "en-us"

SIGNATURES: dict[str, tuple[Any, ...]] = {
    "err_set_loglevel_str": (c_char_p, c_char_p),
    "ngram_ng_prob": (c_int, c_size_t, c_int, c_size_t, c_int, c_size_t),
    "ngram_wid": (c_int, c_void_p, c_char_p),
    "ngram_model_set_lookup": (c_void_p, c_void_p, c_char_p),
    "ps_activate_search": (c_int, c_void_p, c_char_p),
    "ps_add_allphone_file": (c_int, c_void_p, c_char_p, c_char_p),
    "ps_config_free": (c_int, c_void_p),
    "ps_config_parse_json": (c_void_p, c_void_p, c_char_p),
    "ps_decode_senscr": (c_int, c_void_p, c_void_p),
    "ps_free": (c_int, c_void_p),
    "ps_get_lattice": (c_void_p, c_void_p),
    "ps_get_lm": (c_void_p, c_void_p, c_char_p),
    "ps_init": (c_void_p, c_void_p),
    "ps_lattice_write": (c_int, c_void_p, c_char_p),
    "ps_load_dict": (c_int, c_void_p, c_char_p, c_char_p, c_char_p),
    "ps_seg_frames": (None, c_void_p, POINTER(c_int), POINTER(c_int)),
    "ps_seg_iter": (c_void_p, c_void_p),
    "ps_seg_next": (c_void_p, c_void_p),
    "ps_seg_word": (c_char_p, c_void_p),
    "fmemopen": (c_void_p, c_void_p, c_size_t, c_char_p),
    "fclose": (c_int, c_void_p),
}


@cache
def library() -> ctypes.CDLL:
    """The PocketSphinx extension as a C library."""
    paths = [PACKAGE / f"_pocketsphinx{suffix}" for suffix in EXTENSION_SUFFIXES]
    loaded = ctypes.CDLL(str(next(filter(Path.exists, paths))))
    for name, (result, *arguments) in SIGNATURES.items():
        if not hasattr(loaded, name):
            raise SheepgoatError(f"this build of PocketSphinx does not export {name}; decode on Linux, or under WSL")
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    loaded.err_set_loglevel_str(b"FATAL")
    return loaded


@contextmanager
def _dictionary_file(entries: Iterable[str]) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"{entry}\n" for entry in entries)
        file.flush()
        yield file.name


class Search:
    """One PocketSphinx decoder, from its parameters, transition matrices and a dictionary's lines. Not thread-safe."""

    def __init__(self, settings: Mapping[str, object], transitions: np.ndarray, entries: Iterable[str] = ()) -> None:
        self._c = library()
        with _dictionary_file(entries) as dictionary, tempfile.NamedTemporaryFile() as matrices:
            write_array(Path(matrices.name), transitions)
            given = {"dict": dictionary, "tmat": matrices.name, "loglevel": "FATAL"}
            text = json.dumps({**settings, **given}, default=str, ensure_ascii=False)
            config = self._c.ps_config_parse_json(None, text.encode())
            self._decoder = self._c.ps_init(config)
            self._c.ps_config_free(config)
        if not self._decoder:
            files = ", ".join(str(settings[name]) for name in ("lm", "hmm") if name in settings)
            raise SheepgoatError(f"PocketSphinx cannot load one of these files: {files}")
        weakref.finalize(self, self._c.ps_free, self._decoder)

    @property
    def language_model(self) -> int:
        """The address of the decoder's language model, in which words have ids of their own."""
        return self._c.ngram_model_set_lookup(self._c.ps_get_lm(self._decoder, None), None)

    def use_phone_loop(self, language_model: Path | None) -> None:
        self._c.ps_add_allphone_file(self._decoder, b"phones", bytes(language_model) if language_model else None)
        self._c.ps_activate_search(self._decoder, b"phones")

    def use_words(self, entries: Iterable[str]) -> None:
        """Replace the dictionary with these lines."""
        with _dictionary_file(entries) as dictionary:
            if self._c.ps_load_dict(self._decoder, dictionary.encode(), None, None) < 0:
                raise SheepgoatError("PocketSphinx cannot load the limited vocabulary")

    def run(self, frames: int, senones: int, fill: Callable[[np.ndarray], None]) -> None:
        """Search an utterance. `fill` writes its costs `(frames, senones)`, in Sphinx's steps, which saves a copy."""
        header = np.frombuffer(b"s3\nversion 0.1\n  endhdr\n" + np.uint32(0x11223344).tobytes(), np.int16)
        data = np.empty(len(header) + frames * (senones + 1), np.int16)
        data[: len(header)] = header
        rows = data[len(header) :].reshape(frames, senones + 1)
        rows[:, 0] = senones
        fill(rows[:, 1:])
        file = self._c.fmemopen(data.ctypes.data, data.nbytes, b"rb")
        self._c.ps_decode_senscr(self._decoder, file)
        self._c.fclose(file)

    def lattice(self) -> str | None:
        """The last search's word lattice in Sphinx's text format, or `None` where PocketSphinx builds none."""
        if not (lattice := self._c.ps_get_lattice(self._decoder)):
            return None
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as file:
            self._c.ps_lattice_write(lattice, file.name.encode())
            text = file.read()
        if not text.endswith("End\n"):
            raise OSError(f"cannot write a lattice to {tempfile.gettempdir()}: is the disk full?")
        return text

    def segments(self) -> list[tuple[str, int, int]]:
        """The last search's best path: each word, its first frame and the frame after its last."""
        found, first, last = [], c_int(), c_int()
        segment = self._c.ps_seg_iter(self._decoder)
        while segment:
            self._c.ps_seg_frames(segment, byref(first), byref(last))
            found.append((self._c.ps_seg_word(segment).decode(), first.value, last.value + 1))
            segment = self._c.ps_seg_next(segment)
        return found
