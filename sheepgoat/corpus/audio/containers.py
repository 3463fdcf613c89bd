"""The sound of AAC, WebM, AMR and video files, which libsndfile does not read.

Seeking in these is not exact to the sample, so PyAV decodes each once, into a temporary file of 16-bit samples.
"""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import soundfile

from sheepgoat.errors import SheepgoatError

# FFmpeg knows a format by its content. Playlists, which name other files and addresses, are not among these.
_ONLY_THIS_FILE = {
    "format_whitelist": "mov,matroska,aac,amr,asf,avi,flv,mpeg,mpegts,ac3",
    "protocol_whitelist": "none",
}
_LEAST_GAP_SECONDS = 0.1
_LENGTH_TOLERANCE_SECONDS = 1.0


class UnknownContainer(Exception):
    """The file is in none of the formats that are read here."""


class DecodedAudio:
    """The first audio stream of a file. A late start and gaps become silence, so that times are those of a player.

    Decoding stops once it is past `max_seconds`. `truncated` says that the file declares more than it holds.
    """

    def __init__(self, path: Path, max_seconds: float) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with _open(path) as container:
            codec = container.streams.audio[0].codec_context
            self.sample_rate, self.channels = codec.sample_rate, codec.channels
            seconds = self._decode(container, max_seconds)
            self.truncated = seconds < min(_declared_seconds(container), max_seconds) - _LENGTH_TOLERANCE_SECONDS
        self.size = self._file.tell()

    def open(self) -> soundfile.SoundFile:
        """The samples, with a position of their own."""
        return soundfile.SoundFile(_Reader(self), "r", self.sample_rate, self.channels, "PCM_16", "CPU", "RAW")

    def read_at(self, position: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(position)
            return self._file.read(count)

    def _decode(self, container: Any, max_seconds: float) -> float:
        import av

        packed, origin, frames = av.AudioResampler("s16"), (container.start_time or 0) / av.time_base, 0
        for decoded in container.decode(audio=0):
            # The header of HE-AAC may give half the true rate, and one channel for two.
            self.sample_rate, self.channels = decoded.sample_rate, decoded.layout.nb_channels
            start = min((decoded.time or 0) - origin, max_seconds)
            if start > frames / self.sample_rate + _LEAST_GAP_SECONDS:
                frames = round(start * self.sample_rate)
                self._file.seek(2 * self.channels * frames)
            for frame in packed.resample(decoded):
                self._file.write(frame.to_ndarray().tobytes())
                frames += frame.samples
            if frames > max_seconds * self.sample_rate:
                break
        return frames and frames / self.sample_rate


def container_channels(path: Path) -> int:
    """The number of channels in the file's first audio stream, from its header."""
    with _open(path) as container:
        return container.streams.audio[0].codec_context.channels


class _Reader(io.RawIOBase):
    def __init__(self, audio: DecodedAudio) -> None:
        self._audio, self._position = audio, 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._audio.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        chunk = self._audio.read_at(self._position, len(buffer))
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import av

    # Tags need not be UTF-8. From version 19 PyAV allows for that itself, and has no such argument.
    tags: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    # Given a name, FFmpeg would take the text before a colon for a protocol.
    with path.open("rb") as stream:
        try:
            container = av.open(stream, "r", container_options=_ONLY_THIS_FILE, **tags)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise UnknownContainer from error
        with container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise SheepgoatError(f"{path}: holds no sound that can be read")
            try:
                yield container
            except (av.FFmpegError, ValueError) as error:
                raise SheepgoatError(f"{path}: the audio is damaged ({getattr(error, 'strerror', error)})") from error


def _declared_seconds(container: Any) -> float:
    """0 where FFmpeg only estimates the length, or knows only that of the video."""
    stream, formats = container.streams.audio[0], container.format.name.split(",")
    if "mov" in formats:
        return float((stream.duration or 0) * stream.time_base)
    if "matroska" in formats and len(container.streams) == 1:
        return ((container.duration or 0) - (container.start_time or 0)) / 1e6
    return 0.0
