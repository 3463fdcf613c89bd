"""`sheepgoat gate`."""

from pathlib import Path
from typing import Annotated

import typer

from sheepgoat.cli import learning, recognition, score
from sheepgoat.cli.exits import NO
from sheepgoat.cli.import_ import Columns, SpeakerPattern, Spk2Warp, Utt2Spk
from sheepgoat.cli.output import Format, FormatOption, emit, printable
from sheepgoat.cli.speakers import Rttm, Speakers

EXAMPLE = """
if sheepgoat gate call.wav --save work; then
  echo "adapt with work/transform/mllr_matrix"
fi
"""


def gate(
    source: Annotated[
        Path | None, typer.Argument(metavar="INPUT", help="One speaker's audio, corpus, run or table.")
    ] = None,
    speakers: Speakers = None,
    rttm: Rttm = None,
    model: learning.ModelOption = None,
    stage: learning.StageOption = learning.Stage.before,
    min_gain: learning.MinGain = None,
    max_risk: learning.MaxRisk = None,
    budget: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Adapt only if among this best share of the training speech.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the first pass, the features and the transform here.")
    ] = None,
    method: score.Method = None,
    second_pass: score.SecondPass = None,
    adapt_seconds: score.AdaptSeconds = None,
    bank: recognition.Bank = None,
    recognizer: recognition.Recognizer = None,
    device: recognition.Device = None,
    hmm: recognition.Hmm = None,
    lm: recognition.Lm = None,
    dictionary: recognition.Dict = None,
    search: recognition.Search = "fast",
    before: score.Before = None,
    after: score.After = None,
    utt2spk: Utt2Spk = None,
    speaker_pattern: SpeakerPattern = None,
    columns: Columns = None,
    spk2warp: Spk2Warp = None,
    allow_commands: recognition.AllowCommands = False,
    format: FormatOption = Format.table,
) -> None:
    """Decide for one speaker, in the exit status.

    Exits with 0 to adapt, 1 not to, and 2 on any error or crash.
    """
    options = score.arguments(locals())
    from sheepgoat.predictor.score import decide

    row = decide(**options)
    if format == Format.table:
        chosen = f" with {row['method']}" if method == "auto" and "method" in row else ""
        typer.echo(printable(f"{'adapt' + chosen if row['adapt'] else 'do not adapt'}: {row['reason']}"))
    else:
        emit(row.to_dict(), format)
    if not row["adapt"]:
        raise typer.Exit(NO)
