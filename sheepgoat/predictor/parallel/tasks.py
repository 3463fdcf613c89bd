"""Running a task for each speaker with its progress shown and, for a run, storing the results and resuming."""

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.parallel.workers import Crash, Needs, compute
from sheepgoat.predictor.runs import Part, Row, Run
from sheepgoat.predictor.runs.writer import RunWriter
from sheepgoat.systems.recognizer import Recognizer

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """One speaker in one condition.

    `key` names the task and orders the tables, `digest` stands for all of its input, and `seconds` of audio are its
    weight in the time estimate. `corpus` and `speaker` name it in `skipped.csv` if it crashes.
    """

    key: str
    digest: str
    seconds: float
    argument: Any
    corpus: str = ""
    speaker: str = ""


def parse_shard(text: str) -> tuple[int, int]:
    """K and N from `K/N`, where K counts from 1."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise SheepgoatError(f"a shard is K/N with K from 1 to N, such as 1/4, not {text!r}")
    return int(match[1]), int(match[2])


def run_each(
    function: Callable[[Any], Any],
    tasks: Iterable[Task],
    recognizer: Recognizer | None,
    *,
    jobs: int | None,
    scheduler: str | None = None,
    progress: bool = False,
    beside: Recognizer | None = None,
) -> Generator[tuple[Task, Any], None, None]:
    """Yield each task with `function(task.argument)`, or a `Crash`, as it ends, in workers that suit `recognizer`.

    `beside` is a second recogniser that each worker loads.
    """
    tasks = sorted(tasks, key=lambda task: -task.seconds)  # or one long task may end alone, with the other workers idle
    needs = Needs(recognizer.threads, recognizer.worker_bytes, recognizer.packages) if recognizer else Needs()
    if recognizer and beside:
        needs = Needs(
            recognizer.threads, recognizer.worker_bytes + beside.worker_bytes, recognizer.packages + beside.packages
        )
    results = compute(function, [task.argument for task in tasks], jobs=jobs, scheduler=scheduler, needs=needs)
    with closing(results), _Progress(tasks, shown=progress) as bar:
        for index, result in results:
            yield tasks[index], result
            bar.count(tasks[index])


def run_tasks(
    function: Callable[[Any], Part],
    tasks: Iterable[Task],
    writer: RunWriter,
    recognizer: Recognizer | None = None,
    *,
    jobs: int | None,
    scheduler: str | None = None,
    shard: str | None = None,
    progress: bool = False,
    skipped: Sequence[Row] = (),
    beside: Recognizer | None = None,
) -> Run:
    """Store `function(task.argument)` for each task that `writer` lacks, then write the tables and return the run.

    `tasks` are those of the whole run, and the longest start first; with `shard`, "K/N", only every Nth by key is
    computed. `jobs` and `scheduler` are as in `workers.compute`. An exception from `function` ends the run, which can
    be resumed; a task that keeps killing its worker is listed as skipped, and is tried again on resuming. `skipped`
    adds rows that belong to no task.
    """
    tasks = list(tasks)
    digests = {task.key: task.digest for task in tasks}
    if len(digests) < len(tasks):
        keys = [task.key for task in tasks]
        raise SheepgoatError(f"{Counter(keys).most_common(1)[0][0]} is in the input more than once")
    number, shards = parse_shard("1/1" if shard is None else shard)
    in_shard = set(sorted(digests)[number - 1 :: shards])
    left = [task for task in tasks if task.key in in_shard and not writer.is_done(task.key, task.digest)]
    if len(left) < len(in_shard):
        _log.info("resuming: %d of %d tasks are already done", len(in_shard) - len(left), len(in_shard))

    with closing(
        run_each(function, left, recognizer, jobs=jobs, scheduler=scheduler, progress=progress, beside=beside)
    ) as results:
        for task, result in results:
            writer.write(task.key, task.digest, _crashed(task, result) if isinstance(result, Crash) else result)
    return writer.finish(digests, skipped=skipped)


def _crashed(task: Task, crash: Crash) -> Part:
    reason = f"{task.key}: {crash.message}"
    _log.warning("skipped %s; repeat the command to try it again", reason)
    row = {"corpus": task.corpus, "speaker": task.speaker, "utterance": "", "reason": reason}
    return Part(skipped=[row], incomplete=True)


class _Progress:
    """A bar on a terminal; in a batch job's log, a line for each twentieth of the audio."""

    def __init__(self, tasks: Sequence[Task], *, shown: bool) -> None:
        console = Console(stderr=True)
        live = console.is_terminal or console.is_jupyter
        self._logged = shown and not live
        self._bar = Progress(
            *(TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()),
            *(TimeElapsedColumn(), TextColumn("left:"), TimeRemainingColumn()),
            console=console,
            speed_estimate_period=math.inf,
            refresh_per_second=1,
            redirect_stdout=False,
            disable=not (shown and live and tasks),
        )
        self._done, self._tasks = 0, len(tasks)
        self._id = self._bar.add_task(f"0/{self._tasks}", total=sum(map(self._weight, tasks)))
        self._bar.advance(self._id, 0)  # a first sample, from which the first result gives a speed

    def __enter__(self) -> "_Progress":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def count(self, task: Task) -> None:
        state = self._bar.tasks[0]
        twentieths = state.percentage // 5
        self._done += 1
        self._bar.advance(self._id, self._weight(task))
        self._bar.update(self._id, description=f"{self._done}/{self._tasks}")
        if self._logged and state.percentage // 5 > twentieths:
            left = timedelta(seconds=round(state.time_remaining or 0))
            _log.info("%d/%d done, about %s left", self._done, self._tasks, left)

    @staticmethod
    def _weight(task: Task) -> float:
        return max(task.seconds, 0.01)
