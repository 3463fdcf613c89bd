"""CPU time and peak memory of every command, on a small input and on ten times as much, with one job and no cache.

    python -m benchmarks.commands CORPUS --work DIR [--seconds 20] [--only WORD...]

A row that DIR already holds is not measured again.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from benchmarks import wer
from benchmarks.cost import Cost, command_line, sheepgoat
from benchmarks.inputs import draw_speakers, write_manifest, write_recording, write_speakers
from scripts.pages import markdown, publish
from sheepgoat.predictor.demo import TABLE
from sheepgoat.predictor.pipeline import FirstPass, Pipeline
from sheepgoat.predictor.runs import load_runs

SECONDS, ROWS, WORDS = 20, 500, 10_000


@dataclass(frozen=True)
class Case:
    """`command` runs in an empty folder. `{}` in it stands for the path that `make` gives, with its description."""

    command: str
    make: Callable[[], tuple[Path | None, str]] = lambda: (None, "")

    @property
    def name(self) -> str:
        return self.command.split()[0]

    def run(self) -> tuple[str, Cost]:
        path, size = self.make()
        with tempfile.TemporaryDirectory() as folder:
            words = [word.format(path) for word in self.command.split()]
            return size, sheepgoat(*words, cwd=Path(folder), statuses=(0, 1) if self.name == "gate" else (0,))


class Inputs:
    """Makes each input once, in `folder`."""

    def __init__(self, corpus: Path, folder: Path) -> None:
        self.corpus, self.folder = corpus, folder
        self.speech, self.table, self.words = map(cache, (self._speech, self._table, self._words))

    def recording(self, seconds: float) -> tuple[Path, str]:
        return write_recording(self.folder / f"{seconds}.wav", self.corpus, seconds), f"one file of {seconds:,.0f} s"

    def _speech(self, seconds: float, speakers: int = 2) -> tuple[Path, str]:
        chosen = draw_speakers(self.corpus, speakers, seconds / speakers)
        path = write_manifest(self.folder / f"speech-{seconds}-{speakers}.csv", (one.speaker for one in chosen))
        return path, f"{speakers} speakers, {sum(one.seconds for one in chosen):.0f} s in all"

    def _table(self, rows: int) -> tuple[Path, str]:
        return write_speakers(self.folder / f"table-{rows}.csv", rows), f"{rows:,} speakers"

    def _words(self, words: int) -> tuple[Path, str]:
        (folder := self.folder / f"words-{words}").mkdir()
        wer.generate(folder, words, marks=False)
        return folder, f"{words:,} words"


def sized_cases(inputs: Inputs, seconds: float, times: int) -> Iterator[Case]:
    """Every command that takes an input, at `times` the small size."""
    speech, recording = (partial(make, times * seconds) for make in (inputs.speech, inputs.recording))
    table, words = partial(inputs.table, times * ROWS), partial(inputs.words, times * WORDS)
    yield Case("measure {} --out run --no-cache --jobs 1", speech)
    yield Case("score {} --jobs 1", speech)
    yield Case("gate {}", recording)
    yield Case("transcribe {} --method mllr --stage before --jobs 1", speech)
    yield Case("adapt {} --out adapted --jobs 1", speech)
    yield Case("bank {} --out bank.npz --jobs 1", partial(inputs.speech, times * 4 * seconds, 4))
    yield Case(
        "phones {} --out phones --adapt-utterances 1 --no-cache --jobs 1",
        partial(inputs.speech, times * 2.5 * seconds, 2),
    )
    yield Case("check {}", speech)
    yield Case("wer {0}/ref.stm {0}/hyp.ctm", words)
    yield Case("import --ref {0}/ref.stm --before {0}/hyp.ctm --after {0}/hyp.ctm --out run", words)
    yield Case("train {} --out gate.json", table)
    yield Case("evaluate {}", table)
    yield Case("score {} --format csv", table)
    yield Case("report {} --out report.html", table)


def target_cases(inputs: Inputs) -> list[Case]:
    """The commands that have a target in seconds."""
    return [
        Case("--help"),
        Case("score {} --format csv", partial(inputs.table, 100_000)),
        Case("train {} --out gate.json", partial(inputs.table, 1000)),
    ]


def warm_calls(inputs: Inputs) -> dict[str, str]:
    """In this process, after a first call: a decision from features, and one from audio against a first pass."""
    pipeline, (chosen,) = Pipeline(), draw_speakers(inputs.corpus, 1, 60)
    pipeline.decide(inputs.recording(3)[0])
    table = load_runs(TABLE).speakers.to_dict("records")
    deciding = _cpu_seconds(lambda: [pipeline.gate.decide(row) for row in table]) / len(table)
    # The decision is timed on top of that same pass, since two decodes differ by more than the features cost.
    heard: list[FirstPass] = []
    first = _cpu_seconds(lambda: heard.append(pipeline.first_pass(chosen.speaker, features=False)) or heard[0].words)
    scoring = first + _cpu_seconds(lambda: pipeline.decide(heard[0]))
    return {
        "`Gate.decide`, from features": f"{1000 * deciding:.2f} ms",
        f"A first pass over {chosen.seconds:.0f} s": f"{first:.2f} s",
        "`Pipeline.decide` on that audio, as `score` does": f"{scoring:.2f} s, or {scoring / first:.2f} first passes",
    }


def _cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def _row(case: Case) -> dict[str, str]:
    size, cost = case.run()
    figures = {"CPU s": f"{cost.cpu_seconds:.{1 + (cost.cpu_seconds < 1)}f}", "Peak MB": f"{cost.peak_mb:.0f}"}
    return {"Command": f"`{case.name}`", "Input": size} | figures


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=SECONDS, help="of audio in the small input")
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="measure the rows with such a name")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)

    def kept(name: str, measure: Callable[[], dict[str, str]]) -> dict[str, str]:
        path = given.work / f"{name}.json"
        if not path.exists() and any(word in name for word in given.only):
            path.write_text(json.dumps(measure()))
            print(name, path.read_text(), file=sys.stderr)
        return json.loads(path.read_text()) if path.exists() else {}

    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(given.corpus, Path(folder))
        calls = kept("warm", partial(warm_calls, inputs))  # first, so that Numba compiles here
        paired = []
        for number, cases in enumerate(zip(*(sized_cases(inputs, given.seconds, n) for n in (1, 10)), strict=True)):
            small, large = (
                kept(f"{number:02d}-{case.name}-{given.seconds:g}-{size}", partial(_row, case))
                for case, size in zip(cases, ("small", "large"), strict=True)
            )
            paired.append(small | {f"Larger: {name}": large[name] for name in list(large)[1:]})
        single = [kept("hour", partial(_row, Case("gate {}", partial(inputs.recording, 3600))))]
    warm = [{"In Python, warm": name, "CPU time": value} for name, value in calls.items()]
    publish(
        "speed.md",
        "commands",
        "\n".join(markdown(filter(None, rows)) for rows in (paired, single, warm) if any(rows)),
        write=given.write,
    )


if __name__ == "__main__":
    main()
