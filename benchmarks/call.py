"""What a stereo call costs to transcribe, against its speech alone, and the memory of a long one.

python -m benchmarks.call CORPUS
"""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.cost import sheepgoat
from benchmarks.inputs import RATE, draw_speakers
from sheepgoat.corpus.audio.reading import read_audio

CROSSTALK, NOISE = 10 ** (-30 / 20), 10 ** (-66 / 20)


def write_call(folder: Path, source: Path, seconds: float) -> None:
    """Two speakers take turns in `call.wav`, with `call.stm`. `alone.csv` lists the same turns as separate files."""
    speakers = [cycle(chosen.speaker.utterances) for chosen in draw_speakers(source, 2, seconds / 2)]
    rng, stm, manifest = np.random.default_rng(0), [], ["audio,speaker,text"]
    with soundfile.SoundFile(folder / "call.wav", "w", RATE, 2) as call:
        while (start := call.tell() / RATE) < seconds:
            side = len(stm) % 2
            turn = next(speakers[side])
            both = np.outer(read_audio(turn, RATE), np.roll([1, CROSSTALK], side))
            both += rng.normal(0, NOISE, both.shape)
            call.write(both)
            soundfile.write(folder / f"{len(stm)}.wav", both[:, side], RATE)
            manifest.append(f"{len(stm)}.wav,{turn.speaker},{turn.text}")
            stm.append(f"call {'AB'[side]} {turn.speaker} {start:.3f} {call.tell() / RATE:.3f} {turn.text}")
    (folder / "call.stm").write_text("\n".join(stm))
    (folder / "alone.csv").write_text("\n".join(manifest))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="transcribed English speech, such as LibriSpeech")
    corpus = parser.parse_args().corpus.resolve()
    call, alone = ("call.wav", "call.stm"), ("alone.csv", "alone.csv")
    for minutes, inputs in (0.1, [call]), (10, [call, alone]), (60, [call]):  # Numba compiles in the first
        with tempfile.TemporaryDirectory() as name:
            write_call(folder := Path(name), corpus, 60 * minutes)
            for audio, reference in inputs:
                cost = sheepgoat(
                    "transcribe", audio, "--method=mllr", "--stage=before", "--jobs", 1, "--format", "ctm", cwd=folder
                )
                *lines, summary = cost.output.splitlines()  # standard error comes last
                (folder / "out.ctm").write_text("\n".join(line for line in lines if line[-1:].isdigit()))
                print(f"{minutes} min, {audio}: {cost.cpu_seconds:.1f} CPU s, {cost.peak_mb:.0f} MB, {summary}")
                print(sheepgoat("wer", reference, "out.ctm", cwd=folder).output, flush=True)


if __name__ == "__main__":
    main()
