"""`sheepgoat measure`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from sheepgoat.cli.output import Format, FormatOption, emit
from sheepgoat.cli.recognition import (
    AllowCommands,
    Bank,
    Device,
    Dict,
    Hmm,
    Jobs,
    Lm,
    PhoneLoopFirst,
    Recognizer,
    Search,
    system,
)
from sheepgoat.cli.speakers import Rttm, Speakers

EXAMPLE = """
sheepgoat measure LibriSpeech/dev-clean --out runs/dev --max-seconds 100
sheepgoat measure calls.csv --out runs/calls --method mllr --method best --condition telephone
sheepgoat measure calls.csv --out runs/neural --recognizer facebook/wav2vec2-base-960h
sheepgoat measure calls/ --out runs/unlabelled --references-from nvidia/parakeet-ctc-0.6b
"""


def measure(
    corpora: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Speech in any layout, transcribed unless --references-from."),
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. Repeat a command to resume it.")],
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="See `sheepgoat methods`; repeats. [default: mllr or entropy]"),
    ] = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="clean, or simulated telephone, noise, reverb, babble; repeats."),
    ] = None,
    noise: Annotated[Path | None, typer.Option(metavar="DIR", help="Recordings for the noise condition.")] = None,
    babble: Annotated[Path | None, typer.Option(metavar="DIR", help="Talkers for babble. [default: --noise]")] = None,
    rooms: Annotated[Path | None, typer.Option(metavar="DIR", help="Measured impulse responses for reverb.")] = None,
    snr_db: Annotated[tuple[float, float], typer.Option(metavar="LOW HIGH", help="For noise and babble.")] = (5, 15),
    seed: Annotated[int, typer.Option(help="Seed of the conditions.")] = 0,
    supervised: Annotated[
        bool, typer.Option("--supervised", help="Adapt on references (the first half, by default); score the rest.")
    ] = False,
    adapt_seconds: Annotated[
        list[float] | None, typer.Option(metavar="S", help="Adapt on each speaker's first S seconds; repeats.")
    ] = None,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Take each speaker's utterances until they last S seconds.")
    ] = None,
    targets: Annotated[
        str, typer.Option(metavar="best|confidence|lattice|phone-loop", help="What to adapt on.")
    ] = "best",
    scope: Annotated[
        str, typer.Option(metavar="speaker|utterance|incremental|others", help="The speech behind each transform.")
    ] = "speaker",
    iterations: Annotated[int, typer.Option(help="Rounds of estimating and decoding.")] = 1,
    second_pass: Annotated[
        str, typer.Option(metavar="full|limited|rescore", help="A new search, or a cheaper pass that gains less.")
    ] = "full",
    bank: Bank = None,
    exclude_own: Annotated[
        bool, typer.Option("--exclude-own", help="Leave each speaker's id out of the bank and the built-in models.")
    ] = False,
    recognizer: Recognizer = None,
    references_from: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Count errors against this stronger recogniser's words, not transcripts."),
    ] = None,
    speakers: Speakers = None,
    rttm: Rttm = None,
    device: Device = None,
    hmm: Hmm = None,
    lm: Lm = None,
    dictionary: Dict = None,
    search: Search = "fast",
    phone_loop_first: PhoneLoopFirst = False,
    cache: Annotated[bool, typer.Option(help="Keep passes in $SHEEPGOAT_CACHE, or the user's cache folder.")] = True,
    jobs: Jobs = None,
    shard: Annotated[str | None, typer.Option(metavar="K/N", help="Measure only the Kth of N shares.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    allow_commands: AllowCommands = False,
    format: FormatOption = Format.table,
) -> None:
    """Measure each speaker's gain from adaptation, and their features."""
    chosen = system(dict(locals()))
    from sheepgoat.predictor.measure import measure
    from sheepgoat.predictor.problems import warn_of
    from sheepgoat.predictor.runs.summary import summarize

    run = measure(
        corpora,
        out,
        methods=method or None,
        conditions=condition or None,
        adapt_seconds=adapt_seconds or None,
        supervised=supervised,
        targets=targets,
        scope=scope,
        iterations=iterations,
        second_pass=second_pass,
        bank=bank,
        exclude_own=exclude_own,
        noise=noise,
        babble=babble,
        rooms=rooms,
        snr_db=snr_db,
        seed=seed,
        max_seconds=max_seconds,
        system=chosen,
        references_from=references_from,
        speakers=speakers,
        rttm=rttm,
        cache=cache,
        jobs=jobs,
        shard=shard,
        scheduler=scheduler,
        allow_commands=allow_commands,
        progress=True,
    )
    emit(summarize(run), format)
    log = logging.getLogger(__name__)
    if labels := run.settings.get("labels"):
        log.warning("these figures are %s: its words stand in for transcripts", labels)
    if run.skipped is not None and len(run.skipped):
        warn_of(": ".join(filter(None, [row.utterance or row.speaker, row.reason])) for row in run.skipped.itertuples())
        log.warning("%d skipped in whole or in part; all are listed in %s", len(run.skipped), out / "skipped.csv")
    if "note" in run.speakers and (noted := int((run.speakers["note"] != "").sum())):
        log.warning("%d rows have a note, such as a transform that backed off; see %s", noted, out / "speakers.csv")
