"""`sheepgoat transcribe`."""

import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sheepgoat.cli import learning, recognition, score
from sheepgoat.cli.exits import exit_if_unread
from sheepgoat.cli.output import Format, emit, printable
from sheepgoat.cli.speakers import Rttm, Speakers

EXAMPLE = """
sheepgoat transcribe call.wav --format srt > call.srt
sheepgoat transcribe meeting.m4a --rttm meeting.rttm
sheepgoat transcribe memo.m4a --recognizer facebook/wav2vec2-base-960h --lm en-us
sheepgoat transcribe recordings/ --budget 0.5 --format ctm > words.ctm
"""


class Written(StrEnum):
    text = "text"
    ctm = "ctm"
    json = "json"
    srt = "srt"
    vtt = "vtt"


def transcribe(
    source: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Audio files, folders or corpora.")],
    speakers: Speakers = None,
    rttm: Rttm = None,
    adapt: Annotated[
        str, typer.Option(metavar="gate|always|never", help="Who gets a second pass. With no gate that fits, everyone.")
    ] = "gate",
    profiles: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Remember named speakers here, and start from what is known.")
    ] = None,
    model: learning.ModelOption = None,
    stage: Annotated[
        learning.Stage | None,
        typer.Option(help="Decide before or after the second pass. [default: after; before with --model or a policy]"),
    ] = None,
    min_gain: learning.MinGain = None,
    max_risk: learning.MaxRisk = None,
    budget: learning.Budget = None,
    merge: Annotated[
        bool | None,
        typer.Option(help="Where the passes differ, keep the likelier words. [default: as the gate chooses]"),
    ] = None,
    saved: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Reuse what `gate --save` kept for the same audio.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="See `sheepgoat methods`; auto lets the gate choose. [default: best]"),
    ] = None,
    second_pass: score.SecondPass = None,
    adapt_seconds: score.AdaptSeconds = None,
    bank: recognition.Bank = None,
    recognizer: recognition.Recognizer = None,
    device: recognition.Device = None,
    hmm: recognition.Hmm = None,
    lm: recognition.Lm = None,
    dictionary: recognition.Dict = None,
    search: recognition.Search = "fast",
    jobs: recognition.Jobs = None,
    allow_commands: recognition.AllowCommands = False,
    format: Annotated[
        Written, typer.Option(help="Lines of 'utterance words', timed words, words with the decisions, or subtitles.")
    ] = Written.text,
) -> None:
    """Recognise speech, and adapt to each speaker where that pays.

    Exits with 3 if some of the input could not be read; the rest is still written.
    """
    options = score.arguments(locals())
    from sheepgoat.predictor.batch import transcribe
    from sheepgoat.predictor.pipeline import Pipeline
    from sheepgoat.predictor.transcription import SUBTITLES, format_transcript

    unread: list[object] = []
    running = {name: options.pop(name) for name in ("source", "speakers", "rttm", "saved", "jobs", "allow_commands")}
    running |= {"one_recording": format in SUBTITLES, "on_unread": unread.append}
    results = transcribe(pipeline=Pipeline(**options), progress=True, **running)
    if format == Written.json:
        emit([result.as_dict() for result in results], Format.json)
    else:
        lines = format_transcript(results, format).split("\n")
        sys.stdout.write("\n".join(map(printable, lines) if format == Written.text else lines))
    adapted = sum(result.decision.adapt for result in results)
    merged = f", and merged both passes for {count}" if (count := sum(result.merged for result in results)) else ""
    logging.getLogger(__name__).info("adapted to %d of %d speakers%s", adapted, len(results), merged)
    exit_if_unread(unread)
