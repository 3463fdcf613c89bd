"""`sheepgoat score`, and the options that `gate` and `transcribe` share with it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sheepgoat.cli import learning, recognition
from sheepgoat.cli.exits import exit_if_unread
from sheepgoat.cli.import_ import Columns, SpeakerPattern, Spk2Warp, Utt2Spk
from sheepgoat.cli.output import Format, FormatOption, emit
from sheepgoat.cli.speakers import Rttm, Speakers

EXAMPLE = """
sheepgoat score recordings/
sheepgoat score runs/test --model gate.json --budget 0.5 --format csv
sheepgoat score --before pass1.ctm --utt2spk utt2spk --model kaldi-gate.json
"""

Inputs = Annotated[list[Path] | None, typer.Argument(metavar="INPUT...", help="Audio, corpora, runs or tables.")]
Before = Annotated[Path | None, typer.Option(metavar="H1", help="Another recogniser's first pass; INPUT is its audio.")]
After = Annotated[Path | None, typer.Option(metavar="H2", help="Its second pass, for --stage after.")]
Method = Annotated[
    str | None, typer.Option(metavar="NAME", help="A method, or auto to let the gate choose. [default: the gate's]")
]
SecondPass = Annotated[
    str | None, typer.Option(metavar="KIND", help="The second pass that you run; an error if it is not the gate's.")
]
AdaptSeconds = Annotated[float | None, typer.Option(metavar="S", help="Adapt on each speaker's first S seconds.")]


def score(
    source: Inputs = None,
    speakers: Speakers = None,
    rttm: Rttm = None,
    model: learning.ModelOption = None,
    stage: learning.StageOption = learning.Stage.before,
    min_gain: learning.MinGain = None,
    max_risk: learning.MaxRisk = None,
    budget: learning.Budget = None,
    method: Method = None,
    second_pass: SecondPass = None,
    adapt_seconds: AdaptSeconds = None,
    bank: recognition.Bank = None,
    recognizer: recognition.Recognizer = None,
    device: recognition.Device = None,
    hmm: recognition.Hmm = None,
    lm: recognition.Lm = None,
    dictionary: recognition.Dict = None,
    search: recognition.Search = "fast",
    before: Before = None,
    after: After = None,
    utt2spk: Utt2Spk = None,
    speaker_pattern: SpeakerPattern = None,
    columns: Columns = None,
    spk2warp: Spk2Warp = None,
    jobs: recognition.Jobs = None,
    allow_commands: recognition.AllowCommands = False,
    format: FormatOption = Format.table,
) -> None:
    """Predict each speaker's gain, and decide whether to adapt.

    Needs no transcript. Gains are relative WER reductions in percent, with a 90% interval. Exits with 3 if some of
    the input could not be read.
    """
    options = arguments(locals())
    from sheepgoat.predictor.score import score

    unread: list[object] = []
    table = score(progress=True, on_unread=unread.append, **options)
    if format == Format.table:
        settings = table.columns.intersection(["corpus", "condition", "method", "adapt_seconds", "supervised"])
        settings = settings.drop("method", errors="ignore") if method == "auto" else settings
        table = table.drop(columns=["unfamiliar", *(n for n in settings if table[n].nunique(dropna=False) == 1)])
    emit(table, format)
    exit_if_unread(unread)


def arguments(options: dict[str, Any]) -> dict[str, Any]:
    """A command's options as the library takes them: the policy's as a `Policy`, the recogniser's as a `System`."""
    options = {name: value for name, value in options.items() if name != "format"}
    from sheepgoat.predictor.policy import Policy

    options["policy"] = Policy(*(options.pop(name, None) for name in ("min_gain", "max_risk", "budget")))
    options["stage"] = options["stage"] and options["stage"].value
    system = recognition.system(options)
    return options | ({"system": system} if system else {})
