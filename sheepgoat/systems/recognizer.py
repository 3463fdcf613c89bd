"""What sheepgoat needs to know of a recogniser."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sheepgoat.errors import SheepgoatError
from sheepgoat.storage.cache import digest
from sheepgoat.systems.setting import Adaptation

if TYPE_CHECKING:
    from sheepgoat.systems.speaker import SpeakerPasses

NEUTRAL_FAMILIES = ("amount", "confidence", "rate", "f0", "energy", "channel", "change", "likeness", "warp")
"""The families of features that audio and timed words with confidences give, whatever recognised them."""


class Method(NamedTuple):
    """A method: what its second pass is `decoded` with, what `adapt` `exports`, and what else it `needs`."""

    name: str
    description: str
    decoded: str = ""
    exports: str = "no"
    needs: str = ""


class Recognizer(ABC):
    """A recogniser that can be adapted. It is sent to workers, so it holds only settings and loads its models lazily.

    A subclass gives `name`, `methods` (the default first) and `passes`, and may change the other attributes.

    Attributes
    ----------
    sample_rate, max_piece_seconds
        Of the audio that it is given.
    families
        The families of features that it gives. Leave out `confidence` if its words have none.
    packages
        The distributions whose version decides its results. One run never mixes two versions.
    threads, worker_bytes, cpu_seconds_per_second
        What one worker wants, and roughly what two passes and the features cost.
    adapts_before_deciding
        Whether estimating a transform is so cheap that the features before a second pass may use it.
    merges, word_scorer
        Whether its passes can `merge`; and the built-in scorer of differing words that they do it by, if any.
    """

    methods: tuple[Method, ...] = ()
    sample_rate = 16000
    max_piece_seconds = 30.0
    families: tuple[str, ...] = NEUTRAL_FAMILIES
    packages: tuple[str, ...] = ()
    threads = 1
    worker_bytes = 2**29
    cpu_seconds_per_second = 1.0
    adapts_before_deciding = False
    merges = False
    word_scorer = ""

    @property
    @abstractmethod
    def name(self) -> str:
        """The acoustic model, as runs and gates record it. It should change whenever the model does."""

    @abstractmethod
    def passes(self, **fields: Any) -> "SpeakerPasses":
        """A speaker's passes, with no audio yet: `MyPasses(self, **fields)`."""

    def settings(self, adaptation: Adaptation) -> dict[str, object]:
        """All that decides a result, apart from the method, for runs to record and gates to check.

        Raises `SheepgoatError` if the recogniser cannot be adapted in this way.
        """
        if adaptation.method not in (names := [method.name for method in self.methods]):
            raise SheepgoatError(f"unknown method {adaptation.method!r}; choose from {', '.join(names)}")
        for option in ("targets", "iterations", "second_pass", "bank"):
            if getattr(adaptation, option) != getattr(Adaptation, option):
                raise SheepgoatError(f"--{option.replace('_', '-')} does not apply to the recogniser {self.name}")
        return {"acoustic_model": self.name, "second_pass": adaptation.second_pass, "scope": adaptation.scope}

    @property
    def digest(self) -> str:
        """Stands for everything that decides what a first pass gives."""
        return digest([repr(self.settings(Adaptation(self.methods[0].name)))])

    def for_gate(self, learned: Mapping[str, Any]) -> Self:
        """The recogniser with those of a gate's settings that it takes over, where it would otherwise be refused."""
        return self

    def learns_from_references(self, method: str) -> bool:
        """Whether the method can be supervised."""
        return True

    def unknown_words(self, words: Collection[str]) -> list[str]:
        """Those of these normalised words that it can never recognise."""
        return []

    def check_export(self, method: str | None, folder: Path) -> None:
        """Refuse a method whose transforms cannot be written, and a folder in which they would replace other files."""
        if method is not None:
            raise SheepgoatError(f"the recogniser {self.name} cannot export a transform")

    def remove_export(self, folder: Path) -> None:  # noqa: B027
        """Delete what was exported to a folder that `check_export` passed, and nothing else."""
