"""References from a stronger recogniser, for speech that has no transcripts."""

from dataclasses import dataclass
from pathlib import Path

from sheepgoat.corpus.records import Speaker
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.columns import MODEL_LABELLED
from sheepgoat.storage.cache import Cache
from sheepgoat.systems.choice import SPHINX, System, recognizer_of
from sheepgoat.systems.recognizer import Recognizer

ReferenceSource = str | Path | System | Recognizer


@dataclass(frozen=True)
class Labeller:
    """A `recognizer` whose words stand in for transcripts. `labels` says so, for runs and gates to record."""

    recognizer: Recognizer
    labels: str

    @classmethod
    def of(cls, source: ReferenceSource, measured: Recognizer, device: str | None) -> "Labeller":
        """The recogniser of this name, on `device`. Raises `SheepgoatError` if it is the `measured` one."""
        if isinstance(source, str | Path):
            source = System(recognizer=source, device=None if source == SPHINX else device)
        recognizer = recognizer_of(source)
        if recognizer.name == measured.name:
            raise SheepgoatError(
                "--references-from names the model that is being measured; its own first pass would have no errors, "
                "and every change would count as harm. Give a stronger recogniser"
            )
        given = Path(source.recognizer) if isinstance(source, System) else Path(recognizer.name)
        return cls(recognizer, f"{MODEL_LABELLED} by {given.resolve().name if given.is_dir() else given}")

    def references(self, speaker: Speaker, cache: Cache) -> dict[str, str]:
        """The unadapted words of each utterance that can be read, heard without any simulated condition."""
        passes = self.recognizer.passes(speaker=speaker.id, families=(), cache=cache)
        passes.read(speaker.utterances)
        return {name: " ".join(word.word for word in words) for name, words in passes.words.items()}
