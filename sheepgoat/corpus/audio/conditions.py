"""Simulated recording conditions. Each is a pure function of the seed, the speaker and the utterance."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr

from sheepgoat.corpus.audio.reading import audio_seconds, read_audio
from sheepgoat.corpus.records import Utterance
from sheepgoat.errors import SheepgoatError

CONDITIONS = ("clean", "telephone", "noise", "reverb", "babble")
TELEPHONE_RATE = 8000
RT60_SECONDS = (0.25, 0.7)
DIRECT_TO_REVERBERANT_DB = (2.0, 10.0)
BABBLE_TALKERS = 6
MAX_NOISE_SECONDS = 300.0
MAX_RESPONSE_SECONDS = 60.0
_MU = 255
_MU_LAW_STEPS = 127


@dataclass(frozen=True)
class Condition:
    """One of `CONDITIONS`. `noise` holds the recordings that `noise` adds one of, and `babble` mixes as talkers.

    For `reverb` it holds measured impulse responses; without any, the room is a statistical one.
    The room, the recordings and the signal-to-noise ratio (uniform in `snr_db`) are drawn once per speaker; the places
    in the recordings are drawn per utterance.
    """

    name: str
    seed: int = 0
    noise: tuple[Path, ...] = ()
    snr_db: tuple[float, float] = (5, 15)

    def __post_init__(self) -> None:
        if self.name not in CONDITIONS:
            raise SheepgoatError(f"unknown condition {self.name!r}; choose from {', '.join(CONDITIONS)}")
        if self.name in ("noise", "babble") and not self.noise:
            raise SheepgoatError(f"the condition {self.name!r} needs recordings to add: give --noise DIR")
        if not -100 <= self.snr_db[0] <= self.snr_db[1] <= 100:
            raise SheepgoatError(f"the SNR range should be low then high, within ±100 dB, not {self.snr_db}")

    def apply(self, samples: np.ndarray, sample_rate: int, *, speaker: str, utterance: str) -> np.ndarray:
        """Float32 `(samples,)` in [-1, 1] as they would sound in this condition, with the same length and timing."""
        if self.name == "clean" or not len(samples):
            return samples
        if self.name == "telephone":
            changed = _telephone(samples, sample_rate)
        elif self.name == "reverb":
            changed = self._in_room(samples, sample_rate, self._random(speaker))
        else:
            changed = self._add_recordings(samples, sample_rate, speaker, utterance)
        return (changed / max(1.0, float(np.abs(changed).max()))).astype(np.float32, copy=False)

    def _random(self, *ids: str) -> np.random.Generator:
        digest = hashlib.sha256("\0".join((str(self.seed), self.name, *ids)).encode(errors="replace")).digest()
        return np.random.default_rng(int.from_bytes(digest))

    def _paths(self) -> list[Path]:
        return sorted(map(Path, self.noise), key=lambda path: (path.name, path))

    def _in_room(self, samples: np.ndarray, sample_rate: int, random: np.random.Generator) -> np.ndarray:
        if not self.noise:
            return _reverberate(samples, _room_response(random, sample_rate))
        return through_response(samples, self._paths()[random.integers(len(self.noise))], sample_rate)

    def _add_recordings(self, samples: np.ndarray, sample_rate: int, speaker: str, utterance: str) -> np.ndarray:
        per_speaker, per_utterance = self._random(speaker), self._random(speaker, utterance)
        snr_db = per_speaker.uniform(*self.snr_db)
        paths, talkers = self._paths(), BABBLE_TALKERS if self.name == "babble" else 1
        noise = np.zeros(len(samples), np.float32)
        for index in per_speaker.choice(len(paths), talkers, replace=len(paths) < talkers):
            recording = _recording(paths[index], sample_rate)
            offset = per_utterance.integers(len(recording))
            noise += recording[(offset + np.arange(len(samples))) % len(recording)]
        return samples + noise * (_level(samples) / (_level(noise) or 1.0) * 10 ** (-snr_db / 20))


def through_response(samples: np.ndarray, path: Path, sample_rate: int) -> np.ndarray:
    """Convolve with the first channel of a measured impulse response. The timing and the peak level are kept."""
    record = Utterance(path.name, "", path, channel=0)
    if audio_seconds(record) > MAX_RESPONSE_SECONDS:
        raise SheepgoatError(f"{path}: an impulse response may last at most {MAX_RESPONSE_SECONDS:g} s")
    response = read_audio(record, sample_rate)
    if not response.any():
        raise SheepgoatError(f"{path}: the impulse response is silent")
    heard = _reverberate(samples, response, delay=int(np.abs(response).argmax()))
    return heard * np.abs(samples).max() / (np.abs(heard).max() or 1.0)


def _level(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(samples), dtype=np.float64)))


@lru_cache(maxsize=2 * BABBLE_TALKERS)
def _recording(path: Path, sample_rate: int) -> np.ndarray:
    """The start of a noise recording, at unit level."""
    seconds = min(audio_seconds(Utterance(path.name, "", path)), MAX_NOISE_SECONDS)
    samples = read_audio(Utterance(path.name, "", path, end=seconds), sample_rate)
    if not samples.any():
        raise SheepgoatError(f"{path}: the noise recording is silent")
    return samples / _level(samples)


def _telephone(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """Down to 8 kHz, through 8-bit µ-law, and back."""
    narrow = np.clip(soxr.resample(samples, sample_rate, TELEPHONE_RATE), -1, 1)
    codes = np.round(np.log1p(_MU * np.abs(narrow)) / np.log1p(_MU) * _MU_LAW_STEPS)
    narrow = np.sign(narrow) * np.expm1(codes / _MU_LAW_STEPS * np.log1p(_MU)) / _MU
    wide = soxr.resample(narrow.astype(np.float32), TELEPHONE_RATE, sample_rate)[: len(samples)]
    return np.pad(wide, (0, len(samples) - len(wide)))


def _room_response(random: np.random.Generator, sample_rate: int) -> np.ndarray:
    """A statistical room of unit energy: the direct sound and, 3 ms on, noise that falls by 60 dB in RT60."""
    rt60 = random.uniform(*RT60_SECONDS)
    ratio_db = random.uniform(*DIRECT_TO_REVERBERANT_DB)
    seconds = np.arange(int(rt60 * sample_rate)) / sample_rate
    response = random.standard_normal(len(seconds)) * 10 ** (-3 * seconds / rt60) * (seconds >= 0.003)
    response *= 10 ** (-ratio_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return (response / np.linalg.norm(response)).astype(np.float32)


def _reverberate(samples: np.ndarray, response: np.ndarray, delay: int = 0) -> np.ndarray:
    from scipy.signal import oaconvolve

    return oaconvolve(samples, response)[delay : delay + len(samples)]
